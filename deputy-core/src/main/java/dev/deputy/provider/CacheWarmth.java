package dev.deputy.provider;

import dev.deputy.model.Block;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.ToolSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Lets one request write a shared prefix to the prompt cache before its siblings go. An entry
 * exists only once the first response begins.
 */
final class CacheWarmth {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(4);

  /** Services cache nothing shorter. */
  private static final int LEAST_TOKENS = 512;

  private record Prefix(String model, String system, List<ToolSpec> tools, List<Block> context) {}

  private record Entry(CountDownLatch begun, long since) {}

  private final Map<Prefix, Entry> entries = new ConcurrentHashMap<>();

  /**
   * Waits if a sibling has only just gone first. Gives what to run once this request's response
   * begins, or it has failed.
   */
  Runnable await(ModelRequest request, Duration life) throws InterruptedException {
    List<Block> first = request.messages().getFirst().blocks();
    if (request.messages().size() > 1 || request.tools().isEmpty()) {
      return () -> {};
    }
    var prefix =
        new Prefix(
            request.model(), request.system(), request.tools(), first.subList(0, first.size() - 1));
    var own = new Entry(new CountDownLatch(1), System.nanoTime());
    entries.values().removeIf(entry -> own.since - entry.since > life.toNanos());
    Entry leader = entries.putIfAbsent(prefix, own);
    if (leader != null && leader.begun.getCount() > 0 && request.tokens() >= LEAST_TOKENS) {
      var unused =
          leader.begun.await(
              LONGEST_WAIT.toNanos() - (own.since - leader.since), TimeUnit.NANOSECONDS);
    }
    return own.begun::countDown;
  }
}
