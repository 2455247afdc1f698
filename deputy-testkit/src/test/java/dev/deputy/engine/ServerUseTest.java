package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.SessionOptions;
import dev.deputy.base.DeputyException;
import dev.deputy.base.SessionInfo;
import dev.deputy.definition.Budget;
import dev.deputy.definition.Setting;
import dev.deputy.event.Decision;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.Block;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import dev.deputy.spi.AgentTask;
import dev.deputy.testkit.Script;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.Tool;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One instance that serves many people, and is restarted under them. */
class ServerUseTest extends EngineTest {
  record None() {}

  record Total(int sum) {}

  private static Reply costing(long tokens, Block block) {
    return new Reply(List.of(block), Reply.Stop.END, Usage.of(tokens, 0, 0, 0));
  }

  private static CompletableFuture<Event.Approval> firstQuestion(Session session) {
    var question = new CompletableFuture<Event.Approval>();
    session.listen(
        event -> {
          if (event instanceof Event.Approval approval) {
            question.complete(approval);
          }
        });
    return question;
  }

  @Test
  void eventsApprovalsAndToolsKnowTheirSessionAndItsValue() throws Exception {
    model.agent("main").calls("Who", Map.of()).says("ok");
    Tool<None> who =
        Tool.withContext(
            "Who",
            "Says who.",
            None.class,
            (unused, context) -> "user " + context.session().value());
    try (Deputy deputy =
        bench
            .builder()
            .tool(who)
            .approver(unused -> Decision.deny("not the session's approver"))
            .build()) {
      for (String user : List.of("ala", "mei")) {
        var options =
            new SessionOptions()
                .value(user)
                .approver(
                    request ->
                        user.equals(request.session().value())
                            ? Decision.allow()
                            : Decision.deny(""));
        try (Session session = deputy.newSession(options)) {
          session.run("Go");
          assertThat(model.results("main")).containsExactly("user " + user);
          assertThat(bench.events(Event.Ended.class).getLast().session())
              .isEqualTo(new SessionInfo(session.id(), user));
        }
      }
    }
  }

  @Test
  void aSessionWorksInItsOwnFolderAndKeepsItWhenResumed() throws Exception {
    bench.write("users/ala/own.txt", "ALA");
    bench.write("users/mei/own.txt", "MEI");
    model
        .agent("main")
        .says("hello")
        .calls("Read", file("own.txt"))
        .calls("Read", file("../mei/own.txt"))
        .says("ok");
    try (Deputy deputy = bench.builder().build()) {
      String id;
      try (Session session =
          deputy.newSession(new SessionOptions().folder(bench.path("users/ala")))) {
        id = session.id();
        session.run("Hello");
      }
      deputy.resume(id).run("Go");
    }
    assertThat(model.results("main"))
        .satisfiesExactly(
            own -> assertThat(own).contains("ALA"),
            other -> assertThat(other).startsWith("ERROR").doesNotContain("MEI"));
  }

  @Test
  void oneSessionsRulesAndFoldersDoNotReachAnother() throws Exception {
    bench.write("~/extra/a.txt", "EXTRA");
    model
        .agent("main")
        .calls("Write", file("out.txt", "x"))
        .calls("Read", file("~/extra/a.txt"))
        .says("ok");
    try (Deputy deputy = bench.builder().build();
        Session wide = deputy.newSession(new SessionOptions().allow("Write"))) {
      wide.addFolder(bench.path("~/extra"));
      deputy.run("Go");
      assertThat(model.results("main")).hasSize(2).allMatch(result -> result.startsWith("ERROR"));
      wide.run("Go");
      assertThat(model.results("main")).hasSize(2).noneMatch(result -> result.startsWith("ERROR"));
    }
  }

  @Test
  void restrictionsAndSpendingOutlastTheProcess() throws Exception {
    model
        .agent("main")
        .then(unused -> costing(600, new Block.Words("hello")))
        .then(unused -> costing(600, Script.call("Write", file("out.txt", "x"))))
        .says("ok");
    String id;
    try (Deputy deputy = bypassing().build();
        Session session =
            deputy.newSession(new SessionOptions().budget(Budget.ofTokens(100_000)).maxTurns(1))) {
      id = session.id();
      session.run("Hello");
      session.deny(List.of("Write(out.txt)"));
    }
    try (Deputy deputy = bypassing().build();
        Session session = deputy.resume(id)) {
      assertThat(session.spent().total()).isEqualTo(600);
      assertThat(session.rules()).extracting(Setting::value).contains("Write(out.txt)");
      assertThat(session.run("Go").reason()).isEqualTo(Outcome.Reason.MAX_TURNS);
    }
    assertThat(bench.path("out.txt")).doesNotExist();
  }

  @Test
  void aBudgetThatIsSpentStaysSpent() throws Exception {
    model.agent("main").then(unused -> costing(60_000, new Block.Words("hello")));
    String id;
    try (Deputy deputy = bench.builder().budget(Budget.ofTokens(50_000)).build();
        Session session = deputy.newSession()) {
      id = session.id();
      session.run("Hello");
    }
    try (Deputy deputy = bench.builder().build()) {
      assertThat(deputy.resume(id).run("Again").reason()).isEqualTo(Outcome.Reason.BUDGET);
    }
    assertThat(model.requests("main")).hasSize(1);
  }

  @Test
  void aRemovedListenerHearsNoMore() throws Exception {
    model.agent("main").says("ok");
    var heard = new CopyOnWriteArrayList<Event>();
    Consumer<Event> listener = heard::add;
    try (Deputy deputy = bench.builder().listener(listener).build();
        Session session = deputy.newSession().listen(listener)) {
      session.run("A");
      assertThat(heard).isNotEmpty();
      deputy.stopListening(listener);
      session.stopListening(listener);
      heard.clear();
      session.run("B");
    }
    assertThat(heard).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anApprovalSurvivesARestartAndItsTypedDelegationGoesOn(boolean allowed) throws Exception {
    bench.agent("w");
    model.agent("w").calls("Write", file("out.txt", "x")).says("{\"sum\": 3}");
    String id;
    Event.Approval question;
    try (Deputy deputy = bench.builder().returns("w", Total.class).build()) {
      Session session = deputy.newSession(new SessionOptions().answerLater());
      id = session.id();
      CompletableFuture<Event.Approval> asked = firstQuestion(session);
      CompletableFuture<Outcome> run = session.delegate("w", "Add up");
      question = asked.get();
      deputy.suspend(Duration.ofSeconds(5));
      assertThat(run.get().wasCutShort()).isTrue();
    }
    try (Deputy deputy = bench.builder().returns("w", Total.class).build();
        Session session = deputy.resume(id)) {
      assertThat(session.isUnfinished()).isTrue();
      assertThat(session.questions())
          .extracting(Event.Approval::id, Event.Approval::call)
          .containsExactly(tuple(question.id(), question.call()));
      assertThat(session.answer(question.id(), allowed ? Decision.allow() : Decision.deny("no")))
          .isTrue();
      assertThat(session.answer(question.id(), Decision.allow())).as("a second answer").isFalse();
      assertThat(session.delegate("w", "Add up").get().output(Total.class)).isEqualTo(new Total(3));
      assertThat(session.isUnfinished()).isFalse();
    }
    assertThat(Files.exists(bench.path("out.txt"))).isEqualTo(allowed);
    assertThat(model.requests("w")).hasSize(2);
  }

  @Test
  void aSuspensionTellsACallThatWasCutOffFromOneThatNeverBegan() throws Exception {
    var begun = new CountDownLatch(1);
    var payments = new AtomicInteger();
    Tool<None> pay =
        Tool.of(
            "Pay",
            "Pays.",
            None.class,
            unused -> {
              payments.incrementAndGet();
              begun.countDown();
              try {
                new CountDownLatch(1).await();
                return "paid";
              } catch (InterruptedException e) {
                throw new IllegalStateException(e);
              }
            });
    model
        .agent("main")
        .then(
            unused ->
                Script.reply(
                    Script.call("Pay", Map.of()), Script.call("Write", file("out.txt", "x"))))
        .says("ok");
    String id;
    try (Deputy deputy = bypassing().tool(pay).build()) {
      Session session = deputy.newSession();
      id = session.id();
      var unused = session.send("Go");
      begun.await();
      session.suspend(Duration.ZERO);
    }
    try (Deputy deputy = bypassing().tool(pay).build()) {
      assertThat(deputy.resume(id).run("").completed()).isTrue();
    }
    assertThat(payments).hasValue(1);
    assertThat(model.results("main").getFirst()).contains("unknown");
    assertThat(model.results("main").getLast()).doesNotContain("unknown");
  }

  @Test
  void aRefusalOutlastsAnotherRestartAndALooserMode() throws Exception {
    bench.agent("w");
    model.agent("w").calls("Write", file("out.txt", "x")).says("r");
    Event.Approval question;
    try (Deputy deputy = bench.builder().build()) {
      Session session = deputy.newSession(new SessionOptions().answerLater());
      CompletableFuture<Event.Approval> asked = firstQuestion(session);
      var unused = session.delegate("w", "Write");
      question = asked.get();
      deputy.suspend(Duration.ZERO);
    }
    try (Deputy deputy = bench.builder().build()) {
      Session session = deputy.resume(question.session().id());
      session.answer(question.id(), Decision.deny("no"));
      assertThat(session.questions()).isEmpty();
      deputy.suspend(Duration.ZERO);
    }
    try (Deputy deputy = bench.builder().allow("Write").build();
        Session session = deputy.resume(question.session().id())) {
      Outcome continued = session.run("");
      assertThat(session.delegate("w", "Write").get()).isEqualTo(continued);
    }
    assertThat(bench.path("out.txt")).doesNotExist();
  }

  @Test
  void aServersDefaultsDoNotLoosenAResumedSession() throws Exception {
    model.agent("main").says("ok");
    String id;
    try (Deputy deputy = bypassing().builtInTools(List.of("Read")).build();
        Session session = deputy.newSession()) {
      id = session.id();
      session.mode(PermissionMode.PLAN);
      session.run("Hello");
    }
    try (Deputy deputy = bypassing().builtInTools(List.of("Read", "Bash")).build();
        Session session = deputy.resume(id)) {
      assertThat(session.mode()).isEqualTo(PermissionMode.PLAN);
      assertThat(session.tools()).contains("Read").doesNotContain("Bash");
    }
  }

  @Test
  void aSandboxedCommandCannotSeeAnotherSessionsFolder() throws Exception {
    assumeTrue(hasSandbox());
    bench.write("users/ala/own.txt", "ALA");
    bench.write("users/mei/own.txt", "MEI");
    model
        .agent("main")
        .calls("Bash", command("cat ../mei/own.txt"))
        .calls("Bash", command("d=mei; cat own.txt ../$d/own.txt | tee copy.txt"))
        .says("ok");
    try (Deputy deputy = bench.builder().settings("{\"sandbox\": {\"enabled\": true}}").build()) {
      deputy.newSession(new SessionOptions().folder(bench.path("users/ala"))).run("Go");
    }
    assertThat(model.results("main")).noneMatch(result -> result.contains("MEI"));
    assertThat(model.results("main").getLast()).contains("ALA");
  }

  @Test
  void aSessionOpensOnlyByItsWholeId() throws Exception {
    model.agent("main").says("ok");
    run();
    try (Deputy deputy = bench.builder().build()) {
      String id = deputy.sessions().list(null).findFirst().orElseThrow().id();
      for (String guess : List.of("", id.substring(0, 8), "../sessions/" + id)) {
        assertThatThrownBy(() -> deputy.resume(guess)).isInstanceOf(DeputyException.class);
      }
    }
  }

  @Test
  void agentsCannotReadAnotherSessionsJournalEvenInsideTheProject() throws Exception {
    model.agent("main").says("ok");
    try (Deputy deputy = bypassing().sessionFolder(bench.path("sessions")).build();
        Session other = deputy.newSession()) {
      other.run("My PIN is 4711");
      String journal = other.journal("main").toString();
      bench.agent("w");
      model
          .agent("w")
          .calls("Read", file(journal))
          .calls("Grep", Map.of("pattern", "PIN is", "output_mode", "content"))
          .calls("Bash", command("cat " + journal))
          .says("r");
      deputy.delegate("w", "Look");
    }
    assertThat(model.results("w")).hasSize(3).noneMatch(result -> result.contains("4711"));
  }

  @Test
  void commandsGetOnlyTheDocumentedVariablesOfTheHostProgram() throws Exception {
    Map<String, String> own = System.getenv();
    assertThat(own).containsKeys("HOST_SECRET", "HOST_PASSED");
    model.agent("main").calls("Bash", command("env")).says("ok");
    bench.run(
        Deputy.builder()
            .project(bench.project())
            .model(model)
            .permissionMode(PermissionMode.BYPASS_PERMISSIONS)
            .passVariables("HOST_PASSED"),
        "Go");
    assertThat(model.results("main").getFirst())
        .contains("PATH=", "HOST_PASSED=")
        .doesNotContain("HOST_SECRET");
  }

  @Test
  void aTaskThatIsStartedAgainElsewhereSilencesItsFirstRunner() throws Exception {
    var begun = new CountDownLatch(1);
    var taken = new CountDownLatch(1);
    bench.agent("w");
    model
        .agent("w")
        .then(
            unused -> {
              if (begun.getCount() == 0) {
                return Script.text("second");
              }
              begun.countDown();
              taken.await();
              return Script.reply(Script.call("Write", file("stale.txt", "x")));
            });
    try (Deputy first = bypassing().build();
        Deputy second = bypassing().build();
        Session session = first.newSession()) {
      AgentTask task = session.task("w", "Work");
      CompletableFuture<Outcome> stale = first.start(task);
      begun.await();
      assertThat(second.start(task).get().report()).isEqualTo("second");
      taken.countDown();
      assertThatThrownBy(stale::get).hasMessageContaining("taken over");
      assertThat(second.start(task).get().report()).isEqualTo("second");
    }
    assertThat(bench.path("stale.txt")).doesNotExist();
    assertThat(model.requests("w")).hasSize(2);
  }
}
