package dev.deputy.provider;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.Effort;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Reply;
import dev.deputy.model.ToolSpec;
import dev.deputy.model.Usage;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Both protocols over a real socket. */
class WireTest {
  private static final ModelRequest HELLO = request("claude-sonnet-5-5", Message.user("Hi"));
  private static final String START =
      "{'type':'message_start','message':{'usage':{'input_tokens':1000000,'cache_read_input_tokens':7}}}";
  private static final String STOP = "{'type':'message_stop'}";

  @AutoClose private final MockWebServer server = new MockWebServer();
  private final List<String> retries = new ArrayList<>();
  private final StringBuilder streamed = new StringBuilder();

  @BeforeEach
  void start() throws IOException {
    server.start();
  }

  private static ModelRequest request(String model, Message... messages) {
    return new ModelRequest(
        "main",
        model,
        "System",
        List.of(new ToolSpec("Read", "Reads", Json.object())),
        List.of(messages),
        Effort.LOW);
  }

  private static MockResponse.Builder events(String... events) {
    return new MockResponse.Builder()
        .setHeader("content-type", "text/event-stream")
        .body(
            Stream.of(events)
                .map(event -> "data: " + event.replace('\'', '"') + "\n\n")
                .collect(joining()));
  }

  private Reply ask(String provider, ModelRequest request) throws Exception {
    String url = "http://127.0.0.1:" + server.getPort();
    var host =
        new Host(
            Map.of(
                "ANTHROPIC_BASE_URL",
                url,
                "ANTHROPIC_API_KEY",
                "dummy",
                "OPENAI_BASE_URL",
                url + "/v1",
                "API_TIMEOUT_MS",
                "1500"),
            null,
            null,
            Clock.systemUTC());
    try (var models = new Models(host, Json.object(), Map.of(), Map.of())) {
      return models
          .lane(new ModelRef(provider, request.model()))
          .complete(
              request,
              () -> true,
              streamed::append,
              (_, _, _, cause) -> retries.add(cause.getMessage()));
    }
  }

  private JsonNode sent() throws InterruptedException {
    return Json.parse(server.takeRequest().getBody().utf8());
  }

  @Test
  void anthropicThinkingGoesBackUntouchedWithCacheMarks() throws Exception {
    server.enqueue(
        events(
                START,
                "{'type':'content_block_start','index':0,'content_block':{'type':'thinking','thinking':''}}",
                "{'type':'content_block_delta','index':0,'delta':{'type':'thinking_delta','thinking':'hm'}}",
                "{'type':'content_block_delta','index':0,'delta':{'type':'signature_delta','signature':'sig'}}",
                "{'type':'ping'}",
                "{'type':'content_block_start','index':1,'content_block':{'type':'tool_use','id':'t1','name':'Read','input':{}}}",
                "{'type':'content_block_delta','index':1,'delta':{'type':'input_json_delta','partial_json':'{\\'a\\''}}",
                "{'type':'content_block_delta','index':1,'delta':{'type':'input_json_delta','partial_json':':1}'}}",
                STOP)
            .build());
    server.enqueue(events(START, STOP).build());
    Reply reply = ask("anthropic", HELLO);
    assertThat(reply.blocks().getLast())
        .isEqualTo(new Block.Call("t1", "Read", Json.object("a", 1)));
    assertThat(reply.usage().cost()).isEqualTo("$2.00");
    assertThat(sent().at("/output_config/effort").asString()).isEqualTo("low");

    ask(
        "anthropic",
        request(
            HELLO.model(),
            Message.user("Hi"),
            new Message(Message.Role.ASSISTANT, reply.blocks()),
            new Message(
                Message.Role.USER,
                List.of(new Block.Result("t1", List.of(new Block.Words("x")), true)))));
    JsonNode body = sent();
    assertThat(body.at("/messages/1/content/0"))
        .isEqualTo(Json.object("type", "thinking", "thinking", "hm", "signature", "sig"));
    assertThat(Stream.of("/system/0", "/messages/0/content/0", "/messages/2/content/0"))
        .allMatch(block -> body.at(block).has("cache_control"));
  }

  @Test
  void faultsThatMayPassAreRetried() throws Exception {
    server.enqueue(
        new MockResponse.Builder()
            .code(429)
            .setHeader("retry-after", "0")
            .body("{\"error\":{\"message\":\"busy\"}}")
            .build());
    server.enqueue(events(START).build());
    server.enqueue(events(START, STOP).bodyDelay(3, TimeUnit.SECONDS).build());
    server.enqueue(events(START, STOP).build());
    ask("anthropic", HELLO);
    assertThat(retries).hasSize(3);
    assertThat(retries.subList(0, 2))
        .containsExactly("127.0.0.1 answered 429: busy", "the reply ended early");
  }

  @ParameterizedTest
  @CsvSource({
    "401,invalid key,FATAL",
    "400,prompt is too long: 9 tokens,TOO_LONG",
    "400,exceeds the available context size,TOO_LONG",
    "307,moved,FATAL"
  })
  void otherFaultsAreNot(int status, String message, ModelException.Kind kind) {
    server.enqueue(
        new MockResponse.Builder()
            .code(status)
            .setHeader("location", "/elsewhere")
            .body(Json.write(Map.of("error", Map.of("message", message))))
            .build());
    assertThatThrownBy(() -> ask("anthropic", HELLO))
        .isInstanceOfSatisfying(
            ModelException.class, fault -> assertThat(fault.kind()).isEqualTo(kind));
    assertThat(server.getRequestCount()).isOne();
  }

  @Test
  void openAiCallsAreAssembledEvenWithoutIndexes() throws Exception {
    server.enqueue(
        events(
                "{'choices':[{'delta':{'content':'合同'}}]}",
                "{'choices':[{'delta':{'tool_calls':[{'id':'a','function':{'name':'Read','arguments':'{'}}]}}]}",
                "{'choices':[{'delta':{'tool_calls':[{'function':{'arguments':'}'}}]}}]}",
                "{'choices':[{'delta':{'tool_calls':[{'id':'b','function':{'name':'Glob','arguments':{'x':1}}}]},'finish_reason':'stop'}]}",
                "{'choices':[],'usage':{'prompt_tokens':10,'completion_tokens':2,'prompt_tokens_details':{'cached_tokens':4}}}",
                "[DONE]")
            .build());
    Reply reply = ask("openai", request("local", Message.user("Hi")));
    assertThat(reply.blocks())
        .containsExactly(
            new Block.Words("合同"),
            new Block.Call("a", "Read", Json.object()),
            new Block.Call("b", "Glob", Json.object("x", 1)));
    assertThat(reply.usage()).isEqualTo(new Usage(6, 2, 4, 0, 0, true));
    assertThat(streamed).hasToString("合同");
    assertThat(sent().at("/tools/0/function/name").asString()).isEqualTo("Read");
  }

  @Test
  void withNoModelTheErrorShowsEachProvidersLine() {
    var models =
        new Models(
            new Host(Map.of(), null, null, Clock.systemUTC()), Json.object(), Map.of(), Map.of());
    assertThatThrownBy(() -> models.lane(models.resolve("sonnet", null)))
        .hasMessageContainingAll("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "ollama/");
  }
}
