package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.event.BackgroundCommand;
import dev.deputy.event.Decision;
import dev.deputy.model.ModelRequest;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.ScriptedModel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Commands that outlast their call, and what a parent learns of the user's doings. */
class BackgroundTest extends EngineTest {
  private static String taskId(ModelRequest request) {
    return Pattern.compile("task_id: (b\\w+)")
        .matcher(request.text())
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  private void pipe(String name) throws Exception {
    assertThat(
            new ProcessBuilder("mkfifo", bench.home().resolve(name).toString()).start().waitFor())
        .isZero();
  }

  @Test
  void waitGivesOnlyNewOutputAndThenTheEnd() throws Exception {
    pipe("go");
    bench.agent("w", "tools: Bash(cat *), Bash(echo *)");
    model
        .agent("w")
        .calls("Bash", Map.of("command", "echo FIRST; cat ~/go", "run_in_background", true))
        .then(
            request -> {
              String all = String.join("|", ScriptedModel.results(request));
              if (all.contains("has ended") || all.contains("is not running")) {
                return Script.text("r");
              }
              boolean seen = all.matches("(?s).*New output:\nFIRST.*nothing new.*");
              if (seen) {
                try {
                  Files.writeString(bench.home().resolve("go"), "LAST");
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              }
              return Script.reply(
                  Script.call(
                      "Bash",
                      Map.of(
                          "command", "wait " + taskId(request), "timeout", seen ? 60_000 : 200)));
            });

    assertThat(bench.delegate(bypassing(), "w").completed()).isTrue();
    assertThat(model.results("w")).filteredOn(result -> result.contains("FIRST")).hasSize(1);
    assertThat(lastText("w")).containsOnlyOnce("LAST");
  }

  @Test
  void aCommandsEndWakesTheIdleMainAgent() throws Exception {
    pipe("go");
    var woken = new CompletableFuture<String>();
    model
        .agent("main")
        .calls("Bash", Map.of("command", "cat ~/go", "run_in_background", true))
        .says("started")
        .then(
            request -> {
              woken.complete(request.text());
              return Script.text("ok");
            });
    try (Deputy deputy = bypassing().approver(unused -> Decision.allow()).build();
        Session session = deputy.newSession()) {
      session.run("Go");
      assertThat(session.commands())
          .extracting(BackgroundCommand::command)
          .containsExactly("cat ~/go");
      Files.writeString(bench.home().resolve("go"), "BUILT");
      assertThat(woken.get()).contains("BUILT");
    }
  }

  @Test
  void closingNamesTheCommandThatItKills() throws Exception {
    model
        .agent("main")
        .calls("Bash", Map.of("command", "sleep 6005", "run_in_background", true))
        .says("started");
    bench.run(bypassing().approver(unused -> Decision.allow()), "Go");
    assertThat(bench.notices()).contains("killed: sleep 6005");
  }

  @Test
  void aFinishedAgentIsAddressedByNameAndTheReceiptCountsItsReads() throws Exception {
    bench.agent("w");
    bench.write("a.txt", "a");
    model
        .agent("main")
        .delegates("w", "x")
        .calls("SendMessage", Map.of("to", "w", "message", "MORE"))
        .says("ok");
    model.agent("w").calls("Read", file("a.txt")).calls("Read", file("none.txt")).says("r");
    run();
    assertThat(model.results("main").getFirst()).contains("calls: 2 | reads: 1");
    assertThat(lastText("w")).contains("MORE");
  }

  @Test
  void theParentLearnsOfTheUsersMessageAndFork() throws Exception {
    bench.agent("w");
    model.agent("main").delegates("w", "x").says("ok");
    model.agent("w").says("r");
    model.agent("fork").says("f");
    try (Deputy deputy = bench.builder().build();
        Session session = deputy.newSession()) {
      session.run("Go");
      session.message(agentId(lastText("main")), "CHANGE-OF-PLAN");
      session.fork("SIDE-TASK").get();
      session.run("And?");
    }
    assertThat(lastText("main"))
        .containsPattern("The user wrote to your subagent w .*CHANGE-OF-PLAN")
        .containsPattern("The user forked .*SIDE-TASK");
  }
}
