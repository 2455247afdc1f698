package dev.deputy.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Json;
import dev.deputy.testkit.Script;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** {@code deputy acp}, with the official TypeScript SDK as the editor. */
class AcpTest extends ProgramTest {
  /**
   * What the editor got: updates, questions and each step's result. The SDK checks their shapes.
   */
  private List<JsonNode> drive(Object... steps) throws Exception {
    return Programs.output(
            inProject(
                "node",
                Programs.node("acp-editor.js"),
                deputy.toString(),
                Json.write(List.of(steps))))
        .lines()
        .map(Json::parse)
        .toList();
  }

  private static Stream<JsonNode> updates(List<JsonNode> heard, String kind) {
    return heard.stream().filter(each -> Json.text(each, "sessionUpdate").equals(kind));
  }

  private static String said(List<JsonNode> heard) {
    return updates(heard, "agent_message_chunk")
        .map(chunk -> chunk.at("/content/text").asString())
        .collect(joining());
  }

  private static JsonNode open(Object... more) {
    return Json.object("method", "session/new", "mcpServers", List.of()).setAll(Json.object(more));
  }

  private static JsonNode prompt(String text, String answer) {
    return Json.object(
        "method",
        "session/prompt",
        "prompt",
        List.of(Map.of("type", "text", "text", text)),
        "answer",
        answer);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSubagentIsANestedCallWhoseEditIsApprovedByName(boolean background) throws Exception {
    bench.agent("fixer");
    bench.write("a.txt", "old");
    model
        .agent("main")
        .then(_ -> Script.reply(Script.delegation("fixer", "Fix it", background)))
        .says("All fixed");
    model
        .agent("fixer")
        .calls("Edit", Map.of("file_path", "a.txt", "old_string", "old", "new_string", "new"))
        .says("Changed a.txt");
    List<JsonNode> heard = drive(open(), prompt("Go", "allow_once"));
    List<JsonNode> calls = updates(heard, "tool_call").toList();
    assertThat(calls).hasSize(2);
    assertThat(calls.getLast().at("/_meta/parentToolCallId"))
        .isEqualTo(calls.getFirst().path("toolCallId"));
    JsonNode question =
        heard.stream()
            .filter(each -> each.has("options"))
            .findFirst()
            .orElseThrow()
            .path("toolCall");
    assertThat(Json.text(question, "title")).isEqualTo("fixer › Edit a.txt");
    assertThat(Json.textMap(question.at("/content/0")))
        .containsEntry("type", "diff")
        .containsEntry("newText", "new");
    assertThat(Json.write(updates(heard, "tool_call_update").toList().getLast()))
        .contains("completed", "Changed a.txt", "files changed: a.txt");
    assertThat(said(heard)).contains("All fixed");
    assertThat(Json.text(heard.getLast(), "stopReason")).isEqualTo("end_turn");
    assertThat(bench.read("a.txt")).isEqualTo("new");
  }

  @ParameterizedTest
  @CsvSource({"reject_once,end_turn", "cancel,cancelled"})
  void aRefusedOrCancelledCallDoesNotRun(String answer, String reason) throws Exception {
    model.agent("main").calls("Bash", Map.of("command", "touch made")).says("ok");
    assertThat(Json.text(drive(open(), prompt("Go", answer)).getLast(), "stopReason"))
        .isEqualTo(reason);
    assertThat(bench.path("made")).doesNotExist();
  }

  @Test
  void modesCommandsAndTheEditorsServersApply() throws Exception {
    bench.write(".claude/commands/note.md", "Write down $ARGUMENTS");
    model
        .agent("main")
        .calls("Write", Map.of("file_path", "n.txt", "content", "x"))
        .calls("mcp__many__tool_1", Map.of())
        .says("ok");
    bench.env().put("MCP_CONNECT_TIMEOUT_MS", "60000");
    List<JsonNode> heard =
        drive(
            open(
                "mcpServers",
                List.of(
                    Map.of(
                        "name",
                        "many",
                        "command",
                        "node",
                        "args",
                        List.of(Programs.node("many-tools.js"), "3"),
                        "env",
                        List.of()))),
            Json.object("method", "session/set_mode", "modeId", "bypassPermissions"),
            Json.object("method", "session/set_mode", "modeId", "acceptEdits"),
            prompt("/note the milk", "allow_always"));
    assertThat(Json.write(updates(heard, "available_commands_update").toList()))
        .contains("\"note\"");
    assertThat(heard)
        .filteredOn(each -> each.has("error"))
        .singleElement()
        .asString()
        .contains("allow-dangerously");
    assertThat(heard).filteredOn(each -> each.has("options")).hasSize(1);
    assertThat(model.results("main")).containsExactly("Created n.txt", "ran tool_1");
    assertThat(model.lastRequest("main").text()).contains("Write down the milk");
  }

  @Test
  void aLaterProcessLoadsTheSession() throws Exception {
    model
        .agent("main")
        .calls("Read", Map.of("file_path", "missing"))
        .says("First answer")
        .says("Second answer");
    String id =
        drive(open(), prompt("First question", "")).stream()
            .filter(each -> each.has("modes"))
            .findFirst()
            .orElseThrow()
            .path("sessionId")
            .asString();
    List<JsonNode> heard =
        drive(
            Json.object("method", "session/list"),
            open("method", "session/load", "sessionId", id),
            Json.object(
                "method",
                "session/prompt",
                "prompt",
                List.of(
                    Map.of(
                        "type",
                        "resource_link",
                        "name",
                        "f",
                        "uri",
                        bench.write("a b.txt", "LINKED").toUri() + "#L1:1"))));
    assertThat(model.lastRequest("main").text()).contains("LINKED");
    assertThat(updates(heard, "tool_call_update").map(call -> Json.text(call, "status")))
        .containsExactly("failed");
    assertThat(heard.getFirst().at("/sessions/0/title").asString()).isEqualTo("First question");
    assertThat(
            updates(heard, "user_message_chunk").map(chunk -> chunk.at("/content/text").asString()))
        .containsExactly("First question");
    assertThat(said(heard)).isEqualTo("First answer\n\nSecond answer\n\n");
  }
}
