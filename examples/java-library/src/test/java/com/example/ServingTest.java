package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.event.Event;
import dev.deputy.testkit.Workbench;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ServingTest {
  @AutoClose final Workbench bench = new Workbench();

  @Test
  void anApprovalIsAnsweredAfterARestart() throws Exception {
    bench.write("homes/ala/todo.txt", "");
    bench
        .model()
        .agent("main")
        .calls("Write", Map.of("file_path", "done.txt", "content", "paid"))
        .says("Done");
    var asked = new CompletableFuture<Event.Approval>();
    try (Deputy deputy = bench.builder().build()) {
      Session session = new Serving(deputy, bench.path("homes")).open("ala");
      session.listen(
          event -> {
            if (event instanceof Event.Approval approval) {
              asked.complete(approval);
            }
          });
      var _ = session.send("Pay it.");
      asked.get();
      deputy.suspend(Duration.ofSeconds(10));
    }
    try (Deputy deputy = bench.builder().build()) {
      new Serving(deputy, bench.path("homes"))
          .approveAfterRestart("ala", asked.get().session().id(), asked.get().id());
    }
    assertThat(bench.read("homes/ala/done.txt")).isEqualTo("paid");
  }
}
