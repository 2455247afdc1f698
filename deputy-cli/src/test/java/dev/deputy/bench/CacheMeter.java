package dev.deputy.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A scripted model that prices each request's input by Anthropic's cache rules, at Sonnet's prices,
 * with four bytes to a token.
 */
final class CacheMeter implements Consumer<JsonNode> {
  /** An entry can be read only once the response that writes it begins, this much later. */
  static final Duration FIRST_BYTE = Duration.ofMillis(100);

  private static final int LOOK_BACK = 20;
  private static final int LEAST_TOKENS = 512;

  private final Map<String, Long> readableFrom = new HashMap<>();
  long read;
  long written;
  long plain;

  @Override
  public void accept(JsonNode body) {
    charge(body);
    java.util.concurrent.locks.LockSupport.parkNanos(FIRST_BYTE.toNanos());
  }

  private synchronized void charge(JsonNode body) {
    List<JsonNode> blocks =
        Stream.of(
                body.path("tools").valueStream(),
                body.path("system").valueStream(),
                body.path("messages")
                    .valueStream()
                    .flatMap(message -> message.path("content").valueStream()))
            .flatMap(each -> each)
            .toList();
    List<String> keys = new ArrayList<>();
    long[] sizes = new long[blocks.size()];
    List<Integer> marks = new ArrayList<>();
    for (int at = 0; at < blocks.size(); at++) {
      ObjectNode block = (ObjectNode) blocks.get(at).deepCopy();
      if (block.remove("cache_control") != null) {
        marks.add(at);
      }
      String text = Json.write(block);
      keys.add(Text.sha256((at == 0 ? Json.text(body, "model") : keys.getLast()) + text));
      sizes[at] = (at == 0 ? 0 : sizes[at - 1]) + text.getBytes(UTF_8).length / 4;
    }
    long now = System.nanoTime();
    long hit =
        marks.stream()
            .flatMapToInt(mark -> IntStream.rangeClosed(Math.max(0, mark - LOOK_BACK), mark))
            .filter(at -> readableFrom.getOrDefault(keys.get(at), Long.MAX_VALUE) <= now)
            .mapToLong(at -> sizes[at])
            .max()
            .orElse(0);
    marks.removeIf(mark -> sizes[mark] < LEAST_TOKENS);
    marks.forEach(
        mark -> readableFrom.putIfAbsent(keys.get(mark), now + FIRST_BYTE.toNanos() * 9 / 10));
    long stored = Math.max(hit, marks.isEmpty() ? 0 : sizes[marks.getLast()]);
    read += hit;
    written += stored - hit;
    plain += sizes[sizes.length - 1] - stored;
  }

  double cents() {
    return (read * 0.1 + written * 2.5 + plain * 2) / 1e4;
  }
}
