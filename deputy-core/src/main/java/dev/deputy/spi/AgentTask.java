package dev.deputy.spi;

import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.Budget;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One agent's task as plain data, which {@code Json.write} and {@code Json.read} carry to another
 * process. It holds no key.
 *
 * @param session the id of the session whose folder gets the journal
 * @param limits every limit that it inherits. Only Deputy reads them
 * @param budget its share of the session's budget, or null if there is none
 */
public record AgentTask(
    String session,
    String agentId,
    AgentDefinition agent,
    String task,
    JsonNode limits,
    @Nullable Budget budget) {
  /**
   * The subfolder of a session that holds the tasks which are handed out. A worker keeps touching
   * the file of one that it runs, and removing that withdraws it.
   */
  public static final String FOLDER = "tasks";

  /** The same task with a smaller share, for when several run at once. */
  public AgentTask withBudget(Budget share) {
    return new AgentTask(session, agentId, agent, task, limits, share);
  }
}
