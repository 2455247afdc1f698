package dev.deputy.provider;

import dev.deputy.base.Text;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Prices;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** All agents' traffic to one provider: its concurrency limit, retries and shared slow-down. */
public final class ProviderClient {
  /** The one who waits for a reply. */
  public interface Caller {
    /** Is asked after every wait. False calls the request off, as an interrupt would. */
    boolean stillWants();

    void streamed(String text);

    /** An attempt broke off, and cost this much. */
    void wasted(Usage usage);

    /** Comes before the wait. */
    void retrying(int attempt, int limit, Duration delay, ModelException cause);
  }

  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

  private final Backend backend;
  private final int maxRetries;
  private final Semaphore slots;
  private final CacheWarmth warmth = new CacheWarmth();
  private final AtomicLong quietUntil = new AtomicLong(System.nanoTime());

  ProviderClient(Backend backend, ProviderConfig config) {
    this.backend = backend;
    this.maxRetries = config.host().number("CLAUDE_CODE_MAX_RETRIES", 10, 0);
    this.slots =
        new Semaphore(Math.max(1, config.get("maxConcurrent").asInt(Integer.MAX_VALUE)), true);
  }

  public int contextWindow(String model) {
    return backend.contextWindow(model);
  }

  public boolean seesPictures(String model) {
    return backend.seesPictures(model);
  }

  public @Nullable Prices prices(String model, long promptTokens) {
    return backend.prices(model, promptTokens);
  }

  /** How long the prompt cache keeps a prefix, if {@link #touch} renews that; else null. */
  public @Nullable Duration renewableCacheLife(String model) {
    return backend.renewsCache(model) ? backend.cacheLife(model) : null;
  }

  /** One attempt, since a late one would be of no use. */
  public Reply touch(ModelRequest request, Caller caller)
      throws ModelException, InterruptedException {
    if (quietUntil.get() - System.nanoTime() > 0) {
      throw new ModelException(
          ModelException.Kind.RATE_LIMITED, "the service has asked for a pause");
    }
    return backend.touch(request, caller::wasted);
  }

  public boolean hasPrices(String model) {
    return backend.prices(model, 0) != null;
  }

  /** Gets a priced reply, retrying faults that may pass. A stalled stream is tried once more. */
  public Reply complete(ModelRequest request, Caller caller)
      throws ModelException, InterruptedException {
    int stalls = 0;
    for (int attempt = 1; ; attempt++) {
      try {
        return attempt(request, caller);
      } catch (ModelException e) {
        Duration delay = delay(attempt, e.retryAfter());
        boolean mayPass =
            switch (e.kind()) {
              case TRANSIENT, RATE_LIMITED -> true;
              case STALLED -> ++stalls == 1;
              case TOO_LONG, STALE_THINKING, FATAL -> false;
            };
        if (!mayPass || attempt > maxRetries) {
          throw e;
        }
        if (delay.compareTo(LONGEST_WAIT) > 0) {
          throw new ModelException(
              e.kind(),
              e.getMessage()
                  + ". It asks for a wait of "
                  + Text.count(delay.toMinutes(), "minute")
                  + "; go on then with --continue.",
              e.status(),
              e.retryAfter());
        }
        if (e.kind() == ModelException.Kind.RATE_LIMITED) {
          quietUntil.accumulateAndGet(System.nanoTime() + delay.toNanos(), Math::max);
        }
        caller.retrying(attempt, maxRetries, delay, e);
        Thread.sleep(delay);
      }
    }
  }

  private Reply attempt(ModelRequest request, Caller caller)
      throws ModelException, InterruptedException {
    Duration life = backend.cacheLife(request.model());
    Runnable begun = life == null ? () -> {} : warmth.await(request, life);
    try {
      return send(request, caller, begun);
    } finally {
      begun.run();
    }
  }

  private Reply send(ModelRequest request, Caller caller, Runnable begun)
      throws ModelException, InterruptedException {
    slots.acquire();
    try {
      while (quietUntil.get() - System.nanoTime() > 0) {
        Thread.sleep(
            Duration.ofNanos(quietUntil.get() - System.nanoTime())
                .plusMillis(ThreadLocalRandom.current().nextInt(250)));
      }
      if (!caller.stillWants()) {
        throw new InterruptedException();
      }
      return backend.complete(
          request,
          text -> {
            begun.run();
            if (!text.isEmpty()) {
              caller.streamed(text);
            }
          },
          caller::wasted);
    } finally {
      slots.release();
    }
  }

  private static Duration delay(int attempt, @Nullable Duration asked) {
    long backoff = 250L << Math.min(attempt - 1, 7);
    long jitter = ThreadLocalRandom.current().nextLong(backoff / 2);
    return asked == null ? Duration.ofMillis(backoff + jitter) : asked.plusMillis(jitter);
  }

  void close() {
    backend.close();
  }
}
