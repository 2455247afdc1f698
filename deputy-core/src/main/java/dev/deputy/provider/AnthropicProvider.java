package dev.deputy.provider;

import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelProvider;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Prices;
import dev.deputy.model.Reply;
import dev.deputy.model.ToolSpec;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Anthropic's Messages API. */
final class AnthropicProvider implements ModelProvider {
  static final String API = "anthropic";

  private final Endpoint endpoint;
  private final Host host;

  AnthropicProvider(Endpoint endpoint, Host host) {
    this.endpoint = endpoint;
    this.host = host;
  }

  @Override
  public Reply complete(ModelRequest request, Consumer<String> onText)
      throws ModelException, InterruptedException {
    return send(body(request), onText);
  }

  private Reply send(ObjectNode body, Consumer<String> onText)
      throws ModelException, InterruptedException {
    var stream = new AnthropicStream(onText);
    endpoint.stream(body, stream::accept);
    return stream.reply();
  }

  @Override
  public int contextWindow(String model) {
    return endpoint.windowOr(ClaudeModels.isCurrent(model) ? 1_000_000 : 200_000);
  }

  @Override
  public @Nullable Prices prices(String model, long promptTokens) {
    return ClaudeModels.prices(model, promptTokens);
  }

  @Override
  public void close() {
    endpoint.close();
  }

  private ObjectNode body(ModelRequest request) {
    boolean current = ClaudeModels.isCurrent(request.model());
    ObjectNode body =
        Json.object(
            "model",
            request.model(),
            "max_tokens",
            host.number("CLAUDE_CODE_MAX_OUTPUT_TOKENS", current ? 64_000 : 32_000, 1),
            "stream",
            true);
    if (current) {
      body.putObject("thinking").put("type", "adaptive");
    }
    if (request.effort() != null && ClaudeModels.takesEffort(request.model())) {
      body.set("output_config", Json.object("effort", request.effort()));
    }
    for (ToolSpec tool : request.tools()) {
      body.withArray("tools")
          .add(
              tool.runsAtProvider()
                  ? tool.schema()
                  : Json.object(
                      "name",
                      tool.name(),
                      "description",
                      tool.description(),
                      "input_schema",
                      tool.schema()));
    }
    if (!request.system().isBlank()) {
      body.putArray("system").add(words(request.system()));
    }
    ArrayNode messages = body.putArray("messages");
    for (Message message : request.messages()) {
      messages
          .addObject()
          .put("role", message.role() == Message.Role.USER ? "user" : "assistant")
          .set("content", blocks(message.blocks()));
    }
    if (!host.isOn("DISABLE_PROMPT_CACHING")) {
      // Four marks: the system prompt and the context ahead of the first task, which siblings
      // share;
      // the end; and the previous request's end, since a mark looks back only 20 blocks.
      mark(body.path("system"), 1);
      mark(messages.path(0).path("content"), 2);
      mark(messages.path(messages.size() - 3).path("content"), 1);
      mark(messages.path(messages.size() - 1).path("content"), 1);
    }
    return body;
  }

  private static void mark(JsonNode blocks, int fromEnd) {
    if (blocks.path(blocks.size() - fromEnd) instanceof ObjectNode block) {
      block.putObject("cache_control").put("type", "ephemeral");
    }
  }

  private static ArrayNode blocks(List<Block> blocks) {
    ArrayNode content = Json.array();
    for (Block block : blocks) {
      switch (block) {
        case Block.Words(String text) -> {
          if (!text.isBlank()) {
            content.add(words(text));
          }
        }
        case Block.Image image ->
            content.add(
                Json.object(
                    "type",
                    "image",
                    "source",
                    Json.object(
                        "type", "base64", "media_type", image.mediaType(), "data", image.data())));
        case Block.Call call ->
            content
                .addObject()
                .put("type", "tool_use")
                .put("id", call.id())
                .put("name", call.name())
                .set("input", call.input().isObject() ? call.input() : Json.object());
        case Block.Result result -> {
          ObjectNode json =
              content
                  .addObject()
                  .put("type", "tool_result")
                  .put("tool_use_id", result.callId())
                  .set("content", blocks(result.content()));
          if (result.error()) {
            json.put("is_error", true);
          }
        }
        case Block.Opaque opaque -> {
          if (opaque.api().equals(API)) {
            content.add(opaque.json());
          }
        }
      }
    }
    return content;
  }

  private static ObjectNode words(String text) {
    return Json.object().put("type", "text").put("text", text);
  }
}
