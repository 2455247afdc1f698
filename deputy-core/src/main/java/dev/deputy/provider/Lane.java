package dev.deputy.provider;

import dev.deputy.base.Host;
import dev.deputy.model.Block;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelProvider;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Prices;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * All agents' traffic to one provider: its concurrency limit, retries, shared slow-down and prices.
 */
public final class Lane {
  /** Hears of each retry before its wait. */
  public interface RetryListener {
    void retrying(int attempt, int limit, Duration delay, ModelException cause);
  }

  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

  private final ModelProvider provider;
  private final JsonNode config;
  private final Host host;
  private final Semaphore slots;
  private final AtomicLong quietUntil = new AtomicLong(System.nanoTime());

  Lane(ModelProvider provider, JsonNode config, Host host) {
    this.provider = provider;
    this.config = config;
    this.host = host;
    this.slots =
        new Semaphore(Math.max(1, config.path("maxConcurrent").asInt(Integer.MAX_VALUE)), true);
  }

  public ModelProvider provider() {
    return provider;
  }

  public int contextWindow(String model) {
    return host.number(
        "CLAUDE_CODE_MAX_CONTEXT_TOKENS",
        config.path("contextWindow").asInt(provider.contextWindow(model)),
        1);
  }

  /** The setting holds one set of prices, or one for each model. */
  public @Nullable Prices prices(String model, long promptTokens) {
    JsonNode set =
        config.path("prices").has(model)
            ? config.path("prices").path(model)
            : config.path("prices");
    if (!set.path("input").isNumber() || !set.path("output").isNumber()) {
      return provider.prices(model, promptTokens);
    }
    double input = set.path("input").asDouble();
    return new Prices(
        input,
        set.path("output").asDouble(),
        set.path("cacheRead").asDouble(input),
        set.path("cacheWrite").asDouble(input));
  }

  /**
   * Gets a priced reply, retrying faults that may pass.
   *
   * @param stillWanted is asked after every wait; false calls the request off as an interrupt would
   */
  public Reply complete(
      ModelRequest request,
      BooleanSupplier stillWanted,
      Consumer<String> onText,
      RetryListener listener)
      throws ModelException, InterruptedException {
    int limit = host.number("CLAUDE_CODE_MAX_RETRIES", 10, 0);
    for (int attempt = 1; ; attempt++) {
      try {
        return priced(request, attempt(request, stillWanted, onText));
      } catch (ModelException e) {
        Duration delay = delay(attempt, e.retryAfter());
        boolean mayPass =
            e.kind() == ModelException.Kind.TRANSIENT
                || e.kind() == ModelException.Kind.RATE_LIMITED;
        if (!mayPass || attempt > limit || delay.compareTo(LONGEST_WAIT) > 0) {
          throw e;
        }
        if (e.kind() == ModelException.Kind.RATE_LIMITED) {
          quietUntil.accumulateAndGet(System.nanoTime() + delay.toNanos(), Math::max);
        }
        listener.retrying(attempt, limit, delay, e);
        Thread.sleep(delay);
      }
    }
  }

  private Reply attempt(ModelRequest request, BooleanSupplier stillWanted, Consumer<String> onText)
      throws ModelException, InterruptedException {
    slots.acquire();
    try {
      while (quietUntil.get() - System.nanoTime() > 0) {
        Thread.sleep(
            Duration.ofNanos(quietUntil.get() - System.nanoTime())
                .plusMillis(ThreadLocalRandom.current().nextInt(250)));
      }
      if (!stillWanted.getAsBoolean()) {
        throw new InterruptedException();
      }
      return provider.complete(request, onText);
    } finally {
      slots.release();
    }
  }

  private static Duration delay(int attempt, @Nullable Duration asked) {
    long backoff = 250L << Math.min(attempt - 1, 7);
    long jitter = ThreadLocalRandom.current().nextLong(backoff / 2);
    return asked == null ? Duration.ofMillis(backoff + jitter) : asked.plusMillis(jitter);
  }

  /** A server that reports no usage must not make a budget endless, so its tokens are estimated. */
  private Reply priced(ModelRequest request, Reply reply) {
    Usage usage =
        reply.usage().total() > 0
            ? reply.usage()
            : Usage.of(request.tokens(), Block.tokens(reply.blocks()), 0, 0);
    Prices prices = prices(request.model(), usage.prompt());
    return new Reply(
        reply.blocks(),
        reply.stop(),
        new Usage(
            usage.input(),
            usage.output(),
            usage.cacheRead(),
            usage.cacheWrite(),
            usage.usd() + (prices == null ? 0 : prices.of(usage)),
            prices == null));
  }
}
