package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.Deputy;
import dev.deputy.model.Block;
import dev.deputy.testkit.Script;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Prompts as people type them, and what agents are told of each other. */
class PromptsTest extends EngineTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "at run (node_modules/@agent-kit/core/index.js:3)",
        "import x from '@agent-kit/core'",
        "What does @agent-w do?",
        "@agent-w是做什么的？"
      })
  void aPackageNameOrAQuestionStartsNoAgent(String prompt) throws Exception {
    bench.agent("w");
    model.agent("main").says("ok");
    assertThat(bench.run(bench.builder(), prompt).completed()).isTrue();
    assertThat(model.requests("w")).isEmpty();
  }

  @Test
  void aFileAfterAnAtSignIsAttachedIfItMayBeRead() throws Exception {
    bench.write("umowa żółć.txt", "PELICAN");
    bench.write("b.txt", "HERON");
    bench.write(".env", "PLUM");
    bench.write("~/c.txt", "PLUM");
    model.agent("main").says("ok");
    bench.run(
        bench.builder().deny("Read(.env)"),
        "Compare @\"umowa żółć.txt\" with @b.txt, @.env, @../home/c.txt and @nothing.");
    assertThat(lastText("main")).contains("PELICAN", "HERON").doesNotContain("PLUM");
  }

  @Test
  void theListOfAgentsSaysWhatEachCannotDo() throws Exception {
    bench.agent("reader", "tools: Read, Grep");
    bench.agent("writer", "disallowedTools: Bash");
    model.agent("main").says("ok");
    run();
    assertThat(lastText("main"))
        .contains("The reader agent (read-only)", "The writer agent (no commands)");
  }

  @Test
  void aReportBeforeASignOffReachesTheParent() throws Exception {
    bench.agent("w");
    model
        .agent("w")
        .then(
            request ->
                Script.reply(
                    new Block.Words("FINDING " + "detail ".repeat(60)),
                    Script.call("TodoWrite", Map.of("todos", List.of()))))
        .says("See above.");
    assertThat(bench.delegate(bench.builder(), "w").report())
        .startsWith("FINDING")
        .endsWith("See above.");
  }

  @Test
  void aResumedSessionGetsTodaysGitStatus() throws Exception {
    bench.commit();
    model.agent("main").says("ok");
    run();
    bench.git("checkout", "-q", "-b", "tuesday");
    try (Deputy deputy = bench.builder().build()) {
      deputy.resume(deputy.sessions().list(null).findFirst().orElseThrow().id()).run("Again");
    }
    assertThat(lastText("main")).contains("tuesday");
  }
}
