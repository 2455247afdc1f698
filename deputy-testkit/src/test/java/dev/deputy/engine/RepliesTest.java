package dev.deputy.engine;

import static dev.deputy.engine.Service.events;
import static dev.deputy.engine.Service.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.Json;
import dev.deputy.definition.Budget;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.Block;
import dev.deputy.testkit.Script;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What services send, what goes back to them, and what it costs. */
class RepliesTest extends ServiceTest {
  private static final String START =
      "{'type':'message_start','message':{'usage':{'input_tokens':100000}}}";

  private static Service.Answer chat(String delta, String finish) {
    return events("{'choices':[{'delta':%s,'finish_reason':'%s'}]}".formatted(delta, finish));
  }

  private DeputyBuilder claude() {
    variables("ANTHROPIC_BASE_URL=@");
    return builder("sonnet");
  }

  @Test
  void claudesThinkingGoesBackUntouchedWithCacheMarks() throws Exception {
    service.answersInTurn(Wire.MESSAGES.reads("a"), Wire.MESSAGES.says("Done"));
    run(claude());
    JsonNode body = service.lastBody();
    assertThat(body.at("/messages/1/content/0"))
        .isEqualTo(json("{'type':'thinking','thinking':'','signature':'REASONING'}"));
    assertThat(body.at("/output_config/effort").asString()).isEqualTo("medium");
    assertThat(List.of("/system/0", "/messages/2/content/0"))
        .allMatch(block -> body.at(block).has("cache_control"));
  }

  @Test
  void whatAChatServiceSendsToBeReturnedGoesBackAsItCame() throws Exception {
    service.answersInTurn(
        events(
            "{'choices':[{'delta':{'reasoning':'pl','reasoning_content':'','reasoning_details':[{'type':'reasoning.text','index':0,'text':'pl'}]}}]}",
            "{'choices':[{'delta':{'reasoning':'an','reasoning_details':[{'type':'reasoning.text','index':0,'text':'an','signature':'S'}]}}]}",
            "{'choices':[{'delta':{'content':[{'type':'thinking','thinking':[{'type':'text','text':'hm'}]},{'type':'text','text':'合同'}]}}]}",
            "{'choices':[{'delta':{'tool_calls':[{'id':'a','extra_content':{'sig':'G'},'function':{'name':'Read','arguments':'{'}}]}}]}",
            "{'choices':[{'delta':{'tool_calls':[{'function':{'arguments':'}'}}]}}]}",
            "{'choices':[{'delta':{'tool_calls':[{'id':'b','function':{'name':'Glob','arguments':{'x':1}}}]},'finish_reason':'stop'}]}"),
        Wire.CHAT.says("Done"));
    run(house("openai"));
    JsonNode sent = service.lastBody().at("/messages/2");
    assertThat(sent.path("reasoning").asString()).isEqualTo("plan");
    assertThat(sent.path("reasoning_content")).isEqualTo(json("''"));
    assertThat(sent.path("reasoning_details"))
        .isEqualTo(json("[{'type':'reasoning.text','index':0,'text':'plan','signature':'S'}]"));
    assertThat(sent.path("content"))
        .isEqualTo(
            json(
                "[{'type':'thinking','thinking':[{'type':'text','text':'hm'}]},{'type':'text','text':'合同'}]"));
    assertThat(sent.at("/tool_calls/0/extra_content")).isEqualTo(json("{'sig':'G'}"));
    assertThat(sent.at("/tool_calls/1").propertyNames()).containsExactly("id", "type", "function");
    assertThat(sent.at("/tool_calls/1/function/arguments").asString()).isEqualTo("{\"x\":1}");
  }

  @Test
  void responsesItemsGoBackInOrderAndOnlyToTheirModel() throws Exception {
    service.answers(
        heard -> {
          Wire.RESPONSES.validate(heard.body());
          return service.posts.size() == 1
              ? Wire.RESPONSES.answer(Script.call("Camera", Map.of()))
              : Wire.RESPONSES.says("Done");
        });
    try (Deputy deputy = house("responses").tool(camera(false)).build();
        Session session = deputy.newSession()) {
      session.run("One");
      session.run("Two");
      assertThat(
              service
                  .lastBody()
                  .path("input")
                  .valueStream()
                  .map(item -> Json.text(item, "id") + Json.text(item, "phase")))
          .containsExactly("", "rs_1", "fc_1", "", "", "rs_1", "msg_1final_answer", "");
      session.model("house/other");
      session.run("Three");
      assertThat(service.posts.getLast().raw())
          .contains("input_image")
          .doesNotContain("rs_1", "fc_1");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MESSAGES", "CHAT"})
  void aPictureInAFailedResultStillReachesTheModel(Wire wire) throws Exception {
    service.answersInTurn(wire.answer(Script.call("Camera", Map.of())), wire.says("Done"));
    run(house(wire == Wire.CHAT ? "openai" : "anthropic").tool(camera(true)));
    wire.validate(service.lastBody());
    assertThat(service.posts.getLast().raw()).contains("UElDVFVSRQ==");
    assertThat(service.lastBody().findParents("is_error"))
        .noneMatch(result -> Json.write(result).contains("image"));
  }

  @Test
  void callIdsFromAnotherProviderAreMadeAcceptable() throws Exception {
    Block.Call kimis = new Block.Call("functions.Read:0", "Read", json("{'file_path':'a'}"));
    service.answersInTurn(
        Wire.CHAT.answer(kimis),
        Wire.CHAT.answer(kimis),
        Wire.CHAT.says("Done"),
        Wire.MESSAGES.says("Done"));
    variables("ANTHROPIC_BASE_URL=@");
    try (Deputy deputy = house("openai").build();
        Session session = deputy.newSession()) {
      session.run("One");
      assertThat(service.lastBody().at("/messages/2/tool_calls/0/id").asString())
          .isEqualTo(kimis.id());
      session.model("sonnet");
      session.run("Two");
    }
    assertThat(service.lastBody().findValuesAsString("id"))
        .hasSize(2)
        .doesNotHaveDuplicates()
        .allMatch(id -> id.matches("\\w+"))
        .isEqualTo(service.lastBody().findValuesAsString("tool_use_id"));
  }

  @ParameterizedTest
  @CsvSource({
    "length,Half rest",
    "brand_new_reason,Half rest",
    "model_context_window_exceeded,Half rest",
    "network_error,rest",
    "insufficient_system_resource,rest"
  })
  void anEndingThatIsNotKnownToBeWholeIsNotTheAnswer(String finish, String report)
      throws Exception {
    service.answersInTurn(chat("{'content':'Half'}", finish), Wire.CHAT.says(" rest"));
    assertThat(run(house("openai")).report()).isEqualTo(report);
  }

  @Test
  void anIncompleteOrFailedResponseIsNotTheAnswer() throws Exception {
    service.answersInTurn(
        events(
            "{'type':'response.failed','response':{'error':{'code':'server_error','message':'Oops'}}}"),
        events(
            "{'type':'response.incomplete','response':{'output':[{'type':'message','content':[{'text':'Half'}]}]}}"),
        Wire.RESPONSES.says(" rest"));
    assertThat(run(house("responses")).report()).isEqualTo("Half rest");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      'usage':{'prompt_tokens':1000000,'prompt_tokens_details':{'cached_tokens':500000,'cache_write_tokens':250000}} | 1.5
      'usage':{'prompt_tokens':1000000,'completion_tokens':1,'total_tokens':2000000} | 12
      'usage':{'prompt_tokens':1000000,'cached_tokens':1000000} | 0.5
      'x_groq':{'usage':{'prompt_tokens':1000000}} | 2
      'usage':{'prompt_tokens':1000000,'cost':0.25} | 0.25
      'usage':{'prompt_tokens':1000000,'cost':0.25,'is_byok':true} | 2
      """)
  void theCostCoversTheCacheAndHiddenReasoning(String usage, double usd) throws Exception {
    service.answersInTurn(
        events("{'choices':[{'delta':{'content':'Done'},'finish_reason':'stop'}]," + usage + "}"));
    Outcome outcome =
        run(
            house(
                "openai",
                "prices",
                json("{'input':2,'output':10,'cacheRead':0.5,'cacheWrite':3}")));
    assertThat(outcome.tally().usage().usd()).isCloseTo(usd, within(1e-9));
  }

  @ParameterizedTest
  @CsvSource({
    "claude-haiku-5-5,0.01",
    "us.anthropic.claude-opus-4-5-20251101-v1:0,0.5",
    "vendor/claude-sonnet-5.5,0.2"
  })
  void claudeHasItsPriceUnderAnyId(String id, double usd) throws Exception {
    service.answersInTurn(
        events(
            START,
            "{'type':'content_block_start','content_block':{'type':'text','text':'Done'}}",
            "{'type':'message_stop'}"));
    assertThat(run(claude().model(id)).tally().usage().usd()).isCloseTo(usd, within(1e-9));
  }

  @Test
  void aBrokenStreamIsChargedAndRetriedOnlyWithinTheBudget() throws Exception {
    service.answersInTurn(events(START));
    Outcome outcome = run(claude().budget(Budget.ofUsd(0.3)));
    assertThat(outcome.reason()).isEqualTo(Outcome.Reason.BUDGET);
    assertThat(outcome.tally().usage().usd()).isCloseTo(0.4, within(1e-9));
    assertThat(service.posts).hasSize(2);
  }

  @Test
  void faultsThatMayPassAreRetried() throws Exception {
    service.answersInTurn(
        Service.status(
            429,
            "[{'error':{'message':'Check your plan and billing details','details':[{'retryDelay':'0s'}]}}]"),
        events(START, "{'type':'error','error':{'type':'overloaded_error','message':'Busy'}}"),
        Wire.MESSAGES.says("Done"));
    assertThat(run(claude()).report()).isEqualTo("Done");
    assertThat(bench.events(Event.Retrying.class))
        .extracting(Event.Retrying::cause)
        .containsExactly(
            "127.0.0.1 answered 429: Check your plan and billing details",
            "Busy (overloaded_error)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      429 | {'error':{'type':'insufficient_quota','code':'credit_balance_exhausted'}} | out of credit
      429 | {'error':{'code':'1113','message':'x'}} | out of credit
      429 | {'error':{'type':'exceeded_current_quota_error'}} | out of credit
      402 | {'error':'Pay'} | out of credit
      401 | {'error':{'message':'Wrong key the-s3cret'}} | Wrong key [key withheld]. Check DEEPSEEK_API_KEY
      400 | {'error':{'message':'Provider returned error','metadata':{'raw':'THE-CAUSE'}}} | THE-CAUSE
      307 | {} | check DEEPSEEK_BASE_URL
      """)
  void otherFaultsAreNot(int status, String body, String told) throws Exception {
    variables("DEEPSEEK_API_KEY=the-s3cret DEEPSEEK_BASE_URL=@");
    service.answersInTurn(Service.status(status, body));
    assertThat(run(builder("deepseek/x")).cause()).contains(told);
    assertThat(service.posts).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"data: {\"type\":\"ping\"}\n\n", ": keep-alive\n\n"})
  void aStreamOfPingsIsTriedOnceMoreAndThenStopped(String ping) throws Exception {
    variables("API_TIMEOUT_MS=300");
    service.answersInTurn(
        exchange -> {
          exchange.getResponseHeaders().set("content-type", "text/event-stream");
          exchange.sendResponseHeaders(200, 0);
          while (!Thread.interrupted()) {
            exchange.getResponseBody().write(ping.getBytes(UTF_8));
            exchange.getResponseBody().flush();
          }
        });
    Outcome outcome = run(claude());
    assertThat(outcome.status()).isEqualTo(Outcome.Status.PARTIAL);
    assertThat(outcome.cause()).contains("nothing new");
    assertThat(service.posts).hasSize(2);
  }

  @Test
  void theWindowIsLearntFromTheServersListOfModels() throws Exception {
    service.has(
        "/v1/models",
        "{'data':[{'id':'other','max_model_len':9000},{'id':'m','max_model_len':20000}]}");
    service.answersInTurn(Wire.CHAT.says("Done"));
    try (Deputy deputy = house("openai").build();
        Session session = deputy.newSession()) {
      session.run("Go");
      assertThat(session.context().window()).isEqualTo(20_000);
    }
  }

  @ParameterizedTest
  @CsvSource({"262144,'',64000", "32768,'',32768", "262144,num_ctx 20000,20000"})
  void ollamaIsToldTheWindow(int maximum, String parameters, int window) throws Exception {
    variables("OLLAMA_HOST=@");
    service.has(
        "/api/show",
        "{'parameters':'%s','model_info':{'qwen3.context_length':%d}}"
            .formatted(parameters, maximum));
    service.answersInTurn(Wire.OLLAMA.says("Done"));
    assertThat(run(builder("ollama/qwen3")).tally().usage().cost()).isEqualTo("$0.0000");
    assertThat(service.lastBody().at("/options/num_ctx").asInt()).isEqualTo(window);
  }

  @Test
  void aThoughtLeftInTheTextIsNoAnswerButGoesBack() throws Exception {
    service.answersInTurn(
        Wire.CHAT.says("<think>hm</think>"),
        Wire.CHAT.says("<think>MINE</think>One"),
        Wire.CHAT.says("Two"));
    try (Deputy deputy = house("openai").build();
        Session session = deputy.newSession()) {
      assertThat(session.run("Go").report()).isEqualTo("One");
      session.run("More");
    }
    assertThat(service.posts.getLast().raw()).contains("<think>MINE</think>One");
  }

  @Test
  void aStreamThatEndsWithNoReasonAndNoCountIsNotTheAnswer() throws Exception {
    service.answersInTurn(
        Service.bytes(
            200,
            "text/event-stream",
            "data: {\"choices\":[{\"delta\":{\"content\":\"Half\"}}]}\n\ndata: [DONE]\n\n"
                .getBytes(UTF_8)),
        Wire.CHAT.says(" rest"));
    assertThat(run(house("openai")).report()).isEqualTo("Half rest");
  }
}
