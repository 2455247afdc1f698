package dev.deputy.provider;

import dev.deputy.model.Prices;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What is known of Anthropic's models. */
final class ClaudeModels {
  /** Aliases from the most to the least capable. */
  static final List<String> FAMILIES = List.of("fable", "opus", "sonnet", "haiku");

  static final Map<String, String> NEWEST =
      Map.of(
          "fable",
          "claude-fable-5-2",
          "opus",
          "claude-opus-5-5",
          "sonnet",
          "claude-sonnet-5-5",
          "haiku",
          "claude-haiku-5-5");

  private static final Prices HAIKU_OVER_100K = new Prices(0.50, 2.50, 0.05, 0.625);
  private static final Map<String, Prices> PRICES =
      Map.of(
          "claude-fable-5-2", new Prices(8, 40, 0.20, 10),
          "claude-opus-5-5", new Prices(4, 20, 0.20, 5),
          "claude-sonnet-5-5", new Prices(2, 10, 0.10, 2.50),
          "claude-haiku-5-5", new Prices(0.10, 0.50, 0.01, 0.125),
          "claude-fable-5-1", new Prices(10, 50, 0.25, 12.50),
          "claude-opus-5", new Prices(5, 25, 0.50, 6.25),
          "claude-sonnet-5", new Prices(2, 10, 0.20, 2.50),
          "claude-haiku-4-5", new Prices(1, 5, 0.10, 1.25));

  private ClaudeModels() {}

  /** The alias that this id or display name belongs to, or null. */
  static @Nullable String family(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return FAMILIES.stream().filter(lower::contains).findFirst().orElse(null);
  }

  static @Nullable Prices prices(String id, long promptTokens) {
    return undated(id).equals("claude-haiku-5-5") && promptTokens > 100_000
        ? HAIKU_OVER_100K
        : PRICES.get(undated(id));
  }

  /**
   * Whether the model is of the generation with a 1M window, adaptive thinking and effort levels.
   */
  static boolean isCurrent(String id) {
    return PRICES.containsKey(undated(id)) && !id.startsWith("claude-haiku-4");
  }

  /**
   * Models before Opus 4.5 and Sonnet 4.6 reject the effort parameter. Unknown ones are sent it.
   */
  static boolean takesEffort(String id) {
    return !undated(id).matches("claude-(3.*|haiku-4.*|sonnet-4(-[05])?|opus-4(-[01])?)");
  }

  private static String undated(String id) {
    int dash = id.lastIndexOf('-');
    return id.length() - dash == 9 && id.startsWith("-20", dash) ? id.substring(0, dash) : id;
  }
}
