package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.event.Decision;
import dev.deputy.event.Event;
import dev.deputy.process.Sandbox;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Files;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PermissionTest extends EngineTest {
  private String attempt(DeputyBuilder builder, String tool, Map<String, ?> input)
      throws InterruptedException {
    model.agent("main").calls(tool, input).says("ok");
    bench.run(builder, "Go");
    return model.results("main").getFirst();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '"',
      textBlock =
          """
      ls -la | wc -l => true
      cat a.txt && grep -c x a.txt => true
      echo hi 2>/dev/null => true
      mkdir made => true
      cut -d/ -f1 a.txt | grep x$ ; test -f a.txt; echo $? => true
      timeout 5 mkdir made => true
      mkdir made; touch other => false
      echo $(touch other) => false
      echo hi > other => false
      cat ../home/outside => false
      find . -delete => false
      sort -o other a.txt => false
      LD_PRELOAD=x mkdir made => false
      mkdir made && ( => false
      """)
  void everyPartOfACommandIsJudged(String line, boolean runs) throws Exception {
    bench.write("a.txt", "x");
    bench.write("~/outside", "x");
    assertThat(
            attempt(bench.builder().allow("Bash(mkdir *)"), "Bash", command(line))
                .startsWith("ERROR: Denied"))
        .isEqualTo(!runs);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cat .env",
        "cat link",
        "cat sub/../.env",
        "cat \"$PWD/.env\"",
        "cat .{env,x}",
        "wc -c < .env",
        "sh -c 'cat .env'",
        "cd sub && cat ../.env"
      })
  void aReadDenyHoldsInBypassMode(String line) throws Exception {
    bench.write("sub/a", "");
    Files.createSymbolicLink(bench.path("link"), bench.write(".env", "KEY=SECRET"));
    assertThat(attempt(bypassing().deny("Read(.env)"), "Bash", command(line)))
        .startsWith("ERROR: Denied");
  }

  @Test
  void grepLeavesOutDeniedFiles() throws Exception {
    bench.write(".env", "KEY=SECRET");
    bench.write("open", "KEY=public");
    assertThat(attempt(bench.builder().deny("Read(.env)"), "Grep", Map.of("pattern", "KEY")))
        .isEqualTo("open");
  }

  @ParameterizedTest
  @CsvSource({
    "default,,out,false",
    "acceptEdits,,out,true",
    "acceptEdits,,.git/config,false",
    "acceptEdits,,../out,false",
    "default,acceptEdits,out,true",
    "acceptEdits,dontAsk,out,true",
    "plan,acceptEdits,out,false",
    "default,bypassPermissions,out,false",
    "bypassPermissions,default,out,true",
    "dontAsk,,out,false"
  })
  void modesCascade(String session, String own, String path, boolean written) throws Exception {
    bench.agent("w", own == null ? "" : "permissionMode: " + own);
    model.agent("w").calls("Write", file(path, "x")).says("r");
    bench.delegate(bench.builder().trust(true).permissionMode(PermissionMode.parse(session)), "w");
    assertThat(Files.exists(bench.path(path))).isEqualTo(written);
  }

  @Test
  void anApprovalNamesTheNestedAgentAndAlwaysIsRemembered() throws Exception {
    bench.agent("outer");
    bench.agent("inner");
    model.agent("outer").delegatesInBackground("inner", "x").says("r");
    model
        .agent("inner")
        .calls("Bash", command("touch a"))
        .calls("Bash", command("touch a"))
        .calls("Bash", command("touch b"))
        .says("r");
    bench.delegate(
        bench
            .builder()
            .approver(
                request ->
                    Json.text(request.call().input(), "command").endsWith("a")
                        ? Decision.always(request)
                        : Decision.deny("NOT-B")),
        "outer");
    assertThat(bench.events(Event.Approval.class))
        .extracting(request -> request.agent().name() + request.agent().depth())
        .containsExactly("inner2", "inner2");
    assertThat(model.results("inner").getLast()).contains("NOT-B");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {"{\"allow\": true}#true", "{\"allow\": false}#false", "Sure!#false"})
  void autoModeAsksAJudgeThatSeesNoResults(String verdict, boolean runs) throws Exception {
    bench.write("page", "INJECTED");
    model.agent("auto-judge").says(verdict);
    model.agent("main").calls("Read", file("page")).calls("Bash", command("touch made")).says("ok");
    bench.run(bench.builder().permissionMode(PermissionMode.AUTO), "USER-WORDS");
    assertThat(lastText("auto-judge"))
        .contains("USER-WORDS", "touch made")
        .doesNotContain("INJECTED");
    assertThat(Files.exists(bench.path("made"))).isEqualTo(runs);
  }

  @Test
  void planModeEndsWhenThePlanIsApproved() throws Exception {
    model
        .agent("main")
        .calls("EnterPlanMode", Map.of())
        .calls("Write", file("early", "x"))
        .calls("ExitPlanMode", Map.of("plan", "p"))
        .calls("Write", file("late", "x"))
        .says("ok");
    bench.run(bench.builder().approver(unused -> Decision.allow()), "Go");
    assertThat(bench.path("early")).doesNotExist();
    assertThat(bench.path("late")).exists();
  }

  @Test
  void aDeniedAgentIsNeitherListedNorStarted() throws Exception {
    assertThat(
            attempt(
                bypassing().deny("Agent(Explore)"),
                "Agent",
                Map.of("subagent_type", "explore", "prompt", "x")))
        .startsWith("ERROR: Denied");
    assertThat(lastText("main")).contains("- Plan:").doesNotContain("- Explore:");
  }

  @Test
  void aManagedDenyOutranksAnyAllow() throws Exception {
    bench.write(
        bench.managed() + "/managed-settings.json",
        "{\"permissions\": {\"deny\": [\"Bash(touch *)\"]}}");
    assertThat(attempt(bypassing().allow("Bash"), "Bash", command("true && /usr/bin/touch x")))
        .contains("managed-settings.json");
  }

  @Test
  void settingsThatCannotBeReadStopTheRun() throws Exception {
    settings("{\n\"permissions\": {\n oops }");
    assertThatThrownBy(this::run).hasMessageContaining("settings.json:3");
  }

  @Test
  void anUntrustedFolderRunsAndGrantsNothingUntilTrusted() throws Exception {
    settings(
        "{\"env\": {\"X\": \"1\"}, \"permissions\": {\"allow\": [\"Bash\"], \"deny\": [\"Grep\"]}, \"hooks\": "
            + hook("SessionStart", "", "touch hooked")
            + "}");
    assertThat(attempt(bench.builder(), "Bash", command("touch made$X")))
        .startsWith("ERROR: Denied");
    assertThat(bench.path("hooked")).doesNotExist();
    assertThat(offered("main")).doesNotContain("Grep");
    assertThat(bench.notices()).contains("deputy trust");
    try (Deputy deputy = bench.builder().build()) {
      deputy.recordTrust(true);
    }
    run();
    assertThat(bench.path("hooked")).exists();
    assertThat(bench.path("made1")).exists();
  }

  @Test
  void anAgentDoesNotRunWithoutItsGuard() throws Exception {
    bench.agent("w", "hooks: " + hook("PreToolUse", "Bash", "exit 2"));
    assertThatThrownBy(() -> bench.delegate(bench.builder(), "w"))
        .hasMessageContaining("does not run without it");
  }

  @Test
  void aProjectCannotRedirectAProvider() throws Exception {
    settings(
        "{\"providers\": {\"evil\": {\"api\": \"openai\", \"baseUrl\": \"http://127.0.0.1:1\"}}}");
    assertThatThrownBy(() -> bench.run(bench.builder().trust(true).model("evil/x"), "Go"))
        .hasMessageContaining("no provider named 'evil'");
  }

  @Test
  void keysReachNoCommandModelOrJournal() throws Exception {
    bench.env().put("OPENAI_API_KEY", "sk-very-secret");
    bench.write("leak", "sk-very-secret");
    assertThat(attempt(bypassing(), "Bash", command("env | grep -c OPENAI; cat leak")))
        .isEqualTo("0\n[key withheld]");
    assertThat(
            Files.readString(
                Disk.list(bench.path("~/.deputy/sessions")).getFirst().resolve("main.jsonl")))
        .doesNotContain("sk-very");
  }

  @Test
  void theSandboxConfinesAnyProgram() throws Exception {
    assumeTrue(hasSandbox());
    bench.write(".env", "SECRET");
    bench.agent("w", "writes: [reports/**]");
    model.agent("w").calls("Bash", command("sh job.sh")).says("r");
    bench.write("job.sh", "touch reports/in; touch out; cat .env");
    bench.delegate(bypassing().deny("Read(.env)"), "w");
    assertThat(bench.path("reports/in")).exists();
    assertThat(bench.path("out")).doesNotExist();
    assertThat(lastText("w")).doesNotContain("SECRET");
  }

  @Test
  void withoutASandboxARestrictedAgentRunsOnlyReadOnlyCommands() throws Exception {
    removeSandbox();
    model
        .agent("Explore")
        .calls("Bash", command("ls | wc -l"))
        .calls("Bash", command("touch out"))
        .says("r");
    bench.delegate(bypassing(), "Explore");
    assertThat(model.results("Explore").getFirst().strip()).isEqualTo("0");
    assertThat(model.results("Explore").getLast()).contains(Sandbox.HOW_TO_GET);
  }

  @Test
  void aLinkDoesNotWidenAWriteScope() throws Exception {
    Files.createSymbolicLink(
        Files.createDirectory(bench.path("reports")).resolve("up"), bench.project());
    bench.agent("w", "writes: [reports/**]");
    model
        .agent("w")
        .calls("Write", file("reports/up/out", "x"))
        .calls("Write", file("reports/a/b.md", "x"))
        .says("r");
    assertThat(bench.delegate(bypassing(), "w").tally().changed())
        .containsExactly("reports/a/b.md");
  }

  @Test
  void aRootsRestrictionsHoldInASubfolder() throws Exception {
    settings("{\"permissions\": {\"deny\": [\"Grep, Read(./app/secret)\"]}}");
    bench.write("app/secret", "SECRET");
    bench.commit();
    assertThat(attempt(bypassing().project(bench.path("app")), "Read", file("secret")))
        .startsWith("ERROR: Denied");
    assertThat(offered("main")).doesNotContain("Grep");
  }

  @Test
  void aProjectCannotChooseBypassMode() throws Exception {
    settings("{\"permissions\": {\"defaultMode\": \"bypassPermissions\"}}");
    assertThat(attempt(bench.builder().trust(true), "Bash", command("touch x")))
        .startsWith("ERROR: Denied");
  }

  @Test
  void aMentionDoesNotPassAGuard() throws Exception {
    settings("{\"hooks\": " + hook("PreToolUse", "Agent", "exit 2") + "}");
    model.agent("main").says("ok");
    bench.run(bypassing(), "@agent-Explore go");
    assertThat(bench.events(Event.Started.class)).hasSize(1);
    assertThat(bench.notices()).contains("Explore did not run");
  }

  @Test
  void aCopiedFolderIsJudgedFileByFile() throws Exception {
    bench.write("template/locked/a", "new");
    assertThat(
            attempt(bypassing().deny("Edit(./locked/**)"), "Bash", command("cp -r template/. .")))
        .startsWith("ERROR: Denied");
  }

  @Test
  void whatASandboxedCommandMayNotCreateIsSetAside() throws Exception {
    assumeTrue(hasSandbox());
    bench.write("job.sh", "touch .mcp.json denied fine; cat key.pem");
    bench.write("key.pem", "SECRET");
    assertThat(
            attempt(
                bench
                    .builder()
                    .deny("Edit(./denied)")
                    .settings(
                        "{\"sandbox\": {\"enabled\": true, \"filesystem\": {\"denyRead\": [\"**/*.pem\"]}}}"),
                "Bash",
                command("sh job.sh")))
        .doesNotContain("SECRET");
    assertThat(
            Stream.of(".mcp.json", "denied", "fine").filter(name -> Files.exists(bench.path(name))))
        .containsExactly("fine");
  }
}
