package dev.deputy.langchain4j;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.Message;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.TokenUsage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.StringNode;

/** Translates between Deputy's messages and LangChain4j's. */
final class Messages {
  private static final String API = "langchain4j";
  private static final JsonMapper MAPPER = new JsonMapper();

  private Messages() {}

  static ChatRequest request(ModelRequest request) {
    List<ChatMessage> messages =
        new ArrayList<>(
            request.system().isBlank() ? List.of() : List.of(SystemMessage.from(request.system())));
    Map<String, String> toolByCall = new HashMap<>();
    for (Message message : request.messages()) {
      message.calls().forEach(call -> toolByCall.put(call.id(), call.name()));
      if (message.role() == Message.Role.USER) {
        addUser(message, toolByCall, messages);
      } else {
        messages.add(assistant(message));
      }
    }
    List<ToolSpecification> tools =
        request.tools().stream()
            .map(
                tool ->
                    ToolSpecification.fromJson(
                        Json.write(
                            Json.object(
                                "name",
                                tool.name(),
                                "description",
                                tool.description(),
                                "parameters",
                                tool.schema()))))
            .toList();
    return ChatRequest.builder()
        .messages(messages)
        .toolSpecifications(tools)
        .modelName(request.model().equals("default") ? null : request.model())
        .build();
  }

  /** Few providers take a picture in a tool result, so pictures follow in a user message. */
  private static void addUser(
      Message message, Map<String, String> toolByCall, List<ChatMessage> messages) {
    List<Content> contents = new ArrayList<>();
    for (Block block : message.blocks()) {
      if (block instanceof Block.Result result) {
        String text = Block.textOf(result.content());
        messages.add(
            ToolExecutionResultMessage.from(
                result.callId(),
                toolByCall.get(result.callId()),
                (result.error() ? "Error: " : "")
                    + (text.isEmpty() ? "The picture follows." : text)));
        result
            .content()
            .forEach(
                part -> {
                  if (part instanceof Block.Image image) {
                    contents.add(ImageContent.from(image.data(), image.mediaType()));
                  }
                });
      }
    }
    if (!message.text().isBlank()) {
      contents.add(TextContent.from(message.text()));
    }
    if (!contents.isEmpty()) {
      messages.add(UserMessage.from(contents));
    }
  }

  private static AiMessage assistant(Message message) {
    AiMessage.Builder builder =
        AiMessage.builder()
            .text(message.text().isEmpty() ? null : message.text())
            .toolExecutionRequests(
                message.calls().stream()
                    .map(
                        call ->
                            ToolExecutionRequest.builder()
                                .id(call.id())
                                .name(call.name())
                                .arguments(
                                    call.input().isObject() ? Json.write(call.input()) : "{}")
                                .build())
                    .toList());
    for (Block block : message.blocks()) {
      if (block instanceof Block.Opaque(String api, JsonNode json) && api.equals(API)) {
        builder
            .thinking(Json.text(json.path("thinking")))
            .attributes(
                MAPPER.convertValue(
                    json.path("attributes"),
                    new tools.jackson.core.type.TypeReference<Map<String, Object>>() {}));
      }
    }
    return builder.build();
  }

  /** Providers keep thinking signatures in the attributes, so those go back too. */
  static Reply reply(ChatResponse response) {
    AiMessage message = response.aiMessage();
    List<Block> blocks = new ArrayList<>();
    if (message.thinking() != null || !message.attributes().isEmpty()) {
      blocks.add(
          new Block.Opaque(
              API,
              Json.object("thinking", message.thinking(), "attributes", message.attributes())));
    }
    blocks.add(new Block.Words(requireNonNullElse(message.text(), "")));
    for (ToolExecutionRequest call : message.toolExecutionRequests()) {
      String arguments =
          call.arguments() == null || call.arguments().isBlank() ? "{}" : call.arguments();
      JsonNode input = Json.parseOrMissing(arguments);
      blocks.add(
          new Block.Call(
              requireNonNullElse(call.id(), ""),
              call.name(),
              input.isObject() ? input : StringNode.valueOf(arguments)));
    }
    TokenUsage tokens = requireNonNullElse(response.tokenUsage(), new TokenUsage());
    Reply.Stop stop =
        response.finishReason() == FinishReason.LENGTH
            ? Reply.Stop.CUT
            : response.finishReason() == FinishReason.CONTENT_FILTER
                ? Reply.Stop.REFUSED
                : Reply.Stop.END;
    return new Reply(
        blocks,
        stop,
        Usage.of(
            requireNonNullElse(tokens.inputTokenCount(), 0),
            requireNonNullElse(tokens.outputTokenCount(), 0),
            0,
            0));
  }
}
