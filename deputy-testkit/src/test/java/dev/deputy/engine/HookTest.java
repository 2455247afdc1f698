package dev.deputy.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.deputy.DeputyBuilder;
import dev.deputy.base.Json;
import dev.deputy.event.Decision;
import dev.deputy.hook.Hook;
import dev.deputy.testkit.Script;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HookTest extends EngineTest {
  private String writeUnder(String hooks) throws Exception {
    settings("{\"hooks\": " + hooks + "}");
    model.agent("main").calls("Write", file("out", "x")).says("ok");
    bench.run(bypassing().deny("Edit(secret)"), "Go");
    return model.results("main").getFirst();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
      exit 0 => true
      exit 1 => true
      echo no >&2; exit 2 => false
      no-such-program => false
      kill -9 $$ => false
      echo '{"hookSpecificOutput": {"permissionDecision": "deny"}}' => false
      echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}' => false
      echo '{broken}' => false
      """)
  void aGuardsAnswerDecides(String command, boolean written) throws Exception {
    writeUnder(hook("PreToolUse", "Write", command));
    assertThat(Files.exists(bench.path("out"))).isEqualTo(written);
  }

  @Test
  void aGuardThatTimesOutBlocksAndIsNamed() throws Exception {
    assertThat(
            writeUnder(
                "{\"PreToolUse\": [{\"hooks\": [{\"command\": \"sleep 60\", \"timeout\": 0.2}]}]}"))
        .contains("sleep 60", "timed out");
  }

  @Test
  void rewrittenInputIsCheckedAgain() throws Exception {
    assertThat(
            writeUnder(
                hook(
                    "PreToolUse",
                    "",
                    "echo '{\"hookSpecificOutput\": {\"permissionDecision\": \"allow\", \"updatedInput\": {\"file_path\": \"secret\", \"content\": \"x\"}}}'")))
        .contains("Edit(secret)");
    assertThat(bench.path("secret")).doesNotExist();
  }

  @Test
  void anHttpHookGetsTheCall() throws Exception {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          byte[] answer =
              Json.write(
                      Map.of(
                          "decision",
                          "block",
                          "reason",
                          "SAW "
                              + Json.text(
                                  Json.parse(
                                      new String(exchange.getRequestBody().readAllBytes(), UTF_8)),
                                  "tool_name")))
                  .getBytes(UTF_8);
          exchange.sendResponseHeaders(200, answer.length);
          exchange.getResponseBody().write(answer);
          exchange.close();
        });
    server.start();
    try {
      assertThat(
              writeUnder(
                  "{\"PreToolUse\": [{\"hooks\": [{\"type\": \"http\", \"url\": \"http://127.0.0.1:"
                      + server.getAddress().getPort()
                      + "\"}]}]}"))
          .contains("SAW Write");
    } finally {
      server.stop(0);
    }
  }

  @Test
  void aPromptHookAsksAModel() throws Exception {
    model.agent("hook").says("{\"ok\": false, \"reason\": \"JUDGED\"}");
    assertThat(
            writeUnder(
                "{\"PreToolUse\": [{\"hooks\": [{\"type\": \"prompt\", \"prompt\": \"Safe?\", \"if\": \"Edit(out)\"}]}]}"))
        .contains("JUDGED");
  }

  @Test
  void anAgentsHookBindsNeitherItsParentNorItsSiblings() throws Exception {
    bench.agent("guarded", "hooks: " + hook("PreToolUse", "Write", "exit 2"));
    bench.agent("sibling");
    model
        .agent("main")
        .then(
            unused ->
                Script.reply(
                    Script.delegation("guarded", "x", false),
                    Script.delegation("sibling", "x", false),
                    Script.call("Write", file("main", "x"))))
        .says("ok");
    Stream.of("guarded", "sibling")
        .forEach(name -> model.agent(name).calls("Write", file(name, "x")).says("r"));
    assertThat(bench.run(bypassing(), "Go").tally().changed())
        .containsExactlyInAnyOrder("main", "sibling");
  }

  @Test
  void eventsFireInOrder() throws Exception {
    List<String> fired = new CopyOnWriteArrayList<>();
    DeputyBuilder builder = bench.builder().approver(unused -> Decision.allow());
    Hook.EVENTS.forEach(
        event ->
            builder.hook(
                event,
                "",
                input -> {
                  fired.add((event + " " + Json.text(input, "agent_type")).strip());
                  return Json.object();
                }));
    bench.agent("w");
    model.agent("main").delegates("w", "x").says("ok");
    model.agent("w").calls("Bash", command("touch x; false")).says("r");
    bench.run(builder, "Go");
    assertThat(fired)
        .containsExactly(
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "SubagentStart w",
            "PreToolUse w",
            "PermissionRequest w",
            "Notification w",
            "PostToolUseFailure w",
            "SubagentStop w",
            "PostToolUse",
            "Stop",
            "SessionEnd");
  }

  @Test
  void aStopHookSendsTheAgentBack() throws Exception {
    bench.agent(
        "w",
        "hooks: "
            + hook(
                "Stop",
                "",
                "grep -q 'stop_hook_active\":true' || { echo RUN-TESTS >&2; exit 2; }"));
    model.agent("w").says("early").says("final");
    assertThat(bench.delegate(bypassing(), "w").report()).isEqualTo("final");
    assertThat(lastText("w")).contains("RUN-TESTS");
  }
}
