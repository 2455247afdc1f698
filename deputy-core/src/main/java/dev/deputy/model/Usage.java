package dev.deputy.model;

import dev.deputy.base.Text;
import org.jspecify.annotations.Nullable;

/**
 * Tokens and what they cost.
 *
 * @param input tokens neither read from nor written to the prompt cache
 * @param output tokens generated, thinking included
 * @param cacheRead input tokens read from the cache
 * @param cacheWrite input tokens written to the cache
 * @param usd the cost of the tokens whose price is known
 * @param unpriced whether some tokens have no known price
 * @param saved null if it is not known; see {@link #savedUsd}
 */
public record Usage(
    long input,
    long output,
    long cacheRead,
    long cacheWrite,
    double usd,
    boolean unpriced,
    @Nullable Double saved) {
  public static final Usage NONE = of(0, 0, 0, 0);

  public Usage(
      long input, long output, long cacheRead, long cacheWrite, double usd, boolean unpriced) {
    this(input, output, cacheRead, cacheWrite, usd, unpriced, null);
  }

  /** The share of the input that came from the prompt cache, from 0 to 1. */
  public double hitRate() {
    return prompt() == 0 ? 0 : (double) cacheRead / prompt();
  }

  /** What the cache saved, less what its writes cost extra. */
  public double savedUsd() {
    return saved == null ? 0 : saved;
  }

  public static Usage of(long input, long output, long cacheRead, long cacheWrite) {
    return new Usage(input, output, cacheRead, cacheWrite, 0, false);
  }

  public long prompt() {
    return input + cacheRead + cacheWrite;
  }

  public long total() {
    return prompt() + output;
  }

  public Usage plus(Usage other) {
    return new Usage(
        input + other.input,
        output + other.output,
        cacheRead + other.cacheRead,
        cacheWrite + other.cacheWrite,
        usd + other.usd,
        unpriced || other.unpriced,
        saved == null && other.saved == null ? null : savedUsd() + other.savedUsd());
  }

  /** The cost in words that never pass off an unknown price as zero. */
  public String cost() {
    return !unpriced ? Text.dollars(usd) : usd == 0 ? "unknown" : "over " + Text.dollars(usd);
  }
}
