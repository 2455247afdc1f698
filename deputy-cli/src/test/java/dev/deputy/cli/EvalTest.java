package dev.deputy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Disk;
import dev.deputy.testkit.Script;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvalTest extends ProgramTest {
  @Test
  void casesRunInACopyOnEachModelAndEachMissIsNamed() throws Exception {
    bench.agent("clerk");
    bench.write(
        ".claude/evals/good.yaml",
        "\uFEFFprompt: Unpaid?\r\nallowedTools: Write\r\nexpect:\r\n  delegatesTo: [clerk]\r\n  answer: FV/\\d+\r\n  files: {out.md: żółć}\r\n  command: test ! -e .claude/evals\r\n");
    bench.write(
        ".claude/evals/bad.yml",
        "prompt: Unpaid?\nexpect: {delegatesTo: auditor, answer: ['<b>'], command: exit 3}\n");
    model.agent("main").delegates("clerk", "x").says("FV/41");
    model.agent("clerk").calls("Write", Map.of("file_path", "out.md", "content", "żółć")).says("r");
    Ran ran =
        run(
            "",
            "eval",
            "--trust",
            "--model",
            "haiku",
            "--model",
            "sonnet",
            "--runs",
            "2",
            "--report",
            "report");
    assertThat(ran.status()).isOne();
    assertThat(ran.out())
        .containsPattern("good +2/2 passed.* 2/2 passed")
        .containsPattern("bad +0/2 passed");
    assertThat(bench.read("report/junit.xml"))
        .contains(
            "tests=\"8\" failures=\"4\"",
            "did not delegate to auditor",
            "lacks &lt;b&gt;",
            "`exit 3` failed");
    assertThat(Disk.list(bench.path("report"))).hasSize(10);
    assertThat(bench.path("out.md")).doesNotExist();
  }

  @Test
  void oneBudgetCoversAllRuns() throws Exception {
    bench.write(".claude/evals/a.yaml", "prompt: Hi\nexpect: {answer: ok}\n");
    model.agent("main").says("ok");
    assertThat(
            run("", "eval", "--runs", "3", "--max-budget-usd", "0.000001", "--report", "report")
                .err())
        .contains("the budget is spent");
    assertThat(model.requests("main")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "expect:~  answr: x|a.yaml:3: 'answr'",
        "expect:~  answer: ['(']|a.yaml:3: '('",
        "expect: [|a.yaml:",
        "agent: w|a.yaml:1: a case needs",
        "expect:~  command: touch x|not trusted"
      })
  void aCaseThatCannotRunNamesItsFileAndCostsNothing(String rest, String told) throws Exception {
    bench.write(".claude/evals/a.yaml", "prompt: Hi\n" + rest.replace('~', '\n'));
    assertThat(run("", "eval").err()).contains(told);
    assertThat(model.requests("main")).isEmpty();
  }

  @Test
  void diffAndUndoWorkOnTheLatestSession() throws Exception {
    model.agent("main").calls("Bash", Map.of("command", "echo new > a.txt")).says("ok");
    bench.write("a.txt", "old\n");
    run("", "-p", "Go", "--dangerously-skip-permissions");
    assertThat(run("", "diff").out()).contains("-old\n+new");
    assertThat(run("", "undo", "main").out()).contains("a.txt (changed while its command ran)");
    assertThat(bench.read("a.txt")).isEqualTo("old\n");
  }

  @ParameterizedTest
  @CsvSource({"**PASS** It is polite.,0", "FAIL. It would PASS with a greeting.,1"})
  void theJudgesFirstWordDecides(String verdict, int status) throws Exception {
    bench.write(".claude/evals/a.yaml", "prompt: Hi\nexpect: {judge: It is polite.}\n");
    model
        .agent("main")
        .then(
            request ->
                Script.text(
                    request.text().contains("Criterion: It is polite.") ? verdict : "Hello"));
    assertThat(run("", "eval", "--report", "report").status()).isEqualTo(status);
  }
}
