package dev.deputy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Json;
import dev.deputy.model.ModelRequest;
import dev.deputy.testkit.Script;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

class CommandLineTest extends ProgramTest {
  private void delegation() throws IOException {
    bench.agent("w", "tools: Read, Grep, Glob, Bash");
    model.agent("main").delegates("w", "Look").says("ANSWER");
    model.agent("w").calls("Bash", Map.of("command", "touch x")).says("REPORT");
  }

  @Test
  void textGoesToStdoutAndPipedTextIsOnlyData() throws Exception {
    delegation();
    Ran ran = run("a diff with @agent-nobody", "-p", "Go");
    assertThat(ran.out()).isEqualTo("ANSWER\n");
    assertThat(ran.err()).contains("denied: Bash x1");
    assertThat(model.lastRequest("main").text()).contains("Go\\n\\na diff");
  }

  @Test
  void streamJsonTellsTheWholeRun() throws Exception {
    delegation();
    List<JsonNode> lines =
        run("Go", "-p", "--output-format", "stream-json").out().lines().map(Json::parse).toList();
    assertThat(lines)
        .extracting(line -> Json.text(line, "subtype"))
        .containsSubsequence(
            "init", "task_started", "permission_denied", "task_notification", "success");
    assertThat(lines.getLast().at("/permission_denials/0/tool_name").asString()).isEqualTo("Bash");
    assertThat(lines.getLast().path("total_cost_usd").asDouble()).isPositive();
  }

  @Test
  void theExitCodeTellsTheTruth() throws Exception {
    delegation();
    assertThat(run("", "-p", "Go", "--max-turns", "1").status()).isOne();
    assertThat(run("", "-p", "Go", "--modle", "x").status()).isEqualTo(2);
    assertThat(run("", "-p", "Go", "--agent", "nobody").err())
        .startsWith("deputy: There is no agent")
        .hasLineCount(1);
  }

  @Test
  void firstRequestsStaySmall() throws Exception {
    delegation();
    run("", "-p", "Go");
    assertThat(model.requests("main").getFirst().text()).hasSizeLessThan(12_000);
    assertThat(model.requests("w").getFirst().text()).hasSizeLessThan(6000);
  }

  /**
   * The server rebuilds each request from the wire, less its cache marks, which WireTest covers.
   */
  @Test
  void laterRequestsSiblingsForksAndResumesKeepTheirPrefix() throws Exception {
    bench.agent("w");
    bench.write("CLAUDE.md", "Rules");
    bench.commit();
    model
        .agent("main")
        .then(
            _ ->
                Script.reply(
                    Script.delegation("w", "one", false),
                    Script.delegation("w", "two", false),
                    Script.delegation("fork", "[[fork]]", false)))
        .says("ok");
    model.agent("w").says("r");
    model.agent("fork").says("r");
    run("", "-p", "Go");
    run("", "-p", "More", "--continue");
    Function<ModelRequest, String> open =
        request ->
            Json.write(
                    List.of(request.model(), request.tools(), request.system(), request.messages()))
                .replaceFirst("]]$", "");
    List<String> main = model.requests("main").stream().map(open).toList();
    assertThat(main).hasSize(3);
    assertThat(main.get(1)).startsWith(main.get(0));
    assertThat(main.get(2)).startsWith(main.get(1));
    assertThat(open.apply(model.lastRequest("fork"))).startsWith(main.get(0));
    assertThat(
            model.requests("w").stream()
                .map(open)
                .map(text -> text.substring(0, text.lastIndexOf("\"text\"")))
                .distinct())
        .singleElement()
        .asString()
        .contains("Rules");
  }

  @Test
  void agentsListsChecksAndExplains() throws Exception {
    bench.agent("Explore", "model: haiku");
    bench.agent("bad", "maxTurns: x");
    assertThat(run("", "agents").out())
        .contains("shadowed by .claude/agents/Explore.md", "does not load");
    assertThat(run("", "agents", "explain", "Explore").out())
        .containsPattern("model +the definition +anthropic/claude-haiku");
    Ran check = run("", "agents", "check", "--json");
    assertThat(check.status()).isOne();
    assertThat(Json.parse(check.out()).findValues("loads"))
        .extracting(JsonNode::asBoolean)
        .containsExactly(true, false);
  }

  @Test
  void sessionsAreListedShownAndRemoved() throws Exception {
    delegation();
    run("", "-p", "FIRST-PROMPT");
    String id = Json.text(Json.parse(run("", "sessions", "--json").out()).path(0), "id");
    assertThat(run("", "show").out()).contains("FIRST-PROMPT", "  w ", "completed");
    assertThat(run("", "show", id, "w").out())
        .contains(
            "System prompt for anthropic/claude-sonnet", "[[w]]", "REPORT", "denied: Bash x1");
    run("", "sessions", "rm", id);
    assertThat(run("", "show").status()).isOne();
  }

  @Test
  void theDemoMeasuresItsOwnRun() {
    assertThat(run("", "demo").out())
        .contains("a script, not an AI")
        .containsPattern("9\\d% stayed out");
  }

  @ParameterizedTest
  @EnumSource(Command.class)
  void everyCommandsHelpHasAnExample(Command command) {
    assertThat(run("", command.word(), "--help").out()).contains("Example:\n  " + command.example);
  }

  @Test
  void bashCompletesCommandsAndFlags() throws Exception {
    String script =
        run("", "completion", "bash").out()
            + "\nCOMP_WORDS=(deputy map w --jo); COMP_CWORD=3; _deputy; echo $COMPREPLY";
    assertThat(Programs.output(inProject("bash", "-c", script))).isEqualTo("--jobs\n");
  }

  @Test
  void thePageShowsAllTextAsTextInABrowser() throws Exception {
    Programs.require("chromium");
    String hostile = "\"></pre><script>document.title='RAN'</script><img src=x> 合同";
    bench.agent("w");
    model.agent("main").delegates("w", hostile).says(hostile);
    model.agent("w").says(hostile);
    run("", "-p", hostile);
    run("", "show", "--html", "run.html");
    String dom =
        Programs.output(
            inProject(
                "chromium",
                "--headless",
                "--no-sandbox",
                "--disable-gpu",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--dump-dom",
                bench.path("run.html").toUri().toString()));
    org.jsoup.nodes.Document page = org.jsoup.Jsoup.parse(dom);
    assertThat(page.select("script, img")).isEmpty();
    assertThat(page.select("summary.row")).hasSize(2);
    assertThat(page.select(".said pre").eachText()).containsExactly(hostile, hostile);
  }
}
