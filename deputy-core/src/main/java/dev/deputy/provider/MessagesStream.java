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

/** Assembles one reply from the Messages API's events. */
final class MessagesStream extends ReplyStream {
  /** A content block as it started, and the deltas since, by the member that they extend. */
  private record Part(ObjectNode start, Map<String, StringBuilder> deltas) {
    String joined(String member) {
      return Json.text(start, member) + deltas.getOrDefault(member, new StringBuilder());
    }
  }

  private static final double USD_PER_SEARCH = 0.01;

  private final SortedMap<Integer, Part> parts = new TreeMap<>();
  private final ObjectNode usage = Json.object();
  private String stopReason = "";
  private boolean thinking;

  MessagesStream(Consumer<String> onText) {
    super(onText);
  }

  @Override
  protected void read(JsonNode event) {
    switch (Json.text(event, "type")) {
      case "message_start" -> count(event.path("message").path("usage"));
      case "content_block_start" -> {
        var start = (ObjectNode) event.path("content_block");
        parts.put(event.path("index").asInt(0), new Part(start, new HashMap<>()));
        thinking = Json.text(start, "type").equals("thinking");
        advance();
      }
      case "content_block_delta" ->
          extend(
              requireNonNull(
                  parts.get(event.path("index").asInt(0)), "a delta came before its block"),
              event.path("delta"));
      case "message_delta" -> {
        stopReason =
            event.at("/delta/stop_reason").isString()
                ? Json.text(event.path("delta"), "stop_reason")
                : stopReason;
        count(event.path("usage"));
      }
      case "message_stop" -> end();
      default -> {} // ping, content_block_stop and event types of the future
    }
  }

  private void extend(Part part, JsonNode delta) {
    for (var member : delta.properties()) {
      if (member.getValue().isString() && !member.getKey().equals("type")) {
        String piece = member.getValue().stringValue();
        part.deltas
            .computeIfAbsent(member.getKey(), unused -> new StringBuilder())
            .append(member.getKey().equals("text") ? shown(piece) : grown(piece));
      }
    }
  }

  /** Counts are cumulative, so a later one replaces an earlier one. Gateways send 0 for none. */
  private void count(JsonNode counts) {
    for (var count : counts.properties()) {
      if (count.getValue().isObject() || count.getValue().asDouble(0) > 0) {
        usage.set(count.getKey(), count.getValue());
      }
    }
  }

  @Override
  boolean isThinking() {
    return thinking;
  }

  @Override
  protected Reply.Stop stop() throws ModelException {
    if (!hasEnded()) {
      throw endedEarly();
    }
    return stopFor(stopReason);
  }

  @Override
  protected List<Block> blocks() {
    List<Block> blocks = new ArrayList<>();
    for (Part part : parts.values()) {
      String arguments = part.joined("partial_json");
      JsonNode input =
          arguments.isBlank() && part.start.has("input")
              ? part.start.path("input")
              : input(arguments);
      switch (Json.text(part.start, "type")) {
        case "text" -> blocks.add(new Block.Words(part.joined("text")));
        case "tool_use" ->
            blocks.add(
                new Block.Call(Json.text(part.start, "id"), Json.text(part.start, "name"), input));
        default -> {
          part.deltas.keySet().stream()
              .sorted()
              .forEach(member -> part.start.put(member, part.joined(member)));
          if (part.start.remove("partial_json") != null && input.isObject()) {
            part.start.set("input", input);
          }
          blocks.add(new Block.Opaque(MessagesProtocol.API, part.start));
        }
      }
    }
    return blocks;
  }

  @Override
  Usage usage() {
    return new Usage(
        usage.path("input_tokens").asLong(0),
        usage.path("output_tokens").asLong(0),
        usage.path("cache_read_input_tokens").asLong(0),
        usage.path("cache_creation_input_tokens").asLong(0),
        usage.path("server_tool_use").path("web_search_requests").asLong(0) * USD_PER_SEARCH,
        false);
  }

  @Override
  @Nullable Double billed() {
    return ChatStream.routersBill(usage);
  }
}
