package dev.deputy.guard;

import java.util.function.Predicate;

/** One stage that a call must pass. */
interface Gate {
  sealed interface Verdict {}

  /** The call goes on, perhaps changed. */
  record Pass(Attempt<?> attempt) implements Verdict {}

  /**
   * The call does not run.
   *
   * @param reason tells the model why, and what to do instead
   * @param context what hooks add for the model
   */
  record Refuse(String reason, String context) implements Verdict {
    Refuse(String reason, Attempt<?> attempt) {
      this(reason, attempt.hooks().context());
    }
  }

  Verdict check(Attempt<?> attempt) throws InterruptedException;

  /** This gate, for only some calls. */
  default Gate onlyIf(Predicate<Attempt<?>> applies) {
    return attempt -> applies.test(attempt) ? check(attempt) : new Pass(attempt);
  }
}
