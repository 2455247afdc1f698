package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.Json;
import dev.deputy.event.Approver;
import dev.deputy.event.Decision;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import dev.deputy.testkit.Script;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.Tool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks that matter only when something changes between two gates, or below another guard. */
class GateOrderTest extends EngineTest {
  record None() {}

  private static Tool<None> publisher(List<String> ran) {
    return Tool.of("Publish", "Changes things.", None.class, unused -> ran.add("published"));
  }

  @Test
  void limitsAreCheckedAgainAfterAnApproval() throws Exception {
    model.agent("main").calls("Write", file("a", "x")).says("ok");
    var open = new CompletableFuture<Session>();
    Approver approver =
        unused -> {
          open.join().mode(PermissionMode.PLAN);
          return Decision.allow();
        };
    try (Deputy deputy = bench.builder().approver(approver).build();
        Session session = deputy.newSession()) {
      open.complete(session);
      session.run("Go");
    }
    assertThat(model.results("main").getFirst()).contains("plan mode allows no changes");
    assertThat(bench.path("a")).doesNotExist();
  }

  @Test
  void hooksJudgeInputThatAnApproverEdited() throws Exception {
    model.agent("main").calls("Write", file("a", "x")).says("ok");
    bench.run(
        bench
            .builder()
            .approver(
                unused -> Decision.allow(Json.object("file_path", "forbidden", "content", "x")))
            .hook(
                "PreToolUse",
                "Write",
                input ->
                    Json.write(input).contains("forbidden")
                        ? Json.object("decision", "block", "reason", "NO")
                        : Json.object()),
        "Go");
    assertThat(model.results("main").getFirst()).contains("NO");
    assertThat(bench.path("forbidden")).doesNotExist();
  }

  @Test
  void planModeRefusesAnOutsideTool() throws Exception {
    List<String> ran = new ArrayList<>();
    model.agent("main").calls("Publish", Map.of()).says("ok");
    bench.run(
        bench.builder().tool(publisher(ran)).allow("Publish").permissionMode(PermissionMode.PLAN),
        "Go");
    assertThat(ran).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"'',0", "tools: Publish,1"})
  void underWritesALibraryToolMustBeNamed(String header, int runs) throws Exception {
    List<String> ran = new ArrayList<>();
    bench.agent("w", "writes: []", header);
    model.agent("w").calls("Publish", Map.of()).says("r");
    bench.delegate(bench.builder().tool(publisher(ran)).allow("Publish"), "w");
    assertThat(ran).hasSize(runs);
    assertThat(offered("w").contains("Publish")).isEqualTo(runs == 1);
  }

  @Test
  void aSkillsGuardBindsDescendants() throws Exception {
    bench.write(
        ".claude/skills/s/SKILL.md",
        "---\ndescription: Guards\nhooks: "
            + hook("PreToolUse", "Write", "exit 2")
            + "\n---\nCareful");
    bench.agent("w");
    model.agent("main").calls("Skill", Map.of("skill", "s")).delegates("w", "x").says("ok");
    model.agent("w").calls("Write", file("a", "x")).says("r");
    assertThat(bench.run(bypassing(), "Go").tally().denied()).containsKey("Write");
    assertThat(bench.path("a")).doesNotExist();
  }

  @Test
  void theCallsOfACutOffReplyDoNotRun() throws Exception {
    model
        .agent("main")
        .then(
            unused ->
                new Reply(
                    List.of(Script.call("Write", file("a", "half"))), Reply.Stop.CUT, Usage.NONE))
        .says("ok");
    bench.run(bypassing(), "Go");
    assertThat(model.results("main").getFirst()).contains("cut off");
    assertThat(bench.path("a")).doesNotExist();
  }
}
