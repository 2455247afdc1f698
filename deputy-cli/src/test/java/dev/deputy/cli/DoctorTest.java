package dev.deputy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Json;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.ScriptedModel;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code doctor}, {@code models}, and words that only look like commands. */
class DoctorTest extends ProgramTest {
  /** A model that does what the trial asks. */
  private void obeys() {
    model
        .agent("main")
        .then(
            request -> {
              List<String> results = ScriptedModel.results(request);
              boolean delegates =
                  request.tools().stream().anyMatch(tool -> tool.name().equals("Agent"));
              return !results.isEmpty()
                  ? Script.text(results.getLast())
                  : Script.reply(
                      delegates
                          ? Script.delegation("checker", "Look it up", false)
                          : Script.call("Lookup", Map.of()));
            });
  }

  @Test
  void aWorkingModelPassesAndIsSentNothingOfTheUsers() throws Exception {
    bench.write("CLAUDE.md", "PRIVATE");
    bench.write("~/.claude/CLAUDE.md", "PRIVATE");
    bench.write(
        "~/.claude/settings.json",
        Json.write(
            Map.of(
                "model",
                "haiku",
                "env",
                Map.of("ANTHROPIC_BASE_URL", bench.env().remove("ANTHROPIC_BASE_URL")))));
    obeys();
    Ran ran = run("", "doctor");
    assertThat(ran.status()).as(ran.out()).isZero();
    assertThat(ran.out()).contains("claude-haiku-5-5 at " + server.url(), "warn  cache");
    assertThat(List.of("git", "request", "streaming", "tool call", "delegation", "usage", "window"))
        .allMatch(check -> ran.out().contains("ok    " + check));
    assertThat(model.requests("main"))
        .hasSize(6)
        .noneMatch(request -> request.text().contains("PRIVATE"));
    assertThat(run("", "sessions").out()).contains("No sessions");
  }

  @Test
  void eachFailureComesWithItsFix() {
    model.agent("main").says("I would rather chat.");
    Ran ran = run("", "doctor", "--json");
    assertThat(ran.status()).isOne();
    assertThat(
            Json.parse(ran.out())
                .valueStream()
                .filter(finding -> Json.text(finding, "status").equals("fail")))
        .singleElement()
        .matches(finding -> Json.text(finding, "fix").contains("--tool-call-parser"));
    bench.env().put("PATH", bench.project().toString());
    assertThat(run("", "doctor", "--model", "groq/x").out())
        .contains("apt install git", "bubblewrap", "export GROQ_API_KEY=");
  }

  @Test
  void modelsListsOnlyProvidersThatAreSetUp() {
    bench.env().put("DEEPSEEK_API_KEY", "the-s3cret");
    assertThat(run("", "models").out())
        .containsPattern("anthropic/claude-sonnet-5-5 +1,000,000 +2 +10 ")
        .contains("deepseek/deepseek-v4-pro")
        .doesNotContain("openai/", "the-s3cret");
    assertThat(run("", "models", "--all").out()).contains("GROQ_API_KEY");
    assertThat(run("", "models", "groq").out()).contains("groq/openai/gpt-oss-120b");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "docter",
        "Doctor",
        "agnets list",
        "modles --json",
        "sesions rm 3f",
        "shwo",
        "help",
        "--model haiku doctor",
        "login"
      })
  void aMistypedCommandReachesNoModel(String line) {
    Ran ran = run("", line.split(" "));
    assertThat(ran.status()).as(ran.err()).isEqualTo(2);
    assertThat(model.requests("main")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-p docter",
        "how are you",
        "test",
        "help me",
        "update the readme",
        "model the data in prices.csv"
      })
  void aPromptDoes(String line) {
    model.agent("main").says("Done");
    assertThat(run("", line.split(" ")).out()).isEqualTo("Done\n");
  }
}
