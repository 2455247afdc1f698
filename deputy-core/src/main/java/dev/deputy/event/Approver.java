package dev.deputy.event;

/**
 * Answers for the user. Each question is asked on a thread of its own, so several may be open at
 * once.
 */
@FunctionalInterface
public interface Approver {
  /**
   * Blocks until there is an answer. The thread is interrupted if the agent is stopped meanwhile.
   */
  Decision decide(Event.Approval request) throws InterruptedException;
}
