package dev.deputy.provider;

import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.Message;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.ToolSpec;
import dev.deputy.project.Options;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** OpenAI's Chat Completions API, which most other services imitate. */
final class ChatProtocol implements Protocol {
  /** Marks members that go back on the assistant's message. */
  static final String API = "openai";

  /** Marks members that go back on the call that follows. */
  static final String NEXT_CALL = "openai-call";

  /** Marks parts that go back in the message's content, ahead of its words. */
  static final String CONTENT_PART = "openai-part";

  /** Marks text that goes back at the start of the message's words. */
  static final String CONTENT_START = "openai-start";

  private final ProviderConfig config;
  private final Pattern callId;

  ChatProtocol(ProviderConfig config) {
    this.config = config;
    this.callId = Pattern.compile(config.get("callIds").asString(".+"));
  }

  @Override
  public List<String> path(String model) {
    return List.of("chat", "completions");
  }

  /** Many models behind this protocol take no effort, and most others default to medium. */
  @Override
  public boolean presumesEffort() {
    return false;
  }

  @Override
  public ReplyStream reader(String model, Consumer<String> onText) {
    return new ChatStream(onText);
  }

  /** No output limit is sent: servers disagree on its name, and each has a default. */
  @Override
  public ObjectNode body(ModelRequest request, Options options) {
    ObjectNode body =
        Json.object(
            "model",
            request.model(),
            "stream",
            true,
            "stream_options",
            Json.object("include_usage", true));
    if (request.effort() != null) {
      body.setAll(
          config.isOn("nestedEffort")
              ? Json.object("reasoning", Json.object("effort", request.effort()))
              : Json.object("reasoning_effort", request.effort()));
    }
    if (options.model().has(ModelFacts.Trait.REASONS)
        && config.get("whenReasoning") instanceof ObjectNode members) {
      body.setAll(members);
    }
    request.tools().forEach(tool -> body.withArray("tools").add(declaration(tool)));
    ArrayNode messages = body.putArray("messages");
    if (!request.system().isBlank()) {
      messages.add(Json.object("role", "system", "content", request.system()));
    }
    var ids = new CallIds(callId);
    for (Message message : request.messages()) {
      if (message.role() == Message.Role.USER) {
        addUser(message, ids, messages);
      } else {
        ObjectNode assistant = assistant(message, ids);
        messages.add(
            options.reasoningContent() && !assistant.has("reasoning_content")
                ? assistant.put("reasoning_content", "")
                : assistant);
      }
    }
    if (request.model().contains("claude") && !config.host().isOn("DISABLE_PROMPT_CACHING")) {
      mark(messages.path(0));
      mark(messages.path(messages.size() - 1));
    }
    return body;
  }

  static ObjectNode declaration(ToolSpec tool) {
    return Json.object(
        "type",
        "function",
        "function",
        Json.object(
            "name", tool.name(), "description", tool.description(), "parameters", tool.schema()));
  }

  /** Behind a router, Claude still caches only up to a mark, and marks sit on parts. */
  private static void mark(JsonNode message) {
    if (message.path("content").isString()) {
      String text = Json.text(message, "content");
      ((ObjectNode) message).putArray("content").add(MessagesProtocol.words(text));
    }
    MessagesProtocol.mark(message.path("content"), 1);
  }

  private ObjectNode assistant(Message message, CallIds ids) {
    ObjectNode json = Json.object("role", "assistant", "content", message.text());
    ArrayNode parts = Json.array();
    JsonNode callMembers = config.get("unsignedCall");
    for (Block block : message.blocks()) {
      if (block instanceof Block.Call call) {
        ObjectNode sent =
            Json.object(
                "id",
                ids.of(call),
                "type",
                "function",
                "function",
                Json.object("name", call.name(), "arguments", arguments(call)));
        json.withArray("tool_calls")
            .add(callMembers instanceof ObjectNode members ? sent.setAll(members) : sent);
        callMembers = MissingNode.getInstance();
      } else if (block instanceof Block.Opaque(String api, ObjectNode members)) {
        switch (api) {
          case API -> json.setAll(members);
          case CONTENT_START -> json.put("content", Json.text(members, "text") + message.text());
          case NEXT_CALL -> callMembers = members;
          case CONTENT_PART -> parts.add(members);
          default -> {} // another protocol's
        }
      }
    }
    if (!parts.isEmpty()) {
      json.set(
          "content",
          message.text().isEmpty() ? parts : parts.add(MessagesProtocol.words(message.text())));
    }
    return json;
  }

  static String arguments(Block.Call call) {
    return call.input().isObject() ? Json.write(call.input()) : "{}";
  }

  /** These protocols have no error flag. */
  static String output(Block.Result result) {
    String text = Block.textOf(result.content());
    return (result.error() ? "Error: " : "")
        + (text.isEmpty() ? "See the picture that follows." : text);
  }

  static String dataUrl(Block.Image image) {
    return "data:" + image.mediaType() + ";base64," + image.data();
  }

  /** Tool messages hold only text, so pictures follow in a user message. */
  private static void addUser(Message message, CallIds ids, ArrayNode messages) {
    for (Block.Result result : message.results()) {
      messages.add(
          Json.object("role", "tool", "tool_call_id", ids.of(result), "content", output(result)));
    }
    ArrayNode parts = Json.array();
    for (Block.Image image : message.pictures()) {
      parts.add(Json.object("type", "image_url", "image_url", Json.object("url", dataUrl(image))));
    }
    String text = message.text();
    if (!parts.isEmpty()) {
      messages.add(
          Json.object(
              "role",
              "user",
              "content",
              text.isEmpty() ? parts : parts.add(MessagesProtocol.words(text))));
    } else if (!text.isEmpty()) {
      messages.add(Json.object("role", "user", "content", text));
    }
  }
}
