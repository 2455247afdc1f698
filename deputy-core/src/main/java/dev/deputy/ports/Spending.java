package dev.deputy.ports;

import dev.deputy.model.Usage;
import dev.deputy.provider.ModelRef;
import org.jspecify.annotations.Nullable;

/** One agent's spending, against its own budget and its ancestors'. */
public interface Spending {
  void charge(Usage usage);

  /** The budget that is used up, in words, or null. */
  @Nullable String exhausted();

  /** Until the nearest time limit; {@link Long#MAX_VALUE} if there is none. */
  long nanosLeft();

  /** Throws if a budget is in dollars, which spending without a price would make endless. */
  void allowUnpriced(ModelRef model);
}
