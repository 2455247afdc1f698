package dev.deputy.spi;

import dev.deputy.event.Outcome;
import java.util.concurrent.CompletableFuture;

/** Runs tasks, here or on another machine. */
@FunctionalInterface
public interface AgentRunner {
  /**
   * Starts the task, or goes on from its last journaled step. Whoever ran it before can then record
   * nothing more.
   *
   * @return cancelling it stops the agent
   */
  CompletableFuture<Outcome> start(AgentTask task) throws InterruptedException;
}
