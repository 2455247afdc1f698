package dev.deputy.cli.io;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.base.TextFile;
import dev.deputy.event.Outcome;
import dev.deputy.model.Block;
import dev.deputy.model.Usage;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Short wordings of calls, sizes and times, the same in every front end. */
public final class Describe {
  private static final List<String> TELLING =
      List.of(
          "command",
          "file_path",
          "notebook_path",
          "pattern",
          "url",
          "query",
          "skill",
          "description",
          "task_id",
          "to",
          "name");

  private Describe() {}

  /**
   * The files of an undo. One that only changed during a command may have held the user's own work.
   */
  public static String undone(List<Path> files, List<Path> inferred, Path cwd, String howToRedo) {
    return files.isEmpty()
        ? "There is nothing to undo."
        : files.stream()
            .map(
                file ->
                    "  "
                        + Disk.shown(cwd, file)
                        + (inferred.contains(file) ? " (changed while its command ran)" : ""))
            .collect(
                joining(
                    "\n",
                    "Restored " + Text.count(files.size(), "file") + ":\n",
                    "\nTo reverse this: " + howToRedo));
  }

  /** The tool, and the part of its input that says most. */
  public static String call(Block.Call call, Path cwd) {
    String detail =
        TELLING.stream()
            .map(key -> Json.text(call.input(), key))
            .filter(text -> !text.isBlank())
            .findFirst()
            .orElse("");
    return (call.name() + " " + Text.line(detail.replace(cwd + "/", ""), 160)).strip();
  }

  public static String tokens(long count) {
    return count < 1000
        ? Long.toString(count)
        : count < 1_000_000 ? tenths(count / 1e3) + "k" : tenths(count / 1e6) + "M";
  }

  public static String time(long millis) {
    return millis < 60_000
        ? tenths(millis / 1e3) + "s"
        : millis / 60_000 + "m" + millis / 1000 % 60 + "s";
  }

  /** Status, time, tokens and cost on one line. */
  public static String outcome(Outcome outcome) {
    Usage usage = outcome.tally().usage();
    return Json.name(outcome.status())
        + (outcome.cause().isEmpty() ? "" : " (" + Text.line(outcome.cause(), 200) + ")")
        + " · "
        + time(outcome.millis())
        + " · "
        + tokens(usage.total())
        + " tokens"
        + (usage.unpriced() && usage.usd() == 0 ? "" : " · " + usage.cost());
  }

  private static String tenths(double value) {
    return BigDecimal.valueOf(value).setScale(1, RoundingMode.HALF_UP).toPlainString();
  }

  public static String moment(Instant instant, Host host) {
    return LocalDateTime.ofInstant(instant, host.clock().getZone())
        .truncatedTo(ChronoUnit.MINUTES)
        .toString()
        .replace('T', ' ');
  }

  /** What a file holds, for a preview of its change; or why that is not known. */
  public static String currentText(Path file) {
    try {
      return Files.exists(file) ? TextFile.read(file, 64 << 20).text() : "";
    } catch (IOException e) {
      return "(" + DeputyException.describe(e) + ")";
    }
  }
}
