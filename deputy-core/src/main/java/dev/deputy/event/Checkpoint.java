package dev.deputy.event;

/**
 * A prompt that a session can be rewound to.
 *
 * @param micros when it came, since the epoch
 */
public record Checkpoint(String prompt, long micros) {
  /** The name by which {@code AgentChanges} knows all that changed after it. */
  public String changes() {
    return "since:" + micros;
  }
}
