package dev.deputy.engine;

import static dev.deputy.engine.Service.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.Doc;
import dev.deputy.base.Json;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.Effort;
import dev.deputy.testkit.Script;
import dev.deputy.tool.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing that a service refuses ends a session for good. */
class RefusalsTest extends ServiceTest {
  private void refuses(String part, String message, Wire wire, Service.Answer first) {
    service.answers(
        heard ->
            heard.raw().contains(part)
                ? refusal(message)
                : service.posts.size() == 1 ? first : wire.says("Done"));
  }

  @Test
  void aRefusedEffortIsLoweredOnceWithANotice() throws Exception {
    service.answers(
        heard ->
            Json.text(heard.body(), "reasoning_effort").matches("max|xhigh")
                ? refusal("reasoning_effort takes low, medium or high")
                : Wire.CHAT.says("Done"));
    try (Deputy deputy = house("openai").effort(Effort.MAX).build()) {
      deputy.run("One");
      deputy.run("Two");
    }
    assertThat(service.posts)
        .extracting(heard -> Json.text(heard.body(), "reasoning_effort"))
        .containsExactly("max", "xhigh", "high", "high");
    assertThat(bench.notices())
        .isEqualTo("house/m does not take the effort max, so it is sent high.");
  }

  @Test
  void anEffortThatTheCatalogueRulesOutIsNeverSent() throws Exception {
    variables("ANTHROPIC_BASE_URL=@");
    service.answersInTurn(Wire.MESSAGES.says("Done"));
    run(builder("claude-opus-4-6").effort(Effort.XHIGH));
    assertThat(service.lastBody().at("/output_config/effort").asString()).isEqualTo("high");
    assertThat(bench.notices()).contains("xhigh");
    run(builder("claude-haiku-4-5"));
    assertThat(service.lastBody().propertyNames()).doesNotContain("output_config", "thinking");
  }

  @ParameterizedTest
  @CsvSource({
    "openai,stream_options,Extra inputs are not permitted: stream_options",
    "responses,encrypted_content\"],Encrypted content is not supported with this model (include)",
    "anthropic,adaptive,thinking.type: adaptive is not supported on this model",
    "anthropic,cache_control,messages.0.content.0.cache_control: Extra inputs are not permitted",
    "anthropic,:32000,max_tokens must be at most 16384"
  })
  void aRefusedParameterIsLeftOut(String api, String part, String message) throws Exception {
    Wire wire =
        api.equals("openai") ? Wire.CHAT : api.equals("responses") ? Wire.RESPONSES : Wire.MESSAGES;
    refuses(part, message, wire, null);
    assertThat(run(house(api)).report()).isEqualTo("Done");
    assertThat(service.posts).hasSize(2);
    assertThat(bench.notices()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Invalid schema for function 'Count'",
        "tools.1.custom.input_schema: bad key",
        "Invalid JSON schema"
      })
  void aToolWhoseSchemaIsRefusedCanStillBeCalled(String message) throws Exception {
    record Count(@Doc(name = "ilość", value = "How many") int amount) {}
    refuses("\"ilość\":{", message, Wire.CHAT, null);
    DeputyBuilder builder =
        house("openai")
            .builtInTools(List.of("Read"))
            .tool(Tool.readOnly("Count", "Counts.", Count.class, Count::amount));
    assertThat(run(builder).report()).isEqualTo("Done");
    assertThat(service.lastBody().at("/tools/1/function/description").asString()).contains("ilość");
    assertThat(service.lastBody().at("/tools/0/function/parameters/properties").has("file_path"))
        .isTrue();
  }

  @Test
  void aRefusedPictureBecomesANoteThatSurvivesARestart() throws Exception {
    refuses(
        "image_url", "Bad request", Wire.CHAT, Wire.CHAT.answer(Script.call("Camera", Map.of())));
    String id;
    try (Deputy deputy = house("openai").tool(camera(false)).build();
        Session session = deputy.newSession()) {
      assertThat(session.run("Look").report()).isEqualTo("Done");
      id = session.id();
    }
    try (Deputy deputy = house("openai").build();
        Session session = deputy.resume(id)) {
      session.run("Again");
    }
    assertThat(service.posts).hasSize(4);
    assertThat(service.posts.getLast().raw()).contains("Taken.", "Left out here: a picture");
    assertThat(bench.notices()).contains("without a picture");
  }

  @Test
  void aModelThatCannotSeeIsToldOfThePicture() throws Exception {
    variables("DEEPSEEK_BASE_URL=@");
    service.answersInTurn(
        Wire.CHAT.answer(Script.call("Camera", Map.of())), Wire.CHAT.says("Done"));
    run(builder("deepseek/deepseek-v4-pro").tool(camera(false)));
    assertThat(service.posts.getLast().raw())
        .contains("cannot see pictures")
        .doesNotContain("image_url");
  }

  @Test
  void aRefusalThatNoRepairHelpsLeavesTheHistoryWhole() throws Exception {
    service.answers(
        unused ->
            service.posts.size() == 1
                ? Wire.CHAT.answer(Script.call("Camera", Map.of()))
                : refusal("Model retired"));
    try (Deputy deputy = house("openai").tool(camera(false)).build();
        Session session = deputy.newSession()) {
      assertThat(session.run("Look").cause()).contains("Model retired");
      service.answersInTurn(Wire.CHAT.says("Done"));
      session.run("Again");
    }
    assertThat(service.posts.getLast().raw()).contains("image_url", "REASONING");
  }

  @Test
  void aResultThatAFilterRefusesIsWithheld() throws Exception {
    bench.write("a", "FORBIDDEN");
    refuses("FORBIDDEN", "Content Exists Risk", Wire.CHAT, Wire.CHAT.reads("a"));
    assertThat(run(house("openai")).report()).isEqualTo("Done");
    assertThat(service.posts.getLast().raw()).contains("Left out here: a tool's result");
  }

  @Test
  void aRefusedPromptDoesNotBlockTheNext() throws Exception {
    refuses("FORBIDDEN", "No", Wire.CHAT, null);
    try (Deputy deputy = house("openai").build();
        Session session = deputy.newSession()) {
      assertThat(session.run("FORBIDDEN").status()).isEqualTo(Outcome.Status.FAILED);
      assertThat(session.run("Something else").report()).isEqualTo("Done");
    }
    assertThat(service.posts.getLast().raw()).contains("Something else", "Working folder");
  }

  @Test
  void aPromptLongerThanTheWindowGoesIntoAFile() throws Exception {
    service.answers(
        heard ->
            heard.raw().length() > 64_000
                ? refusal("This model's maximum context length is 16000 tokens")
                : Wire.CHAT.says("Done"));
    String prompt = "START " + "word ".repeat(50_000) + "END";
    assertThat(bench.run(house("openai"), prompt).report()).isEqualTo("Done");
    Matcher file =
        Pattern.compile("START .*END.*All of it is in (\\S+txt)")
            .matcher(service.posts.getLast().raw());
    assertThat(file.find()).isTrue();
    assertThat(Path.of(file.group(1))).hasContent(prompt);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Range of input length should be [1, 98304]",
        "exceeded model token limit: 262144",
        "Prompt exceeds max length",
        "maximum prompt length is 131072",
        "input token count (1200000) exceeds the maximum number of tokens allowed (1048576)"
      })
  void eachServicesOverflowLeadsToASummary(String message) throws Exception {
    service.answersInTurn(Wire.CHAT.reads("a"), refusal(message), Wire.CHAT.says("Done"));
    assertThat(run(house("openai")).completed()).isTrue();
    assertThat(bench.events(Event.Compacted.class)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFilterThatEndsTheReplyOrForbidsTheRequestIsRepairedToo(boolean inReply) throws Exception {
    bench.write("a", "FORBIDDEN");
    Service.Answer filtered =
        inReply
            ? Service.events("{'choices':[{'delta':{},'finish_reason':'content_filter'}]}")
            : Service.status(403, "{'error':'Your input was flagged'}");
    service.answers(
        heard ->
            heard.raw().contains("FORBIDDEN")
                ? filtered
                : service.posts.size() == 1 ? Wire.CHAT.reads("a") : Wire.CHAT.says("Done"));
    assertThat(run(house("openai")).report()).isEqualTo("Done");
    assertThat(service.posts).hasSize(3);
  }

  @Test
  void aSloppyCallThatTheServiceRefusesIsTriedAgain() throws Exception {
    service.answersInTurn(
        Service.status(
            400, "{'error':{'code':'tool_use_failed','message':'Read did not match schema'}}"),
        Wire.CHAT.says("Done"));
    assertThat(run(house("openai")).report()).isEqualTo("Done");
    assertThat(bench.notices()).isEmpty();
  }

  @Test
  void aUserMessageThatMayNotFollowAToolsGetsOneInBetween() throws Exception {
    service.answersInTurn(
        Wire.CHAT.answer(Script.call("Camera", Map.of())),
        refusal("Unexpected role 'user' after role 'tool'"),
        Wire.CHAT.says("Done"));
    run(house("openai").tool(camera(false)));
    assertThat(service.lastBody().findValuesAsString("role")).endsWith("tool", "assistant", "user");
  }
}
