package dev.deputy.provider;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelProvider;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Prices;
import dev.deputy.model.Reply;
import dev.deputy.model.ToolSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** OpenAI's Chat Completions API, and the many servers that imitate it. */
final class OpenAiProvider implements ModelProvider {
  static final String API = "openai";

  /** Ollama cuts a long prompt without an error, and this is its smallest default window. */
  private static final int OLLAMA_WINDOW = 4096;

  private final Endpoint endpoint;
  private final boolean ollama;
  private final Set<String> withoutEffort = ConcurrentHashMap.newKeySet();
  private final Map<String, Integer> windows = new ConcurrentHashMap<>();

  OpenAiProvider(Endpoint endpoint, boolean ollama) {
    this.endpoint = endpoint;
    this.ollama = ollama;
  }

  @Override
  public Reply complete(ModelRequest request, Consumer<String> onText)
      throws ModelException, InterruptedException {
    var stream = new OpenAiStream(onText);
    ObjectNode body = body(request);
    if (withoutEffort.contains(request.model())) {
      body.remove("reasoning_effort");
    }
    try {
      endpoint.stream(body, stream::accept);
    } catch (ModelException e) {
      // Effort is inherited, and no server says in advance which models reject it.
      if (e.status() != 400
          || !body.has("reasoning_effort")
          || !DeputyException.describe(e).matches("(?is).*(reasoning|think).*")) {
        throw e;
      }
      withoutEffort.add(request.model());
      return complete(request, onText);
    }
    if (ollama && !windows.containsKey(request.model())) {
      learnWindow(request.model());
    }
    return stream.reply();
  }

  /** Ollama knows a model's window only once the first request has loaded it. */
  private void learnWindow(String model) {
    int window = OLLAMA_WINDOW;
    for (JsonNode loaded : endpoint.get("/api/ps").path("models")) {
      if (Set.of(model, model + ":latest").contains(Json.text(loaded, "name"))) {
        window = loaded.path("context_length").asInt(window);
      }
    }
    windows.put(model, window);
  }

  @Override
  public int contextWindow(String model) {
    return windows.getOrDefault(model, endpoint.windowOr(ModelProvider.super.contextWindow(model)));
  }

  @Override
  public @Nullable Prices prices(String model, long promptTokens) {
    return ollama && !model.endsWith("cloud") ? Prices.FREE : null;
  }

  @Override
  public void close() {
    endpoint.close();
  }

  /** No output limit is sent: servers disagree on its name, and each has a default. */
  private static ObjectNode body(ModelRequest request) {
    ObjectNode body =
        Json.object(
            "model",
            request.model(),
            "stream",
            true,
            "stream_options",
            Json.object("include_usage", true),
            "reasoning_effort",
            request.effort());
    for (ToolSpec tool : request.tools()) {
      body.withArray("tools")
          .add(
              Json.object(
                  "type",
                  "function",
                  "function",
                  Json.object(
                      "name",
                      tool.name(),
                      "description",
                      tool.description(),
                      "parameters",
                      tool.schema())));
    }
    ArrayNode messages = body.putArray("messages");
    if (!request.system().isBlank()) {
      messages.add(Json.object("role", "system", "content", request.system()));
    }
    for (Message message : request.messages()) {
      if (message.role() == Message.Role.USER) {
        addUser(message, messages);
      } else {
        messages.add(assistant(message));
      }
    }
    return body;
  }

  private static ObjectNode assistant(Message message) {
    ObjectNode json = Json.object("role", "assistant", "content", message.text());
    for (Block block : message.blocks()) {
      if (block instanceof Block.Call call) {
        String arguments = call.input().isObject() ? Json.write(call.input()) : "{}";
        json.withArray("tool_calls")
            .add(
                Json.object(
                    "id",
                    call.id(),
                    "type",
                    "function",
                    "function",
                    Json.object("name", call.name(), "arguments", arguments)));
      } else if (block instanceof Block.Opaque(String api, ObjectNode members) && api.equals(API)) {
        json.setAll(members);
      }
    }
    return json;
  }

  /** Tool messages hold only text and have no error flag, so pictures follow in a user message. */
  private static void addUser(Message message, ArrayNode messages) {
    List<Block> all = new ArrayList<>();
    for (Block block : message.blocks()) {
      if (block instanceof Block.Result result) {
        messages.add(
            Json.object(
                "role",
                "tool",
                "tool_call_id",
                result.callId(),
                "content",
                (result.error() ? "Error: " : "") + Block.textOf(result.content())));
        all.addAll(result.content());
      } else {
        all.add(block);
      }
    }
    ArrayNode parts = Json.array();
    for (Block block : all) {
      if (block instanceof Block.Image image) {
        parts.add(
            Json.object(
                "type",
                "image_url",
                "image_url",
                Json.object("url", "data:" + image.mediaType() + ";base64," + image.data())));
      }
    }
    String text = message.text();
    if (!parts.isEmpty()) {
      messages.add(
          Json.object(
              "role",
              "user",
              "content",
              text.isEmpty() ? parts : parts.add(Json.object("type", "text", "text", text))));
    } else if (!text.isEmpty()) {
      messages.add(Json.object("role", "user", "content", text));
    }
  }
}
