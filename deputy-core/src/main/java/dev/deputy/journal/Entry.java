package dev.deputy.journal;

import dev.deputy.base.Doc;
import dev.deputy.base.Text;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.Budget;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Decision;
import dev.deputy.event.Outcome;
import dev.deputy.event.Tally;
import dev.deputy.model.Block;
import dev.deputy.model.Effort;
import dev.deputy.model.Message;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Reply;
import dev.deputy.model.ToolSpec;
import dev.deputy.model.Usage;
import dev.deputy.provider.ModelRef;
import dev.deputy.settings.ProjectLimits;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One line of a journal. The names here are the stored format: to rename a record or component,
 * keep its stored name in {@link Doc}.
 */
public sealed interface Entry {
  /** The version of the format that this code writes. */
  int FORMAT = 2;

  /**
   * The first line. The definition is kept whole, so that a resumed agent has the limits that it
   * began with.
   *
   * @param planning whether it was started in plan mode
   */
  record Start(
      int format,
      AgentInfo info,
      AgentDefinition definition,
      Path cwd,
      boolean fork,
      boolean worktree,
      boolean background,
      boolean planning)
      implements Entry {
    /** The folder is that of the session's project. */
    public static Start ofMain(AgentInfo info, AgentDefinition definition, Path folder) {
      return new Start(FORMAT, info, definition, folder, false, false, false, false);
    }
  }

  /** What every request from here on is sent with. */
  record Setup(ModelRef model, @Nullable Effort effort, String system, List<ToolSpec> tools)
      implements Entry {
    public ModelRequest request(AgentInfo agent, List<Message> messages) {
      return new ModelRequest(
          agent.isMain() ? AgentInfo.MAIN : agent.name(),
          model.id(),
          system,
          tools,
          messages,
          effort);
    }
  }

  /** The main agent's permission mode changed. */
  record Mode(PermissionMode mode) implements Entry {}

  /** The history that a fork inherits. */
  record Inherited(List<Message> messages, Map<String, String> context) implements Entry {}

  /**
   * Something for the model, held until the next {@link MailDelivered}.
   *
   * @param key a context section's name, the reporting child's id, or what a note is about
   * @param tally what the reporting child did
   */
  record Mail(Kind kind, String key, String text, @Nullable Tally tally) implements Entry {
    /** Who it is from. */
    public enum Kind {
      /** Standing facts. They wake nobody, and survive compaction. */
      CONTEXT,
      /** The user's or the parent's words. */
      PROMPT,
      /** A background child's report. */
      REPORT,
      /** The runtime's words. */
      NOTE
    }

    public static Mail prompt(String text) {
      return new Mail(Kind.PROMPT, "", text, null);
    }

    public static Mail note(String about, String text) {
      return new Mail(Kind.NOTE, about, reminder(text), null);
    }

    public static Mail context(String section, String text) {
      return new Mail(Kind.CONTEXT, section, reminder(text), null);
    }

    private static String reminder(String text) {
      return "<system-reminder>\n" + text + "\n</system-reminder>";
    }
  }

  /** All waiting mail joined the history. */
  @Doc(name = "Opened")
  record MailDelivered() implements Entry {}

  /** The model answered. */
  record Replied(Reply reply) implements Entry {}

  /**
   * A request that added nothing to the history was paid for: a summary, a verdict or a broken
   * stream.
   */
  record Spent(Usage usage) implements Entry {}

  /** A call with a side effect is about to run. */
  record Intent(String callId) implements Entry {}

  /**
   * A child is about to run, and owes one report.
   *
   * @param run how many runs it had ended before
   * @param task in a few words
   */
  record Spawned(
      String callId, String child, String name, boolean background, int run, @Nullable String task)
      implements Entry {}

  /**
   * A program started an agent, and waits for its outcome. The task itself is in that agent's
   * journal.
   */
  record Delegated(String child, String name, String taskDigest) implements Entry {
    public static Delegated of(String child, String name, String task) {
      return new Delegated(child, name, Text.sha256(task));
    }
  }

  /** That agent has its outcome. */
  record DelegationEnded(String child, Usage usage) implements Entry {}

  /** An agent of the session waits for an approval. */
  record Asked(
      String id,
      AgentInfo agent,
      Block.Call call,
      String reason,
      List<String> suggestedRules,
      Path cwd,
      @Nullable Decision answer)
      implements Entry {
    /** The same question, answered while its agent was not running. */
    public Asked answered(Decision given) {
      return new Asked(id, agent, call, reason, suggestedRules, cwd, given);
    }
  }

  /** That approval was answered, or its agent stopped. */
  record Decided(String id) implements Entry {}

  /** A call has its result. */
  record Answered(Block.Result result, Tally tally) implements Entry {}

  /**
   * A summary replaced the history. Reports that the model has not seen keep up to {@code room}
   * tokens between them.
   */
  record Compacted(String summary, int room) implements Entry {}

  /** A command went to the background. */
  record CommandStarted(String id, String command) implements Entry {}

  /** A background command ended, or was killed. */
  record CommandEnded(String id, boolean failed) implements Entry {}

  /**
   * What the program or its flags restrict, from here on. It all comes back when the session is
   * resumed; the schema only for unfinished work.
   *
   * @param cwd the session's own working folder, if it has one
   * @param setForSession true if its limits were set for it alone, and so outrank a builder's
   */
  @Doc(name = "Terms")
  record RunLimits(
      List<String> deny,
      @Nullable List<String> builtInTools,
      @Nullable Budget budget,
      @Nullable JsonNode outputSchema,
      @Nullable Integer maxTurns,
      @Nullable Path cwd,
      @Nullable ProjectLimits project,
      @Nullable Boolean setForSession)
      implements Entry {
    public static final RunLimits NONE =
        new RunLimits(List.of(), null, null, null, null, null, null, null);

    public RunLimits denying(List<String> more) {
      return new RunLimits(
          Stream.concat(deny.stream(), more.stream()).distinct().toList(),
          builtInTools,
          budget,
          outputSchema,
          maxTurns,
          cwd,
          project,
          setForSession);
    }
  }

  /** Thinking blocks were dropped, because the prefix that they are signed for changed. */
  @Doc(name = "Unsigned")
  record ThinkingDropped() implements Entry {}

  /** The service refused the history, and took it with these messages changed. */
  record Repaired(List<Rewrite> rewrites) implements Entry {}

  /** The message at this place of the history, as it is from now on. */
  record Rewrite(int index, Message message) {}

  /** The user's next prompt starts a run, and can be rewound to. */
  record Checkpoint(String prompt, long micros) implements Entry {}

  /** The history is again as it was before that checkpoint's prompt. */
  record Rewound(long micros) implements Entry {}

  /** The user took back the prompts that were not yet delivered. */
  record Withdrawn() implements Entry {}

  /** A run ended. */
  record End(Outcome outcome) implements Entry {}
}
