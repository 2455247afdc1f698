package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Json;
import dev.deputy.event.Outcome;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import dev.deputy.testkit.Script;
import dev.deputy.tool.Tool;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Models as they really behave: near misses, calls written as text, and going round in circles. */
class SloppyModelTest extends EngineTest {
  @Test
  void nearMissInputIsUnderstoodBeforeHooksSeeIt() throws Exception {
    bench.write("a.txt", "one\ntwo\n");
    List<JsonNode> seen = new CopyOnWriteArrayList<>();
    model
        .agent("main")
        .calls(
            "read",
            Map.of(
                "path",
                "a.txt",
                "offset",
                "null",
                "encoding",
                List.of(),
                "limit",
                " 1",
                "pages",
                ""))
        .calls(
            "functions.Grep<|channel|>x",
            Map.of("pattern", "two", "path", "", "outputMode", "content"))
        .calls("TodoWrite", Map.of("todos", "[{\"content\": \"x\", \"status\": \"pending\"}]"))
        .says("Done");
    bench.run(
        bench
            .builder()
            .hook(
                "PreToolUse",
                "Read",
                input -> {
                  seen.add(input.path("tool_input"));
                  return Json.object();
                }),
        "Go");
    assertThat(model.results("main")).noneMatch(result -> result.startsWith("ERROR"));
    assertThat(model.results("main").get(1)).contains("two");
    assertThat(seen).containsExactly(Json.object("file_path", bench.path("a.txt"), "limit", 1));
  }

  @Test
  void anOutsideToolKeepsEmptyTextAndCommas() throws Exception {
    record Update(@Nullable String note, @Nullable Integer count, List<String> tags) {}
    model
        .agent("main")
        .calls("Update", Map.of("note", "", "count", "", "tags", "a, b"))
        .says("Done");
    bench.run(
        bench.builder().tool(Tool.readOnly("Update", "Updates.", Update.class, update -> update)),
        "Go");
    assertThat(model.results("main")).containsExactly("{\"note\":\"\",\"tags\":[\"a, b\"]}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "I will look.\n<tool_call>\n{\"name\": \"read_file\", \"arguments\": {}}\n</tool_call>",
        "<function=Read>\n<parameter=file_path>\na\n</parameter>\n</function>",
        "{\"name\": \"Read\", \"arguments\": {\"file_path\": \"a\"}}",
        "First:\n```json\n{\n  \"name\": \"Read\",\n  \"parameters\": {}\n}\n```",
        "[TOOL_CALLS]Read{\"file_path\": \"a\"}",
        "<｜tool▁calls▁begin｜>Read",
        "[Read(file_path=\"a\")]"
      })
  void aCallWrittenAsTextIsNeverTheAnswer(String text) throws Exception {
    model.agent("main").says(text).says("A real answer");
    assertThat(run().report()).isEqualTo("A real answer");
    bench.agent("stubborn");
    model.agent("stubborn").says(text);
    assertThat(bench.delegate(bench.builder(), "stubborn").cause()).contains("as text");
    assertThat(model.requests("stubborn")).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Qwen writes `<tool_call>{…}` tags.",
        "```\n<tool_call>{\"name\": \"Read\", \"arguments\": {}}\n```\nThat is the format.",
        "{\"name\": \"Anna\", \"input\": 3}",
        "Read (the contract) first.",
        "It passes <function main at 0x7f3a2c> on.",
        "{\"name\": \"read\", \"args\": [\"fd\"]}",
        "```"
      })
  void anAnswerMayTalkAboutCalls(String text) throws Exception {
    model.agent("main").says(text).says("Sent back");
    assertThat(run().report()).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"missing,1,12", "present,1,22", "present,3,24"})
  void aRunThatRepeatsItselfIsWarnedOnceAndThenStopped(String name, int cycle, int requests)
      throws Exception {
    bench.write("present", "a\nb\nc\n");
    model
        .agent("main")
        .then(
            request ->
                request.text().contains("You must stop now")
                    ? Script.text("I was stuck")
                    : Script.reply(
                        Script.call(
                            "Read",
                            Map.of(
                                "file_path",
                                name,
                                "limit",
                                1 + request.messages().size() / 2 % cycle))));
    Outcome outcome = run();
    assertThat(outcome.status()).isEqualTo(Outcome.Status.PARTIAL);
    assertThat(outcome.cause()).contains("no progress");
    assertThat(outcome.report()).isEqualTo("I was stuck");
    assertThat(model.requests("main")).hasSize(requests);
    assertThat(occurrences(lastText("main"), "You keep repeating")).isOne();
  }

  @Test
  void delegatingTheSameTaskAgainAndAgainIsNoProgress() throws Exception {
    bench.agent("w");
    model.agent("w").says("Cannot");
    model.agent("main").delegates("w", "Try");
    assertThat(run().reason()).isEqualTo(Outcome.Reason.NO_PROGRESS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sleep 0; echo pending; false", "echo >> n; wc -l < n"})
  void pollingAndChangingResultsGoOn(String line) throws Exception {
    model
        .agent("main")
        .then(
            request ->
                request.messages().size() > 80
                    ? Script.text("Done")
                    : Script.reply(Script.call("Bash", command(line))));
    assertThat(bench.run(bypassing(), "Go").completed()).isTrue();
    assertThat(lastText("main")).doesNotContain("You keep repeating");
  }

  @Test
  void compactionThatGainsNothingIsWarnedOfAndThenStopped() throws Exception {
    var count = new AtomicInteger();
    model
        .contextWindow(16_000)
        .agent("main")
        .then(
            request ->
                request.text().contains("about to be replaced")
                    ? Script.text("long ".repeat(11_000))
                    : new Reply(
                        List.of(Script.call("Read", file("f" + count.incrementAndGet()))),
                        Reply.Stop.END,
                        Usage.of(14_000, 10, 0, 0)));
    Outcome outcome = run();
    assertThat(outcome.reason()).isEqualTo(Outcome.Reason.NO_PROGRESS);
    assertThat(outcome.cause()).contains("compaction");
    assertThat(occurrences(lastText("main"), "still full")).isOne();
  }

  @Test
  void resultsAndReportsFitASmallWindow() throws Exception {
    bench.write("big.txt", "合同 line of text\n".repeat(5000));
    bench.agent("w");
    model.agent("w").says("finding ".repeat(5000));
    model
        .contextWindow(16_000)
        .agent("main")
        .then(
            unused ->
                Script.reply(
                    Script.call("Read", file("big.txt")),
                    Script.call("Bash", command("seq 5000; exit 3")),
                    Script.delegation("w", "a", false),
                    Script.delegation("w", "b", false)))
        .says("Done");
    bench.run(bypassing(), "Go");
    assertThat(model.lastRequest("main").tokens()).isLessThan(12_800);
    assertThat(model.results("main").get(0)).contains("Go on with offset");
    assertThat(model.results("main").get(1)).contains("[Exit code 3]", "The whole result is in");
  }

  @Test
  void pollingMaySleepAndCheckInSeparateTurns() throws Exception {
    model
        .agent("main")
        .then(
            request ->
                request.messages().size() > 120
                    ? Script.text("Done")
                    : Script.reply(
                        Script.call(
                            "Bash",
                            command(
                                request.messages().size() % 4 == 1 ? "sleep 0" : "cat absent"))));
    assertThat(bench.run(bypassing(), "Go").completed()).isTrue();
  }

  @Test
  void aTestThatFailsAlikeButForItsTimingIsNoProgress() throws Exception {
    model.agent("main").calls("Bash", command("echo no wait: failed in 0.${RANDOM}s; false"));
    assertThat(bench.run(bypassing(), "Go").reason()).isEqualTo(Outcome.Reason.NO_PROGRESS);
    assertThat(model.requests("main")).hasSize(12);
  }
}
