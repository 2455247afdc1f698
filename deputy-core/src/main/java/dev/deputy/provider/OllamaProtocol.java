package dev.deputy.provider;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.Effort;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import dev.deputy.project.Options;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Ollama's own API. Unlike its /v1, it lets a request set the window and forbid silent cuts. */
record OllamaProtocol(ProviderConfig config) implements Protocol {
  /** Marks members that go back on the assistant's message. */
  static final String API = "ollama";

  @Override
  public List<String> path(String model) {
    return List.of("api", "chat");
  }

  /** What Ollama's makers advise for agents. A model's maximum can outgrow the machine's memory. */
  @Override
  public int usualWindow() {
    return 64_000;
  }

  @Override
  public ReplyStream reader(String model, Consumer<String> onText) {
    return new OllamaStream(onText);
  }

  /**
   * The window is the first of the user's settings, the Modelfile's and the usual one, up to the
   * model's maximum.
   */
  @Override
  public ModelFacts assume(String model, Endpoint endpoint)
      throws ModelException, InterruptedException {
    JsonNode shown;
    try {
      shown = endpoint.post(List.of("api", "show"), Json.object("model", model));
    } catch (ModelException e) {
      if (e.status() != 404) {
        throw e;
      }
      if (DeputyException.describe(e).contains(model)) {
        throw new ModelException(
            ModelException.Kind.FATAL,
            "Ollama has no model " + model + ". Run: ollama pull " + model);
      }
      shown = Json.object(); // a proxy that passes on only /api/chat
    }
    JsonNode info = shown.path("model_info");
    int maximum =
        info.properties().stream()
            .filter(member -> member.getKey().matches("[^.]+\\.context_length"))
            .mapToInt(member -> member.getValue().asInt(0))
            .max()
            .orElse(0);
    Matcher modelfile =
        Pattern.compile("num_ctx\\s+(\\d{1,8})").matcher(Json.text(shown, "parameters"));
    int usual =
        modelfile.find()
            ? Integer.parseInt(modelfile.group(1))
            : shown.has("remote_host") && maximum > 0 ? maximum : usualWindow();
    int window =
        config.contextWindow() > 0
            ? config.contextWindow()
            : config.host().number("OLLAMA_CONTEXT_LENGTH", usual, 1);
    List<String> capabilities = Json.texts(shown.path("capabilities"));
    return new ModelFacts(
        model,
        maximum > 0 ? Math.min(window, maximum) : window,
        window,
        new TreeMap<>(),
        capabilities.contains("thinking")
            ? List.of(Effort.LOW, Effort.MEDIUM, Effort.HIGH)
            : List.of(),
        capabilities.contains("vision") || capabilities.isEmpty()
            ? Set.of(ModelFacts.Trait.PICTURES)
            : Set.of());
  }

  @Override
  public ObjectNode body(ModelRequest request, Options options) {
    ObjectNode body =
        Json.object(
            "model",
            request.model(),
            "stream",
            true,
            "truncate",
            false,
            "shift",
            false,
            "think",
            request.effort(),
            "options",
            Json.object("num_ctx", options.window()));
    request.tools().forEach(tool -> body.withArray("tools").add(ChatProtocol.declaration(tool)));
    ArrayNode messages = body.putArray("messages");
    if (!request.system().isBlank()) {
      messages.add(Json.object("role", "system", "content", request.system()));
    }
    Map<String, String> toolNames = new HashMap<>();
    for (Message message : request.messages()) {
      message.calls().forEach(call -> toolNames.put(call.id(), call.name()));
      for (Block.Result result : message.results()) {
        messages.add(
            Json.object(
                "role",
                "tool",
                "tool_call_id",
                result.callId(),
                "tool_name",
                toolNames.get(result.callId()),
                "content",
                ChatProtocol.output(result)));
      }
      List<String> pictures = message.pictures().stream().map(Block.Image::data).toList();
      if (message.role() == Message.Role.ASSISTANT) {
        messages.add(assistant(message));
      } else if (!message.text().isEmpty() || !pictures.isEmpty()) {
        messages.add(
            Json.object(
                "role",
                "user",
                "content",
                message.text(),
                "images",
                pictures.isEmpty() ? null : pictures));
      }
    }
    return body;
  }

  private static ObjectNode assistant(Message message) {
    ObjectNode json = Json.object("role", "assistant", "content", message.text());
    for (Block block : message.blocks()) {
      if (block instanceof Block.Call call) {
        json.withArray("tool_calls")
            .add(
                Json.object(
                    "id",
                    call.id(),
                    "function",
                    Json.object(
                        "name",
                        call.name(),
                        "arguments",
                        call.input().isObject() ? call.input() : Json.object())));
      } else if (block instanceof Block.Opaque(String api, ObjectNode members) && api.equals(API)) {
        json.setAll(members);
      }
    }
    return json;
  }
}
