package dev.deputy.definition;

import dev.deputy.base.DeputyException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an agent and its descendants may spend. A null part has no limit. */
public record Budget(@Nullable Double usd, @Nullable Long tokens, @Nullable Double seconds) {
  public Budget {
    if (Stream.of(usd, tokens, seconds)
        .anyMatch(limit -> limit != null && !(limit.doubleValue() > 0))) {
      throw new DeputyException("a budget must be above zero");
    }
  }

  public static Budget ofUsd(double usd) {
    return new Budget(usd, null, null);
  }

  public static Budget ofTokens(long tokens) {
    return new Budget(null, tokens, null);
  }
}
