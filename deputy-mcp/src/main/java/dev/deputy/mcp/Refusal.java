package dev.deputy.mcp;

import java.io.IOException;

/** A server's "no" to a request, which therefore had no effect. */
final class Refusal extends IOException {
  private static final long serialVersionUID = 1;

  /** What may help. */
  enum Kind {
    LOGIN,
    NEW_SESSION,
    OTHER
  }

  final Kind kind;

  Refusal(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }
}
