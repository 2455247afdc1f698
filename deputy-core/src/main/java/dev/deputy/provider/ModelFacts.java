package dev.deputy.provider;

import dev.deputy.model.Effort;
import dev.deputy.model.Prices;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one model.
 *
 * @param window in tokens; 0 if it is not known
 * @param prices by the prompt size above which they apply; empty if they are not known
 * @param efforts the levels that it takes, lowest first; null if that is not known
 */
record ModelFacts(
    String id,
    int window,
    int longestReply,
    NavigableMap<Long, Prices> prices,
    @Nullable List<Effort> efforts,
    Set<Trait> traits) {
  enum Trait {
    PICTURES,
    REASONS,
    /** Claude's adaptive thinking. */
    ADAPTIVE,
    /** It refuses an assistant message without that member. */
    REASONING_CONTENT
  }

  /** It is offered pictures and thinking, since a refusal of either costs only one request. */
  static ModelFacts unknown(String id) {
    return new ModelFacts(
        id, 0, 32_000, new TreeMap<>(), null, Set.of(Trait.PICTURES, Trait.ADAPTIVE));
  }

  boolean isKnown() {
    return efforts != null;
  }

  boolean has(Trait trait) {
    return traits.contains(trait);
  }

  @Nullable Prices pricesAt(long promptTokens) {
    Map.Entry<Long, Prices> tier = prices.lowerEntry(Math.max(1, promptTokens));
    return tier == null ? null : tier.getValue();
  }
}
