package dev.deputy.engine;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.Json;
import dev.deputy.event.Event;
import dev.deputy.testkit.Script;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SkillTest extends EngineTest {
  private void skill(String name, String header, String body) throws IOException {
    bench.write(
        ".claude/skills/" + name + "/SKILL.md",
        "---\ndescription: About " + name + "\n" + header + "\n---\n" + body);
  }

  @Test
  void aSkillIsListedByDescriptionAndLoadedWithItsArguments() throws Exception {
    skill("memo", "arguments: who", "BODY to $who, second $1, all $ARGUMENTS, costs \\$1 or $7");
    skill("hidden", "disable-model-invocation: yes", "x");
    model
        .agent("main")
        .calls("Skill", Map.of("skill", "memo", "args", "'Ann Lee' soon"))
        .calls("Skill", Map.of("skill", "hidden"))
        .says("ok");
    run();
    assertThat(model.requests("main").getFirst().text())
        .contains("About memo")
        .doesNotContain("BODY", "About hidden");
    assertThat(lastText("main"))
        .contains(
            "BODY to Ann Lee, second soon, all 'Ann Lee' soon, costs $1 or $7",
            "no skill named 'hidden'");
  }

  @Test
  void aSlashCommandRunsItsInlineCommandsAndGrantsForOnePrompt() throws Exception {
    bench.write(
        ".claude/commands/ops/ship.md",
        "---\nallowed-tools: Bash(touch *), Bash(expr *)\n---\nSum: !`expr 20 + 22`");
    model
        .agent("main")
        .calls("Bash", command("touch first"))
        .says("ok")
        .calls("Bash", command("touch second"))
        .says("ok");
    try (Deputy deputy = bench.builder().trust(true).build();
        Session session = deputy.newSession()) {
      assertThat(session.run("/ship !`touch injected`").tally().commands()).isOne();
      assertThat(session.run("Again").tally().denied()).containsKey("Bash");
      assertThatThrownBy(() -> session.run("/shipp")).hasMessageContaining("ops:ship");
    }
    assertThat(lastText("main")).contains("Sum: 42", "ARGUMENTS: ");
    assertThat(bench.path("injected")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({
    "false,Bash,,not trusted",
    "true,Read,,allowed-tools",
    "true,Bash,Bash(touch *),denies this"
  })
  void anInlineCommandMeetsTheGates(boolean trusted, String allowed, String denied, String cause)
      throws Exception {
    skill("s", "allowed-tools: " + allowed, "!`touch made`");
    assertThatThrownBy(
            () ->
                bench.run(
                    bench.builder().trust(trusted).deny(requireNonNullElse(denied, "WebFetch")),
                    "/s"))
        .hasMessageContaining(cause);
    assertThat(bench.path("made")).doesNotExist();
  }

  @Test
  void listedSkillsArePreloadedAndAMissingOneIsReported() throws Exception {
    skill("style", "", "HOUSE-STYLE");
    bench.agent("w", "skills: [style, gone]");
    model.agent("w").says("r");
    bench.delegate(bench.builder(), "w");
    assertThat(lastText("w")).contains("HOUSE-STYLE");
    assertThat(bench.notices()).contains("skill gone is missing");
  }

  @Test
  void aForkedSkillIsACleanSubagentUnderTheSkillsGuard() throws Exception {
    skill(
        "audit",
        "context: fork\nagent: w\nhooks: " + hook("PreToolUse", "Write", "exit 2"),
        "Audit $ARGUMENTS");
    bench.agent("w");
    model.agent("main").calls("Skill", Map.of("skill", "audit", "args", "billing")).says("ok");
    model.agent("w").calls("Write", file("out", "x")).says("FOUND");
    bench.run(bypassing(), "PRIVATE");
    assertThat(lastText("w")).contains("Audit billing").doesNotContain("PRIVATE");
    assertThat(lastText("main")).contains("FOUND", "denied: Write x1");
  }

  @Test
  void skillsCanBeTurnedOff() throws Exception {
    skill("s", "", "x");
    model.agent("main").says("ok");
    bench.run(bench.builder().skills(false), "/s");
    assertThat(lastText("main")).doesNotContain("About s");
  }

  @Test
  void anInstalledPluginBringsAgentsSkillsAndHooks() throws Exception {
    String root = "~/.claude/plugins/cache/market/kit/1.0/";
    bench.write("~/.claude/settings.json", "{\"enabledPlugins\": {\"kit@market\": true}}");
    bench.write(
        root + "agents/helper.md",
        "---\ndescription: d\npermissionMode: acceptEdits\nskills: tips\n---\nAt ${CLAUDE_PLUGIN_ROOT}");
    bench.write(root + "skills/tips/SKILL.md", "PLUGIN-TIPS");
    bench.write(
        root + "hooks/hooks.json",
        "{\"hooks\": " + hook("SubagentStart", "", "touch \"${CLAUDE_PLUGIN_ROOT}/ran\"") + "}");
    model.agent("kit:helper").calls("Write", file("out", "x")).says("r");
    assertThat(bench.delegate(bench.builder(), "kit:helper").tally().denied()).containsKey("Write");
    assertThat(lastText("kit:helper")).contains("PLUGIN-TIPS", "At " + bench.path(root));
    assertThat(bench.path(root + "ran")).exists();
    assertThat(bench.notices()).contains("permissionMode is ignored");
  }

  @Test
  void theGuideHasTheManual() throws Exception {
    model.agent("deputy-guide").says("r");
    bench.delegate(bench.builder(), "claude-code-guide");
    assertThat(lastText("deputy-guide")).contains("# Deputy");
  }

  @Test
  void memoryIsOneStoreFromASubfolderAndLocalMemoryStaysOutOfGit() throws Exception {
    bench.agent("w", "tools: Grep", "memory: local");
    bench.write("sub/a", "");
    bench.commit();
    String index = bench.path(".claude/agent-memory-local/w/MEMORY.md").toString();
    model
        .agent("w")
        .calls("Write", file(index, "LEARNED"))
        .calls("Write", file("elsewhere", "x"))
        .says("r");
    bench.delegate(bypassing().project(bench.path("sub")), "w");
    assertThat(bench.read(index)).isEqualTo("LEARNED");
    assertThat(bench.git("status", "--porcelain")).isEmpty();
  }

  @Test
  void parallelInstancesCannotOverwriteEachOthersNotes() throws Exception {
    var both = new CountDownLatch(2);
    bench.agent("w", "memory: project");
    model
        .agent("main")
        .then(
            unused ->
                Script.reply(
                    Script.delegation("w", "1", false), Script.delegation("w", "2", false)))
        .says("ok");
    model
        .agent("w")
        .then(
            unused -> {
              both.countDown();
              both.await();
              return Script.reply(
                  Script.call("Write", file(".claude/agent-memory/w/MEMORY.md", "mine")));
            })
        .says("r");
    bench.run(bench.builder().trust(true), "Go");
    assertThat(bench.events(Event.Answered.class))
        .filteredOn(answered -> answered.result().text().contains("Read it, then write again"))
        .hasSize(1);
  }

  @Test
  void aNotebookIsReadAndEditedByCell() throws Exception {
    bench.write(
        "a.ipynb",
        "{\"cells\": [{\"cell_type\": \"code\", \"source\": [\"1 + 1\"], \"outputs\": [{\"data\": {\"text/plain\": [\"OLD-OUTPUT\"]}}]}], \"nbformat\": 4}");
    model
        .agent("main")
        .calls("Read", file("a.ipynb"))
        .calls(
            "NotebookEdit",
            Map.of("notebook_path", "a.ipynb", "cell_id", "cell-0", "new_source", "a\nb"))
        .calls(
            "NotebookEdit",
            Map.of(
                "notebook_path",
                "a.ipynb",
                "edit_mode",
                "insert",
                "cell_type",
                "markdown",
                "new_source",
                "Title"))
        .says("ok");
    bench.run(bypassing(), "Go");
    assertThat(model.results("main").getFirst()).contains("id cell-0", "OLD-OUTPUT");
    assertThat(Json.parse(bench.read("a.ipynb")).findValues("source").stream().map(Json::write))
        .containsExactly("[\"Title\"]", "[\"a\\n\",\"b\"]");
    assertThat(bench.read("a.ipynb")).startsWith("{\n \"cells\": [\n").doesNotContain("OLD-OUTPUT");
  }

  @Test
  void anArgumentInACommandStaysText() throws Exception {
    skill("s", "", "!`echo $0 \"$1\" '$0'`");
    model.agent("main").says("ok");
    bench.run(bypassing(), "/s O'Brien $(pwd)");
    assertThat(lastText("main")).contains("O'Brien $(pwd) O'Brien");
  }
}
