package dev.deputy.stored;

import dev.deputy.base.Json;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Outcome;
import dev.deputy.model.Usage;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one agent's journal says of it, without its messages.
 *
 * @param outcomes one for each run that ended
 * @param unfinished whether its last run has no outcome
 * @param usage its own requests, without its children's
 * @param tokensRead an estimate of the tool results and reports that entered its context
 * @param tokensReturned an estimate of what its parent got from it
 */
public record AgentRecord(
    AgentInfo info,
    String model,
    long began,
    long ended,
    List<Outcome> outcomes,
    boolean unfinished,
    Usage usage,
    int calls,
    long tokensRead,
    long tokensReturned,
    Path journal,
    List<AgentRecord> children) {
  /** This agent, then its descendants, depth first. */
  public Stream<AgentRecord> tree() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(AgentRecord::tree));
  }

  /** What it and its descendants read that its parent never saw. */
  public long tokensKeptOut() {
    return Math.max(
        0,
        tree()
                .mapToLong(
                    agent ->
                        agent.tokensRead
                            - agent.children.stream().mapToLong(AgentRecord::tokensReturned).sum())
                .sum()
            - tokensReturned);
  }

  public String status() {
    return unfinished
        ? "unfinished"
        : outcomes.isEmpty() ? "idle" : Json.name(outcomes.getLast().status());
  }
}
