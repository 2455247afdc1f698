package dev.deputy.provider;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.ModelException;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Assembles one reply from the Responses API's events. */
final class ResponsesStream extends ReplyStream {
  private final String model;
  private final List<JsonNode> items = new ArrayList<>();
  private JsonNode response = Json.object();
  private String ending = "";
  private boolean thinking;

  ResponsesStream(String model, Consumer<String> onText) {
    super(onText);
    this.model = model;
  }

  @Override
  protected void read(JsonNode event) {
    String type = Json.text(event, "type");
    switch (type) {
      case "response.output_text.delta", "response.refusal.delta" ->
          shown(Json.text(event, "delta"));
      case "response.output_item.added" -> {
        thinking = Json.text(event.path("item"), "type").equals("reasoning");
        advance();
      }
      case "response.output_item.done" -> {
        items.add(event.path("item"));
        advance();
      }
      case "response.completed", "response.incomplete", "response.failed" -> {
        response = event.path("response");
        ending = type;
        end();
      }
      default -> grown(Json.text(event, "delta"));
    }
  }

  @Override
  boolean isThinking() {
    return thinking;
  }

  @Override
  protected Reply.Stop stop() throws ModelException {
    if (ending.isEmpty()) {
      throw endedEarly();
    }
    if (ending.equals("response.failed")) {
      throw ServiceError.inStream(response.path("error"));
    }
    if (ending.equals("response.incomplete")
        || !response.path("status").asString("completed").equals("completed")) {
      return response.at("/incomplete_details/reason").asString("").equals("content_filter")
          ? Reply.Stop.REFUSED
          : Reply.Stop.CUT;
    }
    return output().stream()
            .anyMatch(
                item -> item.path("content").valueStream().anyMatch(part -> part.has("refusal")))
        ? Reply.Stop.REFUSED
        : Reply.Stop.END;
  }

  /** An item that a limit cut off may be only in the last event. */
  private List<JsonNode> output() {
    return Stream.concat(items.stream(), response.path("output").valueStream().skip(items.size()))
        .toList();
  }

  @Override
  protected List<Block> blocks() {
    // With nothing stored, the service cannot look up reasoning that came without its content.
    boolean returnable =
        output().stream()
            .filter(item -> Json.text(item, "type").equals("reasoning"))
            .allMatch(
                item -> item.hasNonNull("encrypted_content") || !item.path("content").isEmpty());
    List<Block> blocks = new ArrayList<>();
    for (JsonNode item : output()) {
      Block block = neutral(item);
      if (block == null) {
        if (returnable) {
          blocks.add(kept("item", item));
        }
      } else if (!(block instanceof Block.Words(String text) && text.isBlank())) {
        blocks.add(
            kept(
                "members",
                Json.object(
                    "id",
                    returnable ? Json.text(item.path("id")) : null,
                    "phase",
                    Json.text(item.path("phase")))));
        blocks.add(block);
      }
    }
    // Reasoning is refused without the item that it led to.
    while (!blocks.isEmpty() && blocks.getLast() instanceof Block.Opaque) {
      blocks.removeLast();
    }
    return blocks;
  }

  private Block kept(String name, JsonNode json) {
    return new Block.Opaque(ResponsesProtocol.API, Json.object("model", model, name, json));
  }

  private static @Nullable Block neutral(JsonNode item) {
    return switch (Json.text(item, "type")) {
      case "message" ->
          new Block.Words(
              item.path("content")
                  .valueStream()
                  .map(part -> Json.text(part, "text") + Json.text(part, "refusal"))
                  .collect(joining()));
      case "function_call" ->
          new Block.Call(
              Json.text(item, "call_id"),
              Json.text(item, "name"),
              input(Json.text(item, "arguments")));
      default -> null;
    };
  }

  @Override
  Usage usage() {
    JsonNode usage = response.path("usage");
    return usageOf(
        usage.path("input_tokens").asLong(0),
        usage.path("output_tokens").asLong(0),
        usage.path("total_tokens").asLong(0),
        usage.at("/input_tokens_details/cached_tokens").asLong(0),
        usage.at("/input_tokens_details/cache_write_tokens").asLong(0));
  }
}
