package dev.deputy.permission;

/** What the rules and the mode say about a call that is within the limits. */
public sealed interface Verdict {
  /** It runs. */
  record Allow() implements Verdict {}

  /**
   * Somebody must approve it.
   *
   * @param personOnly whether auto mode's judge may not
   */
  record Ask(String reason, boolean personOnly) implements Verdict {}
}
