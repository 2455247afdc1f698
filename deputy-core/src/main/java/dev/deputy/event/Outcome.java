package dev.deputy.event;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * How one run of an agent ended. All but the report is written by the runtime.
 *
 * @param id the id to resume it by; null if it cannot be resumed
 * @param cause why it did not complete; else empty, or what was verified or killed
 * @param report the agent's last words, whole
 * @param output the report as JSON, if the agent has a schema and met it
 * @param worktree where its draft is, in words, if it left one
 * @param turns its model replies
 */
public record Outcome(
    String agent,
    @Nullable String id,
    Reason reason,
    String cause,
    String report,
    @Nullable JsonNode output,
    Tally tally,
    @Nullable String worktree,
    int turns,
    long millis) {
  /** How far the work got. */
  public enum Status {
    COMPLETED,
    PARTIAL,
    FAILED,
    STOPPED
  }

  /** Why the run ended. */
  public enum Reason {
    COMPLETED,
    MAX_TURNS,
    BUDGET,
    OUTPUT_LIMIT,
    STOPPED,
    STOPPED_BY_USER,
    HOOK,
    API_ERROR,
    TOO_LONG,
    SCHEMA,
    ERROR,
    NO_PROGRESS
  }

  private static final int FILES_NAMED = 5;

  public Status status() {
    return switch (reason) {
      case COMPLETED -> Status.COMPLETED;
      case MAX_TURNS, BUDGET, OUTPUT_LIMIT, NO_PROGRESS -> Status.PARTIAL;
      case STOPPED, STOPPED_BY_USER, HOOK -> Status.STOPPED;
      case API_ERROR, TOO_LONG, SCHEMA, ERROR -> Status.FAILED;
    };
  }

  /** For a fault that kept a run from starting. */
  public static Outcome failure(String agent, String cause) {
    return new Outcome(agent, null, Reason.ERROR, cause, "", null, Tally.NONE, null, 0, 0);
  }

  /** For a run that was called off before it began. */
  public static Outcome stopped(String agent, String cause) {
    return new Outcome(agent, null, Reason.STOPPED, cause, "", null, Tally.NONE, null, 0, 0);
  }

  /**
   * Whether it was ended from outside, by a failing provider or a stop, and so can simply go on.
   */
  public boolean wasCutShort() {
    return reason == Reason.API_ERROR || reason == Reason.STOPPED;
  }

  /** The structured report as a record. It throws if there is none. */
  public <T extends Record> T output(Class<T> type) {
    if (output == null) {
      throw new DeputyException(
          agent
              + " gave no structured report. "
              + (completed() ? "It has no outputSchema." : cause));
    }
    return Json.read(output, type);
  }

  public boolean completed() {
    return reason == Reason.COMPLETED;
  }

  /** The runtime's account of the run, in two lines. */
  public String receipt() {
    List<String> changed = tally.changed();
    String files =
        changed.isEmpty()
            ? (tally.opaque() > 0 ? "unknown" : "none")
            : changed.stream()
                    .limit(FILES_NAMED)
                    .map(file -> Text.line(file, 120))
                    .collect(joining(", "))
                + (changed.size() > FILES_NAMED
                    ? " and " + (changed.size() - FILES_NAMED) + " more"
                    : "");
    String denied = tally.denials();
    return "status: "
        + Json.name(status())
        + (cause.isEmpty() ? "" : " (" + Text.line(cause, 1200) + ")")
        + (id == null ? "" : " | agentId: " + id)
        + "\nfiles changed: "
        + files
        + (tally.opaque() > 0 ? " (" + Text.count(tally.opaque(), "call") + " not tracked)" : "")
        + " | calls: "
        + tally.calls()
        + " | reads: "
        + tally.filesRead()
        + " | commands: "
        + tally.commands()
        + (tally.failedCommands() > 0 ? " (" + tally.failedCommands() + " failed)" : "")
        + (denied.isEmpty() ? "" : " | " + denied)
        + " | tokens: "
        + Text.grouped(tally.usage().total())
        + " | cost: "
        + tally.usage().cost()
        + (worktree == null ? "" : " | worktree: " + worktree);
  }
}
