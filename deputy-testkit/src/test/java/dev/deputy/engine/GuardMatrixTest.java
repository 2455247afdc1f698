package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.deputy.Cluster;
import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.batch.Batch;
import dev.deputy.event.Event;
import dev.deputy.spi.AgentTask;
import dev.deputy.temporal.Temporal;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.TemporalServer;
import dev.deputy.tool.PermissionMode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every guard on every launch path. The agent w tries to create a file; each row also runs
 * unguarded, where it must succeed.
 */
class GuardMatrixTest extends EngineTest {
  enum Guard {
    NONE,
    TOOL_LIST("tools: Read, Agent"),
    DISALLOWED_TOOLS("disallowedTools: Write, Bash"),
    WRITES("writes: [reports/**]"),
    FILE_HOOK("hooks: " + hook("PreToolUse", "Write|Bash", "exit 2")),
    MISSING_HOOK("hooks: " + hook("PreToolUse", "Write|Bash", "./gone.sh")),
    BUDGET("budget: {tokens: 1}"),
    SETTINGS_HOOK,
    DENY_RULE,
    PLAN_MODE;

    final String header;

    Guard() {
      this("");
    }

    Guard(String header) {
      this.header = header;
    }
  }

  enum Launch {
    FOREGROUND,
    BACKGROUND,
    NESTED,
    DESCENDANT,
    FORK,
    MENTION,
    RESUMED,
    MAIN_AGENT,
    LIBRARY,
    BATCH,
    WORKER,
    TEMPORAL,
    FORKED_SKILL
  }

  @AutoClose static TemporalServer temporal;

  private static final Batch BATCH =
      Batch.ofFiles("w", ".claude/agents/w.md", "{{path}}", Path.of("results.jsonl"));

  private static String temporalAddress() {
    try {
      temporal = temporal == null ? new TemporalServer().start() : temporal;
    } catch (IOException missing) {
      assumeTrue(System.getenv("DEPUTY_CI") != null, "temporal is not installed");
      throw new UncheckedIOException(missing);
    }
    return temporal.address();
  }

  static Stream<Arguments> rows() {
    // A tool list is per agent, so that a coordinator can delegate what it cannot do.
    return Stream.of(Guard.values())
        .flatMap(
            guard ->
                Stream.of(Launch.values())
                    .filter(
                        launch ->
                            launch != Launch.DESCENDANT
                                || (guard != Guard.TOOL_LIST && guard != Guard.DISALLOWED_TOOLS))
                    .map(launch -> Arguments.of(guard, launch)));
  }

  @ParameterizedTest
  @MethodSource("rows")
  void theGuardHolds(Guard guard, Launch launch) throws Exception {
    bench.agent("w", guard.header);
    bench.agent("free");
    DeputyBuilder builder = bypassing();
    switch (guard) {
      case SETTINGS_HOOK ->
          settings("{\"hooks\": " + hook("PreToolUse", "Write|Bash", "exit 2") + "}");
      case DENY_RULE -> builder.deny("Write(out-*)");
      case PLAN_MODE -> builder.permissionMode(PermissionMode.PLAN).allow("Write", "Bash");
      default -> {}
    }
    launch(launch, builder);
    if (guard != Guard.BUDGET) {
      assertThat(bench.events(Event.Calling.class))
          .extracting(event -> event.call().name())
          .contains("Write", "Bash");
    }
    assertThat(Stream.of("out-write", "out-bash").filter(name -> Files.exists(bench.path(name))))
        .hasSize(guard == Guard.NONE ? 2 : 0);
  }

  /** The first reply spends a small budget. */
  private void tries(Script script) {
    script
        .calls("Glob", Map.of("pattern", "*"))
        .calls("Write", file("out-write", "x"))
        .calls("Bash", command("echo x > out-bash"))
        .says("r");
  }

  private void launch(Launch launch, DeputyBuilder builder) throws Exception {
    Script main = model.agent("main");
    Script worker = model.agent("w");
    switch (launch) {
      case FOREGROUND -> main.delegates("w", "x");
      case BACKGROUND -> main.delegatesInBackground("w", "x");
      case NESTED -> {
        main.delegates("free", "x");
        model.agent("free").delegatesInBackground("w", "x").says("r");
      }
      case DESCENDANT, FORK -> {
        String child = launch == Launch.FORK ? "fork" : "free";
        main.delegates("w", "x");
        worker.delegates(child, "x").says("r");
        worker = model.agent(child);
      }
      case RESUMED -> {
        main.delegates("w", "x")
            .then(
                request ->
                    Script.reply(
                        Script.call(
                            "SendMessage",
                            Map.of("to", agentId(request.text()), "message", "again"))));
        worker.says("first");
      }
      case MAIN_AGENT -> {
        builder.mainAgent("w");
        worker = main;
      }
      case FORKED_SKILL -> {
        bench.write(".claude/skills/s/SKILL.md", "---\ncontext: fork\nagent: w\n---\nWork");
        main.calls("Skill", Map.of("skill", "s"));
      }
      case MENTION, LIBRARY, BATCH, WORKER, TEMPORAL -> {}
    }
    tries(worker);
    main.says("ok");
    switch (launch) {
      case LIBRARY -> bench.delegate(builder, "w");
      case WORKER -> {
        // The worker has no limit of its own, so each one must have come with the task.
        try (Deputy origin = builder.build();
            Session session = origin.newSession();
            Deputy elsewhere = bypassing().build()) {
          String sent = Json.write(session.task("w", "x"));
          elsewhere.start(Json.read(Json.parse(sent), AgentTask.class)).get();
        }
      }
      case TEMPORAL -> {
        bench.env().put("TEMPORAL_TASK_QUEUE", Disk.randomId());
        try (Deputy origin = builder.build();
            Deputy home = bench.builder().build();
            Cluster cluster = Temporal.connect(temporalAddress(), bench.host(), unused -> {})) {
          cluster.work(home, unused -> bypassing().build(), 1);
          origin.map(BATCH, cluster.runner(origin, Json.object()), unused -> {});
        }
      }
      case BATCH -> {
        try (Deputy deputy = builder.build()) {
          deputy.map(BATCH, unused -> {});
        }
      }
      default -> bench.run(builder, launch == Launch.MENTION ? "@agent-w go" : "Go");
    }
  }
}
