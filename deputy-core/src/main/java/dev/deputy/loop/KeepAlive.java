package dev.deputy.loop;

import dev.deputy.model.Prices;
import dev.deputy.ports.Model;
import dev.deputy.provider.ProviderClient;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a waiting agent's history in the prompt cache, by reading it just before it would expire.
 * It stops once the reads have cost what writing it again would.
 */
final class KeepAlive {
  /** Below this, there is less than a cent to save. */
  private static final int LEAST_TOKENS = 4000;

  /** Sends the request again, for the shortest reply. False if that failed, or must not be done. */
  interface Touch {
    boolean send() throws InterruptedException;
  }

  private final Duration every;
  private final Touch touch;
  private long left;
  private long touchedAt;

  private KeepAlive(Duration every, long left, long touchedAt, Touch touch) {
    this.every = every;
    this.left = left;
    this.touchedAt = touchedAt;
    this.touch = touch;
  }

  /** Null if it cannot pay. */
  static @Nullable KeepAlive of(
      ProviderClient client, String model, long tokens, long sentAt, Touch touch) {
    Duration life = tokens < LEAST_TOKENS ? null : client.renewableCacheLife(model);
    Prices prices = life == null ? null : client.prices(model, tokens);
    return life == null || prices == null || prices.cacheRead() <= 0
        ? null
        : new KeepAlive(
            life.multipliedBy(9).dividedBy(10),
            (long)
                ((Math.max(prices.cacheWrite(), prices.input()) - prices.cacheRead())
                    / prices.cacheRead()),
            sentAt,
            touch);
  }

  /** Runs until the result is closed, which waits for it. */
  Model.Waiting start() {
    var done = new CountDownLatch(1);
    var finished = new CompletableFuture<Void>();
    var work =
        new FutureTask<>(
            () -> {
              // If the entry has expired meanwhile, a read would be a write.
              while (left > 0
                  && !done.await(
                      touchedAt + every.toNanos() - System.nanoTime(), TimeUnit.NANOSECONDS)
                  && System.nanoTime() - touchedAt < every.toNanos() * 10 / 9 + 1_000_000_000) {
                touchedAt = System.nanoTime();
                left = touch.send() ? left - 1 : 0;
              }
              return true;
            });
    Thread thread =
        Thread.startVirtualThread(
            () -> {
              work.run();
              finished.complete(null);
            });
    return () -> {
      done.countDown();
      thread.interrupt();
      finished.join();
    };
  }
}
