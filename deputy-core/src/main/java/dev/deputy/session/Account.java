package dev.deputy.session;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.definition.Budget;
import dev.deputy.journal.SharedSpending;
import dev.deputy.model.Usage;
import dev.deputy.ports.Spending;
import dev.deputy.provider.ModelRef;
import org.jspecify.annotations.Nullable;

/** What one agent and its descendants have spent, against its budget and those of its ancestors. */
final class Account implements Spending {
  private final @Nullable Account parent;
  private final @Nullable Budget budget;
  private final String owner;
  private Usage spent;
  private final long spentMillis;
  private volatile long began = System.nanoTime();
  private volatile boolean timed;
  private volatile @Nullable SharedSpending pool;

  Account(
      @Nullable Account parent,
      @Nullable Budget budget,
      String owner,
      Usage spent,
      long spentMillis) {
    this.parent = parent;
    this.budget = budget;
    this.owner = owner;
    this.spent = spent;
    this.spentMillis = spentMillis;
  }

  /** From now on, what other processes spend there counts against this budget too. */
  void share(SharedSpending with) {
    pool = with;
  }

  /** Time spent in the queue does not count. */
  void startClock() {
    began = System.nanoTime();
    timed = true;
  }

  @Override
  public void charge(Usage usage) {
    synchronized (this) {
      spent = spent.plus(usage);
    }
    if (pool != null) {
      pool.add(usage);
    }
    if (parent != null) {
      parent.charge(usage);
    }
  }

  synchronized Usage spent() {
    return spent;
  }

  /** What is left of its own budget, or null if it has none. It throws if nothing is. */
  @Nullable Budget remaining() {
    String spentUp = exhausted();
    if (spentUp != null) {
      throw new DeputyException("Nothing can start: " + spentUp + ".");
    }
    return budget == null
        ? null
        : new Budget(
            budget.usd() == null ? null : budget.usd() - spent().usd(),
            budget.tokens() == null ? null : budget.tokens() - spent().total(),
            budget.seconds() == null ? null : ownNanosLeft() / 1e9);
  }

  @Override
  public @Nullable String exhausted() {
    if (budget != null) {
      Usage used = pool == null ? spent() : pool.total();
      String limit =
          budget.usd() != null && used.usd() >= budget.usd()
              ? Text.dollars(budget.usd())
              : budget.tokens() != null && used.total() >= budget.tokens()
                  ? Text.count(budget.tokens(), "token")
                  : ownNanosLeft() <= 0 ? budget.seconds() + " seconds" : null;
      if (limit != null) {
        return "the budget of " + limit + " for " + owner + " is spent";
      }
    }
    return parent == null ? null : parent.exhausted();
  }

  @Override
  public long nanosLeft() {
    return Math.min(ownNanosLeft(), parent == null ? Long.MAX_VALUE : parent.nanosLeft());
  }

  private long ownNanosLeft() {
    return budget == null || budget.seconds() == null
        ? Long.MAX_VALUE
        : (long) (budget.seconds() * 1e9)
            - spentMillis * 1_000_000
            - (timed ? System.nanoTime() - began : 0);
  }

  @Override
  public void allowUnpriced(ModelRef model) {
    if (budget != null && budget.usd() != null) {
      throw new DeputyException(
          "The budget for "
              + owner
              + " is in dollars, but the price of "
              + model
              + " is not known. Set providers."
              + model.provider()
              + ".prices, or budget in tokens.");
    }
    if (parent != null) {
      parent.allowUnpriced(model);
    }
  }
}
