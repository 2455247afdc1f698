package dev.deputy.provider;

import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Prices;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** One attempt at a reply from one provider, and what it knows of its models. */
interface Backend {
  /**
   * Gives a priced reply. An empty text says that the response has begun.
   *
   * @param onWaste hears what an attempt cost that gave no reply
   */
  Reply complete(ModelRequest request, Consumer<String> onText, Consumer<Usage> onWaste)
      throws ModelException, InterruptedException;

  int contextWindow(String model);

  @Nullable Prices prices(String model, long promptTokens);

  default boolean seesPictures(String model) {
    return true;
  }

  /** How long a prefix stays in its prompt cache; null if it has none that saves money. */
  default @Nullable Duration cacheLife(String model) {
    return null;
  }

  /** Whether a request for the shortest reply renews that. */
  default boolean renewsCache(String model) {
    return false;
  }

  /** Makes such a request. */
  default Reply touch(ModelRequest request, Consumer<Usage> onWaste)
      throws ModelException, InterruptedException {
    return complete(request, unused -> {}, onWaste);
  }

  default void close() {}

  /**
   * Adds the price. A server that counts nothing must not make a budget endless, so its tokens are
   * estimated.
   */
  default Usage priced(ModelRequest request, Usage reported, IntSupplier estimatedOutput) {
    Usage usage =
        reported.total() > 0
            ? reported
            : Usage.of(request.tokens(), estimatedOutput.getAsInt(), 0, 0);
    Prices prices = prices(request.model(), usage.prompt());
    return new Usage(
        usage.input(),
        usage.output(),
        usage.cacheRead(),
        usage.cacheWrite(),
        usage.usd() + (prices == null ? 0 : prices.of(usage)),
        prices == null,
        prices == null
            ? null
            : (usage.cacheRead() * (prices.input() - prices.cacheRead())
                    - usage.cacheWrite() * (prices.cacheWrite() - prices.input()))
                / 1e6);
  }
}
