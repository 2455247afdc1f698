package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the runtime checks or waits for before it accepts a report. */
class VerifyTest extends EngineTest {
  @Test
  void aClaimThatStaysFalseFailsAfterTwoMoreTries() throws Exception {
    bench.agent("w", "verify: test -f fixed.txt");
    model.agent("w").says("All fixed.");
    assertThat(bench.delegate(bypassing(), "w").receipt())
        .startsWith("status: failed (verify failed");
    assertThat(model.requests("w")).hasSize(3);
  }

  @Test
  void theOutputGoesBackAndAMendIsVerified() throws Exception {
    bench.agent("w", "verify: ls fixed.txt");
    model.agent("w").says("All fixed.").calls("Write", file("fixed.txt", "x")).says("Now it is.");
    assertThat(bench.delegate(bypassing(), "w").receipt())
        .startsWith("status: completed (verified by `ls fixed.txt`)");
    assertThat(lastText("w")).contains("No such file");
  }

  @Test
  void anUntrustedFoldersCheckDoesNotRunOrCount() throws Exception {
    bench.agent("w", "verify: touch ran");
    model.agent("w").says("r");
    assertThat(bench.delegate(bench.builder(), "w").receipt()).doesNotContain("verified");
    assertThat(bench.path("ran")).doesNotExist();
    assertThat(bench.notices()).contains("verify");
  }

  @Test
  void aSubagentThatWaitsForItsBackgroundCommandGetsTheResult() throws Exception {
    bench.agent("w");
    model
        .agent("w")
        .calls(
            "Bash", Map.of("command", "sleep 0.5; echo SUITE-$((40+2))", "run_in_background", true))
        .says("Waiting.")
        .says("They passed.");
    assertThat(bench.delegate(bypassing(), "w").cause()).isEmpty();
    assertThat(lastText("w")).contains("SUITE-42");
  }
}
