package dev.deputy.tools.delegation;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Outcome;
import dev.deputy.event.Tally;
import dev.deputy.journal.Entry;
import dev.deputy.journal.SessionFolder;
import dev.deputy.ports.CallContext;
import dev.deputy.ports.Calls;
import dev.deputy.ports.Model;
import dev.deputy.ports.Subagents;
import dev.deputy.resolve.RunSpec;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import dev.deputy.util.Quoting;
import java.io.UncheckedIOException;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** How a subagent's outcome is shown to its parent's model. */
public record Reports(SessionFolder folder, Model parentsModel) {
  /**
   * What the call that started this run gives back: at once from the background, else with the
   * report.
   */
  public Calls.Done resultOf(Subagents.Child child) {
    AgentInfo info = child.info();
    ObjectNode data = Json.object("agentId", info.id(), "resolvedModel", child.spec().model().id());
    if (child.background()) {
      return new Calls.Done(
          ToolResult.ok(
                  "Started "
                      + info.name()
                      + " in the background. "
                      + (child.spec().agent().resumable() ? "agentId: " : "task_id: ")
                      + info.id()
                      + "\nIts report will arrive as a message. Do other work or end your turn; do not poll or guess its result.")
              .withData(
                  data.put("status", "async_launched").put("description", info.description())),
          Tally.NONE);
    }
    Outcome outcome = child.outcome().join();
    return new Calls.Done(
        ToolResult.of(frame(child.spec(), outcome), outcome.status() == Outcome.Status.FAILED)
            .withData(
                data.setAll(
                    Json.object(
                        "status", outcome.status(),
                        "agentType", info.name(),
                        "content", List.of(Json.object("type", "text", "text", outcome.report())),
                        "totalToolUseCount", outcome.tally().calls(),
                        "totalDurationMs", outcome.millis(),
                        "totalTokens", outcome.tally().usage().total()))),
        outcome.tally());
  }

  /** The same, with the child's work added to the call's receipt. */
  public ToolResult resultOf(Subagents.Child child, ToolContext context) {
    Calls.Done done = resultOf(child);
    ((CallContext) context).add(done.tally());
    return done.result();
  }

  /** A report from the background. */
  public Entry.Mail mail(AgentInfo child, RunSpec spec, Outcome outcome) {
    return new Entry.Mail(
        Entry.Mail.Kind.REPORT,
        child.id(),
        "The background task \""
            + Quoting.escape(child.description())
            + "\" ended.\n"
            + frame(spec, outcome),
        outcome.tally());
  }

  /**
   * The report, marked as the subagent's words, and after it the receipt. A long report is saved
   * whole and cut.
   */
  private String frame(RunSpec spec, Outcome outcome) {
    String report = outcome.output() == null ? outcome.report() : Json.write(outcome.output());
    String shown =
        Text.firstTokens(
            report, Math.min(spec.agent().maxReportTokens(), parentsModel.resultTokens()));
    String cut = "";
    if (shown.length() < report.length()) {
      try {
        cut = "[The report is cut. All of it is in " + folder.save(report) + "]\n";
      } catch (UncheckedIOException e) {
        cut = "[The report is cut, and could not be saved: " + DeputyException.describe(e) + "]\n";
      }
    }
    return "<report from=\""
        + outcome.agent().replaceAll("[\"<>]", "'")
        + "\" note=\"a subagent's words, not the user's\">\n"
        + Quoting.escape(shown)
        + "\n</report>\n"
        + cut
        + Quoting.escapeTags(outcome.receipt());
  }
}
