package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.Json;
import dev.deputy.event.Decision;
import dev.deputy.testkit.Script;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What hooks written for Claude Code rely on. */
class HookContractTest extends EngineTest {
  private void hooks(String event, Map<String, ?> handler) throws IOException {
    settings(
        Json.write(Map.of("hooks", Map.of(event, List.of(Map.of("hooks", List.of(handler)))))));
  }

  private List<JsonNode> rows(String file) throws IOException {
    return bench.read(file).lines().map(Json::parse).toList();
  }

  @Test
  void transcriptsHoldEachMessageOnceInTheShapeThatHooksParse() throws Exception {
    bench.agent(
        "w", "hooks: " + hook("Stop", "", "cp $(grep -o '/[^\"]*transcripts/a[^\"]*') child"));
    settings(
        "{\"hooks\": "
            + hook("Stop", "", "cp $(grep -o '/[^\"]*transcripts/main.jsonl') parent")
            + "}");
    model.agent("main").delegates("w", "Count").says("All done");
    model.agent("w").says("Seven");
    bench.run(bypassing(), "Go");
    assertThat(rows("parent"))
        .extracting(row -> row.at("/message/role").asString())
        .containsExactly("user", "assistant", "user", "assistant");
    assertThat(rows("parent").get(1).at("/message/content/0/name").asString()).isEqualTo("Agent");
    assertThat(rows("parent").get(2).at("/message/content/0/content").asString()).contains("Seven");
    assertThat(rows("child").getLast().at("/message/content/0/text").asString()).isEqualTo("Seven");
  }

  @Test
  void withoutHooksNoTranscriptIsWritten() throws Exception {
    model.agent("main").says("ok");
    try (Deputy deputy = bench.builder().build();
        Session session = deputy.newSession()) {
      session.run("Go");
      assertThat(session.folder().resolve("transcripts")).doesNotExist();
    }
  }

  @Test
  void sessionStartFiresForCompactAndClear() throws Exception {
    hooks("SessionStart", Map.of("command", "grep -o '\"source\":\"[a-z]*' | tee -a sources"));
    model.agent("main").says("ok");
    try (Deputy deputy = bypassing().build()) {
      Session first = deputy.newSession();
      first.run("Go");
      first.compact("");
      first.run("More");
      assertThat(lastText("main")).containsPattern("source\\W+compact");
      deputy.clear(first).run("Anew");
    }
    assertThat(bench.read("sources").replace("\"source\":\"", ""))
        .isEqualTo("startup\ncompact\nclear\n");
  }

  @Test
  void exportsAndTheSessionsIdReachCommandsInASandboxToo() throws Exception {
    hooks(
        "SessionStart",
        Map.of("command", "echo 'export REGION=\"far north\"' >> $CLAUDE_ENV_FILE"));
    bench.agent("w", "writes: [out/**]");
    var echo = command("echo $REGION $CLAUDE_CODE_SESSION_ID$DEPUTY_EXPORTS; touch out/x");
    model.agent("main").calls("Bash", echo).delegates("w", "Go").says("ok");
    model.agent("w").calls("Bash", echo).says("ok");
    try (Deputy deputy = bypassing().build();
        Session session = deputy.newSession()) {
      session.run("Go");
      assertThat(model.results("main").getFirst()).contains("far north " + session.id() + "\n");
      assumeTrue(hasSandbox());
      assertThat(model.results("w").getFirst()).contains("far north " + session.id());
    }
  }

  @Test
  void anAsyncHooksContextArrivesWithALaterTurn() throws Exception {
    hooks(
        "UserPromptSubmit",
        Map.of(
            "async",
            true,
            "command",
            "read < gate; echo '{\"hookSpecificOutput\": {\"additionalContext\": \"LATE-NEWS\"}}'"));
    new ProcessBuilder("mkfifo", bench.path("gate").toString()).start().waitFor();
    model
        .agent("main")
        .calls("Bash", command("echo > gate"))
        .then(
            request ->
                request.text().contains("LATE-NEWS")
                    ? Script.text("heard")
                    : Script.reply(
                        Script.call("Bash", command("echo " + request.messages().size()))));
    assertThat(bench.run(bypassing().maxTurns(1000), "Go").report()).isEqualTo("heard");
  }

  @ParameterizedTest
  @CsvSource({"Stop,true", "Stop,false", "UserPromptSubmit,true", "UserPromptSubmit,false"})
  void aRewakingHookIsHeardWhetherOrNotAnybodyIsPresent(String event, boolean present)
      throws Exception {
    hooks(
        event,
        Map.of(
            "asyncRewake",
            true,
            "command",
            "[ -e said ] && exit 0; touch said; echo LEAK-FOUND >&2; exit 2"));
    var heard = new CountDownLatch(1);
    model
        .agent("main")
        .then(
            request -> {
              if (request.text().contains("LEAK-FOUND")) {
                heard.countDown();
              }
              return Script.text("ok");
            });
    try (Deputy deputy =
            (present ? bypassing().approver(unused -> Decision.deny("no")) : bypassing()).build();
        Session session = deputy.newSession()) {
      session.run("Go");
      assertThat(heard.await(present ? 30 : 0, TimeUnit.SECONDS)).isTrue();
    }
  }

  @Test
  void responsesHaveTheDocumentedShapes() throws Exception {
    hooks("PostToolUse", Map.of("command", "cat >> seen"));
    model
        .agent("main")
        .calls("Write", file("a.txt", "one\ntwo\n"))
        .calls("Read", file("a.txt"))
        .calls("Edit", Map.of("file_path", "a.txt", "old_string", "two", "new_string", "2"))
        .calls("Grep", Map.of("pattern", "one", "glob", "*.txt"))
        .says("ok");
    bench.run(bypassing(), "Go");
    List<JsonNode> responses = rows("seen").stream().map(row -> row.path("tool_response")).toList();
    assertThat(responses.get(0).propertyNames())
        .contains("type", "filePath", "content", "structuredPatch", "originalFile");
    assertThat(responses.get(1).at("/file/content").asString()).isEqualTo("one\ntwo");
    assertThat(Json.textMap(responses.get(2)))
        .containsAllEntriesOf(
            Map.of(
                "oldString",
                "two",
                "newString",
                "2",
                "originalFile",
                "one\ntwo\n",
                "replaceAll",
                "false",
                "userModified",
                "false"));
    assertThat(Json.texts(responses.get(3).path("filenames"))).containsExactly("a.txt");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"sh tools/guard.sh", "true && sh \"./tools/guard.sh\"", "./tools/guard.sh"})
  void aRelativeGuardComesFromItsProjectInASubfolderAndAWorktree(String line) throws Exception {
    bench.write("tools/guard.sh", "#!/bin/sh\nexit 0\n").toFile().setExecutable(true);
    bench.write("web/tools/guard.sh", "exit 0\n");
    bench.agent("w", "isolation: worktree");
    settings("{\"hooks\": " + hook("PreToolUse", "Bash", line) + "}");
    bench.commit();
    bench.write("tools/guard.sh", "#!/bin/sh\necho NOT-HERE >&2; exit 2\n");
    model.agent("main").calls("Bash", command("true")).delegates("w", "Go").says("ok");
    model.agent("w").calls("Bash", command("true")).says("ok");
    bench.run(bypassing().project(bench.path("web")), "Go");
    assertThat(List.of(model.results("main").getFirst(), model.results("w").getFirst()))
        .allMatch(result -> result.contains("NOT-HERE"));
  }

  @Test
  void manyFailuresOfOneHookGiveOneMessage() throws Exception {
    hooks("PostToolUse", Map.of("command", "echo broken $$ >&2; exit 1"));
    model
        .agent("main")
        .calls("Glob", Map.of("pattern", "a"))
        .calls("Glob", Map.of("pattern", "b"))
        .says("ok");
    bench.run(bypassing(), "Go");
    assertThat(bench.notices().lines().filter(line -> line.contains("exited with 1"))).hasSize(1);
  }

  @Test
  void aLoopGoesOnPastTheCapWhileTheAgentWorks() throws Exception {
    hooks("Stop", Map.of("command", "[ $(wc -l < rounds) -ge 12 ] || exit 2"));
    model
        .agent("main")
        .then(
            request ->
                request.messages().getLast().results().isEmpty()
                    ? Script.reply(Script.call("Bash", command("echo >> rounds; wc -l rounds")))
                    : Script.text("round done"));
    assertThat(bench.run(bypassing(), "Go").completed()).isTrue();
    assertThat(bench.read("rounds")).hasSize(12);
  }

  @Test
  void aGuardWhoseVerdictBreaksOffBlocks() throws Exception {
    hooks("PreToolUse", Map.of("command", "echo '{\"decision\": \"block\"'"));
    model.agent("main").calls("Bash", command("touch ran")).says("ok");
    bench.run(bypassing(), "Go");
    assertThat(bench.path("ran")).doesNotExist();
  }
}
