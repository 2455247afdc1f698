package dev.deputy.resolve;

import dev.deputy.base.DeputyException;

/**
 * An agent does not run, because its PreToolUse guard could not. The user must hear of that too.
 */
public final class LostGuardException extends DeputyException {
  private static final long serialVersionUID = 1;

  LostGuardException(String message) {
    super(message);
  }
}
