package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.Deputy;
import dev.deputy.event.Outcome;
import dev.deputy.testkit.ScriptedModel;
import dev.deputy.testkit.Workbench;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class UsesTest {
  @AutoClose final Workbench shared = new Workbench();
  final ScriptedModel model = shared.model();
  final List<String> log = new CopyOnWriteArrayList<>();
  final Uses uses = new Uses(shared.project(), model, log::add);

  @Test
  void theReviewerCannotWrite() throws Exception {
    try (var bench = new Workbench().copy(Path.of("project"))) {
      bench
          .model()
          .agent("reviewer")
          .calls("Write", Map.of("file_path", "discount.py", "content", ""))
          .says("Done");
      Outcome outcome = bench.delegate(bench.builder().allow("Write"), "reviewer");
      assertThat(outcome.tally().denied()).containsKey("Write");
    }
  }

  @Test
  void anAgentFromAFolderRunsAloneAndInABatch() throws Exception {
    shared.copy(Path.of("project"));
    model.agent("reviewer").says("Line 2 is wrong.");
    assertThat(uses.review()).startsWith("Line 2 is wrong.\nstatus: completed");
    try (Deputy deputy = shared.builder().build()) {
      assertThat(uses.reviewAll(deputy).completed()).isOne();
    }
  }

  @Test
  void recordsGoInAndComeOut() throws Exception {
    model
        .agent("clerk")
        .calls("Payments", Map.of("number", "FV/41"))
        .says("{\"paid\": true, \"reason\": \"In full\"}");
    assertThat(uses.check(lookup -> lookup.number() + ": 1230.00"))
        .isEqualTo(new Uses.Verdict(true, "In full"));
    assertThat(model.results("clerk")).containsExactly("FV/41: 1230.00");
  }

  @Test
  void callbacksSeeDescendants() throws Exception {
    model.agent("main").delegates("general-purpose", "Tidy").says("Done");
    model
        .agent("general-purpose")
        .calls("Bash", Map.of("command", "ls"))
        .calls("Write", Map.of("file_path", "x", "content", ""))
        .says("Refused");
    assertThat(uses.supervise().completed()).isTrue();
    assertThat(model.results("general-purpose"))
        .containsExactly("ERROR: Denied. No shell.", "ERROR: Denied. Report it.");
    assertThat(log).anyMatch(line -> line.startsWith("general-purpose: Denied"));
  }
}
