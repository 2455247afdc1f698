package dev.deputy.cli.io;

import dev.deputy.base.DeputyException;

/** The command line itself is wrong. The exit code is 2. */
public final class UsageException extends DeputyException {
  private static final long serialVersionUID = 1;

  public UsageException(String message) {
    super(message);
  }
}
