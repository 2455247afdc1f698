package dev.deputy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Json;
import dev.deputy.model.ToolSpec;
import dev.deputy.testkit.Script;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Programs written on the real Agent SDK and the real MCP client. */
class RealClientsTest extends ProgramTest {
  private JsonNode node(String script, String... arguments) throws Exception {
    String output =
        Programs.output(
            inProject(
                Stream.concat(
                        Stream.of("node", Programs.node(script), deputy.toString()),
                        Stream.of(arguments))
                    .toArray(String[]::new)));
    return Json.parse(output.lines().toList().getLast());
  }

  @Test
  void anSdkProgramBringsAgentsHooksApprovalsAndTools() throws Exception {
    model.agent("main").delegates("clerk", "Work").says("ANSWER");
    model
        .agent("clerk")
        .calls("mcp__shop__add", Map.of("a", 20, "b", 22))
        .calls("Bash", Map.of("command", "touch hooked"))
        .calls("Write", Map.of("file_path", "asked", "content", "model"))
        .says("r");
    JsonNode seen = node("agent-sdk.js", "features");
    assertThat(Json.text(seen, "result")).isEqualTo("ANSWER");
    assertThat(Json.texts(seen.path("kinds")))
        .contains(
            "init", "task_started", "task_notification", "stream_event", "assistant", "success");
    assertThat(model.results("clerk").subList(0, 2))
        .containsExactly("42", "ERROR: Denied. No shell here");
    assertThat(bench.read("asked")).isEqualTo("host");
    assertThat(model.lastRequest("main").tools())
        .extracting(ToolSpec::name)
        .contains("Read")
        .doesNotContain("WebFetch");
  }

  @Test
  void anSdkProgramSteersItsSession() throws Exception {
    model
        .agent("main")
        .then(_ -> Script.reply(Script.delegation("clerk", "Work", true)))
        .says("waiting")
        .says("first")
        .delegates("clerk", "Work")
        .says("third");
    model.agent("clerk").then(hangs(new CountDownLatch(1)));
    JsonNode seen = node("agent-sdk.js", "controls");
    assertThat(Json.texts(seen.path("results")))
        .containsExactly("completed", "aborted_streaming", "completed");
    assertThat(Json.text(seen, "mode")).isEqualTo("acceptEdits");
    assertThat(model.lastRequest("main").model()).contains("haiku");
  }

  @Test
  void anMcpClientCallsAgentsWithProgressCancellationAndGuards() throws Exception {
    bench.agent("w", "writes: []");
    bench.agent("slow");
    model.agent("w").calls("Write", Map.of("file_path", "out", "content", "x")).says("REPORT");
    model.agent("slow").then(hangs(new CountDownLatch(1)));
    JsonNode seen = node("mcp-client.js");
    assertThat(Json.texts(seen.path("tools"))).contains("w", "Explore");
    assertThat(Json.write(seen.path("result"))).contains("REPORT", "denied: Write x1");
    assertThat(Json.texts(seen.path("progress"))).contains("w: Write out");
    assertThat(run("", "show", Json.text(seen, "cancelled")).out())
        .containsPattern("slow .* stopped");
  }
}
