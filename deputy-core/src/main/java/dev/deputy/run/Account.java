package dev.deputy.run;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.definition.Budget;
import dev.deputy.model.Usage;
import dev.deputy.provider.ModelRef;
import dev.deputy.provider.ProviderClient;
import org.jspecify.annotations.Nullable;

/** What one agent and its descendants have spent, against its budget and those of its ancestors. */
final class Account {
  private final @Nullable Account parent;
  private final @Nullable Budget budget;
  private final String owner;
  private Usage spent;
  private final long spentMillis;
  private volatile long began = System.nanoTime();
  private volatile boolean timed;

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

  /** Time spent in the queue does not count. */
  void startClock() {
    began = System.nanoTime();
    timed = true;
  }

  void charge(Usage usage) {
    synchronized (this) {
      spent = spent.plus(usage);
    }
    chargeAncestors(usage);
  }

  void chargeAncestors(Usage usage) {
    if (parent != null) {
      parent.charge(usage);
    }
  }

  synchronized Usage spent() {
    return spent;
  }

  /** The budget that is used up, in words, or null. */
  @Nullable String exhausted() {
    if (budget != null) {
      String limit =
          budget.usd() != null && spent().usd() >= budget.usd()
              ? Text.dollars(budget.usd())
              : budget.tokens() != null && spent().total() >= budget.tokens()
                  ? Text.count(budget.tokens(), "token")
                  : ownNanosLeft() <= 0 ? budget.seconds() + " seconds" : null;
      if (limit != null) {
        return "the budget of " + limit + " for " + owner + " is spent";
      }
    }
    return parent == null ? null : parent.exhausted();
  }

  /** Nanoseconds until the nearest time limit; {@link Long#MAX_VALUE} if there is none. */
  long nanosLeft() {
    return Math.min(ownNanosLeft(), parent == null ? Long.MAX_VALUE : parent.nanosLeft());
  }

  private long ownNanosLeft() {
    return budget == null || budget.seconds() == null
        ? Long.MAX_VALUE
        : (long) (budget.seconds() * 1e9)
            - spentMillis * 1_000_000
            - (timed ? System.nanoTime() - began : 0);
  }

  /** Spending that cannot be priced would make a money budget endless. */
  void requirePrice(ModelRef model, ProviderClient client) {
    if (budget != null && budget.usd() != null && !client.hasPrices(model.id())) {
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
      parent.requirePrice(model, client);
    }
  }
}
