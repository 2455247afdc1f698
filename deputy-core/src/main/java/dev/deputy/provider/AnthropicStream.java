package dev.deputy.provider;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.ModelException;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Assembles one reply from the Messages API's events. */
final class AnthropicStream {
  /** A content block as it started, and the deltas since, by the member that they extend. */
  private record Part(ObjectNode start, Map<String, StringBuilder> deltas) {
    String joined(String member) {
      return Json.text(start, member) + deltas.getOrDefault(member, new StringBuilder());
    }
  }

  private static final double USD_PER_SEARCH = 0.01;

  private final Consumer<String> onText;
  private final SortedMap<Integer, Part> parts = new TreeMap<>();
  private final ObjectNode usage = Json.object();
  private String stopReason = "";
  private @Nullable String error;
  private boolean complete;

  AnthropicStream(Consumer<String> onText) {
    this.onText = onText;
  }

  void accept(String data) {
    JsonNode event = data.equals("[DONE]") ? Json.object() : Json.parse(data);
    switch (Json.text(event, "type")) {
      case "message_start" -> count(event.path("message").path("usage"));
      case "content_block_start" ->
          parts.put(
              event.path("index").asInt(0),
              new Part((ObjectNode) event.path("content_block"), new HashMap<>()));
      case "content_block_delta" ->
          extend(
              requireNonNull(
                  parts.get(event.path("index").asInt(0)), "a delta came before its block"),
              event.path("delta"));
      case "message_delta" -> {
        stopReason = Json.text(event.path("delta"), "stop_reason");
        count(event.path("usage"));
      }
      case "message_stop" -> complete = true;
      case "error" -> error = Endpoint.describe(event.path("error"));
      default -> {} // ping, content_block_stop and event types of the future
    }
  }

  private void extend(Part part, JsonNode delta) {
    for (var member : delta.properties()) {
      if (member.getValue().isString() && !member.getKey().equals("type")) {
        part.deltas
            .computeIfAbsent(member.getKey(), _ -> new StringBuilder())
            .append(member.getValue().stringValue());
      }
    }
    if (delta.path("text").isString()) {
      onText.accept(Json.text(delta, "text"));
    }
  }

  /** Counts are cumulative, so a later one replaces an earlier one. */
  private void count(JsonNode counts) {
    for (var count : counts.properties()) {
      if (count.getValue().isNumber() || count.getValue().isObject()) {
        usage.set(count.getKey(), count.getValue());
      }
    }
  }

  Reply reply() throws ModelException {
    if (error != null) {
      throw ModelException.of(0, error, null);
    }
    if (!complete) {
      throw new ModelException(ModelException.Kind.TRANSIENT, "the reply ended early");
    }
    Reply.Stop stop =
        switch (stopReason) {
          case "max_tokens", "model_context_window_exceeded", "pause_turn" -> Reply.Stop.CUT;
          case "refusal" -> Reply.Stop.REFUSED;
          default -> Reply.Stop.END;
        };
    List<Block> blocks = new ArrayList<>();
    for (Part part : parts.values()) {
      String input = part.joined("partial_json");
      JsonNode parsed = input.isBlank() ? part.start.path("input") : Json.parseOrMissing(input);
      switch (Json.text(part.start, "type")) {
        case "text" -> blocks.add(new Block.Words(part.joined("text")));
        case "tool_use" ->
            blocks.add(
                new Block.Call(
                    Json.text(part.start, "id"),
                    Json.text(part.start, "name"),
                    parsed.isObject() ? parsed : StringNode.valueOf(input)));
        default -> {
          part.deltas.keySet().stream()
              .sorted()
              .forEach(member -> part.start.put(member, part.joined(member)));
          if (part.start.remove("partial_json") != null && parsed.isObject()) {
            part.start.set("input", parsed);
          }
          blocks.add(new Block.Opaque(AnthropicProvider.API, part.start));
        }
      }
    }
    return new Reply(
        blocks,
        stop,
        new Usage(
            tokens("input_tokens"),
            tokens("output_tokens"),
            tokens("cache_read_input_tokens"),
            tokens("cache_creation_input_tokens"),
            usage.path("server_tool_use").path("web_search_requests").asLong(0) * USD_PER_SEARCH,
            false));
  }

  private long tokens(String kind) {
    return usage.path(kind).asLong(0);
  }
}
