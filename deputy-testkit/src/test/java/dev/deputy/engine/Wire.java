package dev.deputy.engine;

import static dev.deputy.engine.Service.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.anthropic.models.messages.MessageCreateParams;
import com.anthropic.models.messages.RawMessageStreamEvent;
import com.openai.models.chat.completions.ChatCompletionChunk;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import com.openai.models.responses.ResponseCreateParams;
import com.openai.models.responses.ResponseStreamEvent;
import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.testkit.Script;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import software.amazon.eventstream.HeaderValue;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Each protocol from the service's side. The makers' SDKs validate both the requests that it takes
 * and the events that it sends. Every reply starts with reasoning that must come back.
 */
enum Wire {
  MESSAGES {
    @Override
    void validate(JsonNode request) {
      ObjectNode body = Json.object("model", "in the path").setAll((ObjectNode) request);
      var read = anthropic(body, MessageCreateParams.Body.class).validate();
      assertThat(read._additionalProperties().keySet()).isSubsetOf("stream", "anthropic_version");
    }

    @Override
    List<JsonNode> events(Block block) {
      List<JsonNode> events =
          List.of(
              json(
                  "{'type':'message_start','message':{'id':'m','type':'message','role':'assistant','model':'m','content':[],'usage':{'input_tokens':1000,'output_tokens':1}}}"),
              json(
                  "{'type':'content_block_start','index':0,'content_block':{'type':'thinking','thinking':'','signature':''}}"),
              json(
                  "{'type':'content_block_delta','index':0,'delta':{'type':'signature_delta','signature':'REASONING'}}"),
              json("{'type':'content_block_stop','index':0}"),
              Json.object(
                  "type",
                  "content_block_start",
                  "index",
                  1,
                  "content_block",
                  block instanceof Block.Call call
                      ? Json.object(
                          "type",
                          "tool_use",
                          "id",
                          call.id(),
                          "name",
                          call.name(),
                          "input",
                          Json.object(),
                          "caller",
                          Json.object("type", "direct"))
                      : Json.object("type", "text", "text", "")),
              Json.object(
                  "type",
                  "content_block_delta",
                  "index",
                  1,
                  "delta",
                  block instanceof Block.Call call
                      ? Json.object(
                          "type", "input_json_delta", "partial_json", Json.write(call.input()))
                      : Json.object("type", "text_delta", "text", text(block))),
              json("{'type':'content_block_stop','index':1}"),
              json(
                  "{'type':'message_delta','delta':{'stop_reason':'%s'},'usage':{'output_tokens':10}}"
                      .formatted(block instanceof Block.Call ? "tool_use" : "end_turn")),
              json("{'type':'message_stop'}"));
      events.forEach(event -> anthropic(event, RawMessageStreamEvent.class).validate());
      return events;
    }
  },
  BEDROCK {
    @Override
    void validate(JsonNode request) {
      MESSAGES.validate(request);
      assertThat(request.propertyNames())
          .contains("anthropic_version")
          .doesNotContain("model", "stream");
    }

    @Override
    List<JsonNode> events(Block block) {
      return MESSAGES.events(block);
    }

    @Override
    Service.Answer answer(Block block) {
      var frames = new ByteArrayOutputStream();
      for (JsonNode event : events(block)) {
        byte[] payload =
            Json.write(
                    Map.of(
                        "bytes",
                        Base64.getEncoder().encodeToString(Json.write(event).getBytes(UTF_8))))
                .getBytes(UTF_8);
        new software.amazon.eventstream.Message(
                Map.of(":message-type", HeaderValue.fromString("event")), payload)
            .encode(frames);
      }
      return Service.bytes(200, "application/vnd.amazon.eventstream", frames.toByteArray());
    }
  },
  CHAT {
    @Override
    void validate(JsonNode request) {
      var read =
          openAi(withOpenAisModel(request), ChatCompletionCreateParams.Body.class).validate();
      assertThat(read._additionalProperties().keySet())
          .isSubsetOf("stream", "reasoning", "thinking", "enable_thinking");
    }

    @Override
    List<JsonNode> events(Block block) {
      JsonNode delta =
          block instanceof Block.Call call
              ? Json.object(
                  "tool_calls",
                  List.of(
                      Json.object(
                          "index",
                          0,
                          "id",
                          call.id(),
                          "type",
                          "function",
                          "function",
                          Json.object("name", call.name(), "arguments", Json.write(call.input())))))
              : Json.object("content", text(block));
      List<JsonNode> events =
          List.of(
              chunk(
                  json(
                      "{'choices':[{'index':0,'delta':{'role':'assistant','reasoning_content':'REASONING'}}]}")),
              chunk(
                  Json.object(
                      "choices",
                      List.of(
                          Json.object(
                              "index",
                              0,
                              "delta",
                              delta,
                              "finish_reason",
                              block instanceof Block.Call ? "tool_calls" : "stop")))),
              chunk(
                  json(
                      "{'choices':[],'usage':{'prompt_tokens':1000,'completion_tokens':10,'total_tokens':1010}}")));
      events.forEach(event -> openAi(event, ChatCompletionChunk.class).validate());
      return events;
    }

    private static JsonNode chunk(JsonNode members) {
      return Json.object("id", "c", "object", "chat.completion.chunk", "created", 1, "model", "m")
          .setAll((ObjectNode) members);
    }
  },
  RESPONSES {
    @Override
    void validate(JsonNode request) {
      var read = openAi(withOpenAisModel(request), ResponseCreateParams.Body.class).validate();
      assertThat(read._additionalProperties().keySet()).isSubsetOf("stream");
      assertThat(read.store()).contains(false);
    }

    @Override
    List<JsonNode> events(Block block) {
      JsonNode reasoning =
          json("{'type':'reasoning','id':'rs_1','summary':[],'encrypted_content':'REASONING'}");
      JsonNode item =
          block instanceof Block.Call call
              ? Json.object(
                  "type",
                  "function_call",
                  "id",
                  "fc_1",
                  "call_id",
                  call.id(),
                  "name",
                  call.name(),
                  "arguments",
                  Json.write(call.input()))
              : Json.object(
                  "type",
                  "message",
                  "id",
                  "msg_1",
                  "role",
                  "assistant",
                  "status",
                  "completed",
                  "phase",
                  "final_answer",
                  "content",
                  List.of(
                      Json.object(
                          "type", "output_text", "text", text(block), "annotations", List.of())));
      var response =
          (ObjectNode)
              json(
                  "{'id':'r','object':'response','created_at':1,'model':'m','status':'completed','parallel_tool_calls':true,'tool_choice':'auto','tools':[],"
                      + "'usage':{'input_tokens':1000,'output_tokens':10,'total_tokens':1010,'input_tokens_details':{'cached_tokens':0,'cache_write_tokens':0},'output_tokens_details':{'reasoning_tokens':5}}}");
      List<JsonNode> events =
          List.of(
              Json.object(
                  "type",
                  "response.output_item.done",
                  "sequence_number",
                  0,
                  "output_index",
                  0,
                  "item",
                  reasoning),
              Json.object(
                  "type",
                  "response.output_text.delta",
                  "sequence_number",
                  1,
                  "output_index",
                  1,
                  "content_index",
                  0,
                  "item_id",
                  "msg_1",
                  "logprobs",
                  List.of(),
                  "delta",
                  text(block)),
              Json.object(
                  "type",
                  "response.output_item.done",
                  "sequence_number",
                  2,
                  "output_index",
                  1,
                  "item",
                  item),
              Json.object(
                  "type",
                  "response.completed",
                  "sequence_number",
                  3,
                  "response",
                  response.set("output", Json.array().add(reasoning).add(item))));
      events.forEach(event -> openAi(event, ResponseStreamEvent.class).validate());
      return events;
    }
  },
  /** No SDK is involved: the real server judges this one, in the program's tests. */
  OLLAMA {
    @Override
    void validate(JsonNode request) {
      assertThat(request.path("truncate")).isEqualTo(json("false"));
    }

    @Override
    List<JsonNode> events(Block block) {
      return List.of(
          json("{'message':{'role':'assistant','content':'','thinking':'REASONING'},'done':false}"),
          Json.object(
              "done",
              false,
              "message",
              block instanceof Block.Call call
                  ? Json.object(
                      "tool_calls",
                      List.of(
                          Json.object(
                              "function",
                              Json.object("name", call.name(), "arguments", call.input()))))
                  : Json.object("content", text(block))),
          json("{'done':true,'done_reason':'stop','prompt_eval_count':1000,'eval_count':10}"));
    }

    @Override
    Service.Answer answer(Block block) {
      return Service.bytes(
          200,
          "application/x-ndjson",
          events(block).stream().map(Json::write).collect(joining("\n")).getBytes(UTF_8));
    }
  };

  abstract void validate(JsonNode request);

  /** A reply of one text or one call. */
  abstract List<JsonNode> events(Block block);

  Service.Answer answer(Block block) {
    return Service.events(events(block));
  }

  Service.Answer says(String text) {
    return answer(new Block.Words(text));
  }

  Service.Answer reads(String file) {
    return answer(Script.call("Read", Map.of("file_path", file)));
  }

  /** The SDK knows only its maker's ids. */
  private static JsonNode withOpenAisModel(JsonNode request) {
    assertThat(Json.text(request, "model")).isNotEmpty();
    return ((ObjectNode) request.deepCopy()).put("model", "gpt-4o");
  }

  private static String text(Block block) {
    return Block.textOf(List.of(block));
  }

  private static <T> T anthropic(JsonNode json, Class<T> type) {
    return read(com.anthropic.core.ObjectMappers.jsonMapper(), json, type);
  }

  private static <T> T openAi(JsonNode json, Class<T> type) {
    return read(com.openai.core.ObjectMappers.jsonMapper(), json, type);
  }

  private static <T> T read(
      com.fasterxml.jackson.databind.ObjectMapper mapper, JsonNode json, Class<T> type) {
    try {
      return mapper.readValue(Json.write(json), type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
