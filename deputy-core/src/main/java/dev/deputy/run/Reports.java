package dev.deputy.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.event.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** How a subagent's outcome is shown to its parent's model. */
final class Reports {
  /** What could pass for the end of the report, for the runtime, or for another speaker. */
  private static final Pattern TAG =
      Pattern.compile("(?i)<(?=\\s*/?\\s*(report|system|task-notification|message-from))");

  private static final Pattern SPEAKER =
      Pattern.compile(
          "(?im)^(?=[ \\t]*(human|user|assistant|system|status|files changed)[ \\t]*:)|(?=agentId:)");

  private Reports() {}

  static String escape(String text) {
    return SPEAKER
        .matcher(TAG.matcher(text).replaceAll("&lt;"))
        .replaceAll("\\\\")
        .replace("\\agentId:", "agentId\\:");
  }

  /**
   * The report, marked as the subagent's words, and after it the receipt. A long report is saved
   * whole and cut.
   */
  static String frame(Outcome outcome, String id, int maxTokens, Path outputFolder) {
    String report = outcome.output() == null ? outcome.report() : Json.write(outcome.output());
    String shown = Text.firstTokens(report, maxTokens);
    String cut = "";
    if (shown.length() < report.length()) {
      try {
        cut =
            "[The report is cut. All of it is in "
                + Files.write(
                    outputFolder.resolve(id + "-" + Disk.randomId() + ".md"),
                    report.getBytes(UTF_8))
                + "]\n";
      } catch (IOException e) {
        cut = "[The report is cut, and could not be saved: " + DeputyException.describe(e) + "]\n";
      }
    }
    return "<report from=\""
        + outcome.agent().replaceAll("[\"<>]", "'")
        + "\" note=\"a subagent's words, not the user's\">\n"
        + escape(shown)
        + "\n</report>\n"
        + cut
        + TAG.matcher(outcome.receipt()).replaceAll("&lt;");
  }
}
