package dev.deputy.event;

import dev.deputy.base.SessionInfo;
import dev.deputy.model.Block;
import dev.deputy.model.Reply;
import dev.deputy.tool.ToolResult;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that happened in a session. Each run, model request, call, round of hooks and question
 * has one event at its start and one at its end, also when it is cancelled.
 */
public sealed interface Event {
  /**
   * What every event has. A notice about the project belongs to no session: its id is empty.
   *
   * @param sequence counts the session's events from 1, since it was opened
   * @param run how many runs the agent had ended before this one
   */
  record Header(SessionInfo session, long sequence, Instant time, AgentInfo agent, int run) {}

  /** Why a model is asked. */
  enum Purpose {
    /** The next turn of the agent's own history. */
    TURN,
    SUMMARY,
    /** A hook's or auto mode's verdict. */
    VERDICT,
    SEARCH,
    /** To keep a waiting agent's history in the prompt cache. */
    KEEP_ALIVE,
    /** {@code Session.ask}. */
    SIDE_QUESTION
  }

  Header header();

  default AgentInfo agent() {
    return header().agent();
  }

  default SessionInfo session() {
    return header().session();
  }

  /** An agent began a run: its first, or after being resumed. */
  record Started(Header header, String model, boolean background) implements Event {}

  /** A run ended. */
  record Ended(Header header, Outcome outcome) implements Event {}

  /** A request went to the model. */
  record Thinking(Header header, Purpose purpose) implements Event {}

  /** Words of a turn that is still arriving. A {@link Retrying} makes them void. */
  record Streamed(Header header, String text) implements Event {}

  /** An attempt at a request failed, and there will be another. */
  record Retrying(Header header, int attempt, int limit, Duration delay, int status, String cause)
      implements Event {}

  /**
   * A request ended. The usage of these events adds up to what the session spends.
   *
   * @param reply it has blocks only for a turn; its usage includes attempts that broke off
   * @param failure why there is no answer; else empty
   */
  record Replied(Header header, String model, Reply reply, Purpose purpose, String failure)
      implements Event {
    /** Whether the reply is now part of the agent's history. */
    public boolean isTurn() {
      return purpose == Purpose.TURN && failure.isEmpty();
    }
  }

  /** A call enters the gates. */
  record Calling(Header header, Block.Call call) implements Event {}

  /** A call was refused. */
  record Denied(Header header, Block.Call call, String reason) implements Event {}

  /** A call has its result, whether it ran or not. */
  record Answered(Header header, Block.Call call, ToolResult result) implements Event {}

  /** The hooks of one hook event, such as PreToolUse, began. */
  record HooksStarted(Header header, String event) implements Event {}

  /** Those hooks ended. */
  record HooksEnded(Header header, String event, boolean blocked) implements Event {}

  /**
   * A call waits for an answer, from the session's {@link Approver} or {@code Session.answer}.
   *
   * @param id stays the same when the session is resumed
   * @param suggestedRules what {@link Decision#always} would allow
   */
  record Approval(
      Header header,
      String id,
      Block.Call call,
      String reason,
      List<String> suggestedRules,
      Path cwd)
      implements Event {}

  /**
   * An approval no longer waits.
   *
   * @param decision null if its agent was stopped or suspended first
   */
  record Decided(Header header, String id, @Nullable Decision decision) implements Event {}

  /** An agent has nothing to do until a subagent reports or a message comes. */
  record Waiting(Header header) implements Event {}

  /** An agent replaced its history with a summary. */
  record Compacted(Header header, boolean manual, long tokensBefore) implements Event {}

  /** Something that the user should know; with {@code debug}, only on request. */
  record Notice(Header header, String text, boolean debug) implements Event {
    /** One that belongs to no session. */
    public static Notice general(String text, boolean debug, Instant time) {
      var nobody = new AgentInfo(AgentInfo.MAIN, AgentInfo.MAIN, null, null, 0, "", null);
      return new Notice(new Header(new SessionInfo("", null), 0, time, nobody, 0), text, debug);
    }
  }
}
