package dev.deputy.event;

import dev.deputy.model.Block;
import dev.deputy.model.Reply;
import dev.deputy.tool.ToolResult;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Something that happened in a session. Listeners hear of every agent, at any depth, on that
 * agent's thread.
 */
public sealed interface Event {
  AgentInfo agent();

  /** An agent began a run: its first, or after being resumed. */
  record Started(AgentInfo agent, String model, boolean background) implements Event {}

  /** A request went to the model. */
  record Thinking(AgentInfo agent) implements Event {}

  /** Words of a reply that is still arriving. A {@link Retrying} makes them void. */
  record Streamed(AgentInfo agent, String text) implements Event {}

  /** A whole reply arrived. */
  record Replied(AgentInfo agent, String model, Reply reply) implements Event {}

  /** A request failed and will be tried again. */
  record Retrying(AgentInfo agent, int attempt, int limit, Duration delay, int status, String cause)
      implements Event {}

  /** A call enters the gates. */
  record Calling(AgentInfo agent, Block.Call call) implements Event {}

  /** A call was refused. */
  record Denied(AgentInfo agent, Block.Call call, String reason) implements Event {}

  /** A call has its result, whether it ran or not. */
  record Answered(AgentInfo agent, Block.Call call, ToolResult result) implements Event {}

  /**
   * A call waits for the session's {@link Approver}.
   *
   * @param suggestedRules what {@link Decision#always} would allow
   */
  record Approval(
      AgentInfo agent, Block.Call call, String reason, List<String> suggestedRules, Path cwd)
      implements Event {}

  /** An agent has nothing to do until a subagent reports or a message comes. */
  record Waiting(AgentInfo agent) implements Event {}

  /** An agent replaced its history with a summary. */
  record Compacted(AgentInfo agent, boolean manual, long tokensBefore) implements Event {}

  /** A run ended. */
  record Ended(AgentInfo agent, Outcome outcome) implements Event {}

  /** Something that the user should know; with {@code debug}, only on request. */
  record Notice(AgentInfo agent, String text, boolean debug) implements Event {}
}
