package dev.deputy.stored;

/**
 * One step of an agent's transcript, for people. A call and its result have the same id; other
 * steps have none.
 */
public record Step(Kind kind, String label, String text, String callId) {
  public Step(Kind kind, String label, String text) {
    this(kind, label, text, "");
  }

  /** Who speaks, or what happens. */
  public enum Kind {
    SETUP,
    TOLD,
    SAID,
    CALL,
    RESULT,
    FAULT,
    END
  }
}
