package dev.deputy.definition;

/** Something wrong with a file, at a line counted from 1. */
public record Problem(int line, Severity severity, String message) {
  /** How much it matters. */
  public enum Severity {
    /** The agent does not load. */
    ERROR,
    /** It loads, but perhaps not as meant. */
    WARNING,
    /** Nothing is wrong; shown only on request. */
    INFO
  }
}
