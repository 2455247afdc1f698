package dev.deputy.mcp;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Json;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Matches a server's answers to the open requests. When the server is gone, they all fail at once.
 */
final class Inbox {
  static final long MAX_MESSAGE_BYTES = 64 << 20;

  private final Map<String, CompletableFuture<JsonNode>> open = new ConcurrentHashMap<>();
  private volatile Consumer<JsonNode> unasked = unused -> {};
  private volatile @Nullable String ending;

  /** Sets who gets the server's own requests and notifications. */
  void onUnasked(Consumer<JsonNode> handler) {
    unasked = handler;
  }

  /** Gives the whole response. Completing it in any way stops the wait. */
  CompletableFuture<JsonNode> expect(JsonNode request) {
    String id = Json.text(request, "id");
    var response = new CompletableFuture<JsonNode>();
    open.put(id, response);
    var unused = response.whenComplete((answer, fault) -> open.remove(id));
    if (ending != null) {
      response.completeExceptionally(new IOException(ending));
    }
    return response;
  }

  boolean awaits(JsonNode request) {
    return request.has("method") && open.containsKey(Json.text(request, "id"));
  }

  /** Many servers print banners, so what is not a message is passed over. */
  void receive(String text) {
    JsonNode json = Json.parseOrMissing(text);
    for (JsonNode message : json.isArray() ? json : List.of(json)) {
      if (message.has("method")) {
        unasked.accept(message);
      } else if (message.has("result") || message.has("error")) {
        Optional.ofNullable(open.get(Json.text(message, "id")))
            .ifPresent(response -> response.complete(message));
      }
    }
  }

  void end(String cause) {
    ending = requireNonNullElse(ending, cause);
    open.values().forEach(response -> response.completeExceptionally(new IOException(ending)));
  }

  @Nullable String ending() {
    return ending;
  }
}
