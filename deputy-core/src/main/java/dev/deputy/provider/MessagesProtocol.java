package dev.deputy.provider;

import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.Message;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.ToolSpec;
import dev.deputy.project.Options;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Anthropic's Messages API, also as Bedrock and Vertex wrap it. */
record MessagesProtocol(Cloud cloud, Host host) implements Protocol {
  /** A cloud that takes the model in the path, and the API's version in the body. */
  enum Cloud {
    NONE,
    BEDROCK,
    VERTEX
  }

  /** Marks the blocks that only this API understands. */
  static final String API = "anthropic";

  private static final Pattern CALL_ID = Pattern.compile("[\\w-]+");

  @Override
  public List<String> path(String model) {
    return switch (cloud) {
      case NONE -> List.of("v1", "messages");
      case BEDROCK -> List.of("model", model, "invoke-with-response-stream");
      case VERTEX ->
          List.of(
              "publishers",
              "anthropic",
              "models",
              model.replaceFirst("-(\\d{8})$", "@$1") + ":streamRawPredict");
    };
  }

  @Override
  public Map<String, String> headers() {
    return Map.of("anthropic-version", "2023-06-01");
  }

  @Override
  public int usualWindow() {
    return 200_000;
  }

  @Override
  public ReplyStream reader(String model, Consumer<String> onText) {
    return new MessagesStream(onText);
  }

  @Override
  public ObjectNode body(ModelRequest request, Options options) {
    ObjectNode body =
        switch (cloud) {
          case NONE -> Json.object("model", request.model(), "stream", true);
          case BEDROCK -> Json.object("anthropic_version", "bedrock-2023-05-31");
          case VERTEX -> Json.object("anthropic_version", "vertex-2023-10-16", "stream", true);
        };
    body.put("max_tokens", options.longestReply());
    if (options.model().has(ModelFacts.Trait.ADAPTIVE)) {
      body.putObject("thinking").put("type", "adaptive");
    }
    if (request.effort() != null) {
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
    var ids = new CallIds(CALL_ID);
    for (Message message : request.messages()) {
      messages
          .addObject()
          .put("role", message.role() == Message.Role.USER ? "user" : "assistant")
          .set("content", content(message.blocks(), ids));
    }
    if (!host.isOn("DISABLE_PROMPT_CACHING")) {
      // Siblings share the system prompt and the context ahead of the first task. The previous
      // request's end is marked too, since a mark looks back only 20 blocks.
      mark(body.path("system"), 1);
      mark(messages.path(0).path("content"), 2);
      mark(messages.path(messages.size() - 3).path("content"), 1);
      mark(messages.path(messages.size() - 1).path("content"), 1);
    }
    return body;
  }

  static void mark(JsonNode blocks, int fromEnd) {
    if (blocks.path(blocks.size() - fromEnd) instanceof ObjectNode block) {
      block.putObject("cache_control").put("type", "ephemeral");
    }
  }

  /** A failed result may hold only text, so its pictures come after the results. */
  private static ArrayNode content(List<Block> blocks, CallIds ids) {
    ArrayNode content = Json.array();
    List<Block> displaced = new ArrayList<>();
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
                .put("id", ids.of(call))
                .put("name", call.name())
                .set("input", call.input().isObject() ? call.input() : Json.object());
        case Block.Result result -> {
          ObjectNode json =
              content.addObject().put("type", "tool_result").put("tool_use_id", ids.of(result));
          if (result.error()) {
            result.content().stream().filter(Block.Image.class::isInstance).forEach(displaced::add);
            String text = Block.textOf(result.content());
            json.put("is_error", true)
                .putArray("content")
                .add(words(text.isBlank() ? "It failed." : text));
          } else {
            json.set("content", content(result.content(), ids));
          }
        }
        case Block.Opaque opaque -> {
          if (opaque.api().equals(API)) {
            content.add(opaque.json());
          }
        }
      }
    }
    return displaced.isEmpty() ? content : content.addAll(content(displaced, ids));
  }

  static ObjectNode words(String text) {
    return Json.object().put("type", "text").put("text", text);
  }
}
