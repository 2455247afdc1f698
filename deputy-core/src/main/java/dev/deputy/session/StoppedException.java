package dev.deputy.session;

import dev.deputy.base.DeputyException;

/** The session was stopped or closed before it took a request. */
final class StoppedException extends DeputyException {
  private static final long serialVersionUID = 1;

  private StoppedException(String message) {
    super(message);
  }

  static StoppedException closed() {
    return new StoppedException("This session is closed.");
  }

  static StoppedException beforeStart() {
    return new StoppedException("The session was stopped before it took this.");
  }
}
