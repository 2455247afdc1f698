package dev.deputy.event;

/**
 * Answers for the user. It is called on the asking agent's thread, perhaps for several agents at
 * once.
 */
@FunctionalInterface
public interface Approver {
  /**
   * Blocks until there is an answer. The thread is interrupted if the agent is stopped meanwhile.
   */
  Decision decide(Event.Approval request) throws InterruptedException;
}
