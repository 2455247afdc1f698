package dev.deputy.stored;

/** One step of an agent's transcript, for people. */
public record Step(Kind kind, String label, String text) {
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
