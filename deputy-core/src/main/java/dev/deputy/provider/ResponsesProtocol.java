package dev.deputy.provider;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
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
import tools.jackson.databind.node.ObjectNode;

/** OpenAI's Responses API. Nothing is stored at the service, so reasoning travels encrypted. */
final class ResponsesProtocol implements Protocol {
  /**
   * Marks a whole {@code item}, or the {@code members} of the next one, and the {@code model} that
   * made it.
   */
  static final String API = "responses";

  private static final Pattern CALL_ID = Pattern.compile(".{1,64}");

  @Override
  public List<String> path(String model) {
    return List.of("responses");
  }

  @Override
  public ReplyStream reader(String model, Consumer<String> onText) {
    return new ResponsesStream(model, onText);
  }

  @Override
  public ObjectNode body(ModelRequest request, Options options) {
    boolean reasons = !options.model().isKnown() || options.model().has(ModelFacts.Trait.REASONS);
    ObjectNode body =
        Json.object(
            "model",
            request.model(),
            "stream",
            true,
            "store",
            false,
            "prompt_cache_key",
            Text.sha256(request.system()).substring(0, 32),
            "include",
            reasons ? List.of("reasoning.encrypted_content") : null,
            "reasoning",
            request.effort() == null ? null : Json.object("effort", request.effort()),
            "instructions",
            request.system().isBlank() ? null : request.system());
    for (ToolSpec tool : request.tools()) {
      body.withArray("tools")
          .add(
              Json.object(
                  "type",
                  "function",
                  "name",
                  tool.name(),
                  "description",
                  tool.description(),
                  "parameters",
                  tool.schema(),
                  "strict",
                  false));
    }
    ArrayNode input = body.putArray("input");
    var ids = new CallIds(CALL_ID);
    for (Message message : request.messages()) {
      if (message.role() == Message.Role.USER) {
        addUser(message, ids, input);
      } else {
        addAssistant(message, request.model(), ids, input);
      }
    }
    return body;
  }

  private static void addUser(Message message, CallIds ids, ArrayNode input) {
    for (Block.Result result : message.results()) {
      input.add(
          Json.object(
              "type",
              "function_call_output",
              "call_id",
              ids.of(result),
              "output",
              ChatProtocol.output(result)));
    }
    ArrayNode parts = Json.array();
    for (Block.Image image : message.pictures()) {
      parts.add(
          Json.object(
              "type", "input_image", "detail", "auto", "image_url", ChatProtocol.dataUrl(image)));
    }
    for (Block block : message.blocks()) {
      if (block instanceof Block.Words(String text)) {
        parts.add(Json.object("type", "input_text", "text", text));
      }
    }
    if (!parts.isEmpty()) {
      input.add(Json.object("type", "message", "role", "user", "content", parts));
    }
  }

  /**
   * Reasoning, and the ids that tie other items to it, are valid only for the model that made them.
   */
  private static void addAssistant(Message message, String model, CallIds ids, ArrayNode input) {
    ObjectNode members = Json.object();
    for (Block block : message.blocks()) {
      if (block instanceof Block.Opaque(String api, JsonNode kept)) {
        if (api.equals(API) && Json.text(kept, "model").equals(model)) {
          if (kept.path("members") instanceof ObjectNode next) {
            members = next;
          } else {
            input.add(kept.path("item"));
          }
        }
        continue;
      }
      if (block instanceof Block.Call call) {
        input.add(
            Json.object(
                    "type",
                    "function_call",
                    "call_id",
                    ids.of(call),
                    "name",
                    call.name(),
                    "arguments",
                    ChatProtocol.arguments(call))
                .setAll(members));
      } else if (block instanceof Block.Words(String text)) {
        input.add(
            members.has("id")
                ? Json.object(
                        "type",
                        "message",
                        "role",
                        "assistant",
                        "status",
                        "completed",
                        "content",
                        List.of(
                            Json.object(
                                "type", "output_text", "text", text, "annotations", List.of())))
                    .setAll(members)
                : Json.object("type", "message", "role", "assistant", "content", text)
                    .setAll(members));
      }
      members = Json.object();
    }
  }
}
