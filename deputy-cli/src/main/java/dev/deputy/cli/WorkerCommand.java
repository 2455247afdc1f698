package dev.deputy.cli;

import dev.deputy.Cluster;
import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.batch.Batch;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.OnSignal;
import dev.deputy.cli.io.Progress;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.UsageException;
import dev.deputy.spi.Modules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;

/** {@code deputy worker}, and what {@code deputy map --temporal} tells it. */
final class WorkerCommand {
  /**
   * The variables that limit or shape agents. They travel with a batch; keys and addresses never
   * do.
   */
  private static final Pattern TRAVELS =
      Pattern.compile(
          "CLAUDE_CODE_(MAX_|SUBAGENT_|DISABLE_|STOP_HOOK_|EFFORT_|AUTO_COMPACT_|FILE_READ_)\\w+|CLAUDE_AUTOCOMPACT_\\w+|DISABLE_(AUTO_COMPACT|PROMPT_CACHING)|(DEPUTY|ANTHROPIC(_DEFAULT\\w*)?)_MODEL|ENABLE_TOOL_SEARCH|(MCP|BASH)_\\w*TIMEOUT\\w*");

  /** The flags and variables of a {@code map} command. */
  record Inherited(List<String> flags, Map<String, String> variables) {
    static Inherited from(Arguments arguments, Stdio io, boolean trusted) {
      List<String> flags = new ArrayList<>(trusted ? List.of(Flag.TRUST.longName()) : List.of());
      for (Flag flag : Setup.FLAGS) {
        if (arguments.has(flag) && flag.value.isEmpty()) {
          flags.add(flag.longName());
        }
        arguments.all(flag).forEach(value -> flags.add(flag.longName() + "=" + value));
      }
      Map<String, String> variables = new HashMap<>(io.host().env());
      variables.keySet().removeIf(TRAVELS.asMatchPredicate().negate());
      return new Inherited(flags, variables);
    }

    DeputyBuilder builder(Stdio io) {
      Map<String, String> env = new HashMap<>(io.host().env());
      env.keySet().removeIf(TRAVELS.asMatchPredicate());
      env.putAll(variables);
      return Setup.builder(
          new Arguments(flags, Setup.FLAGS, io.cwd()),
          new Stdio(io.in(), io.out(), io.err(), io.terminals(), io.host().withEnv(env), io.cwd()));
    }
  }

  private WorkerCommand() {}

  static Cluster connect(Arguments arguments, Stdio io) throws InterruptedException {
    String address =
        arguments
            .get(Flag.TEMPORAL)
            .or(() -> Optional.ofNullable(io.host().variable("TEMPORAL_ADDRESS")))
            .orElseThrow(
                () -> new UsageException("Give --temporal HOST:PORT, or set TEMPORAL_ADDRESS."));
    return Modules.find(Cluster.Factory.class)
        .orElseThrow(() -> new DeputyException("This needs the deputy-temporal module."))
        .connect(address, io.host(), io::warn);
  }

  static int run(Arguments arguments, Stdio io) throws InterruptedException {
    if (!arguments.words.isEmpty()) {
      throw new UsageException(
          "A worker takes its agent and limits from deputy map. Use: " + Command.WORKER.example);
    }
    int jobs = arguments.count(Flag.JOBS).orElse(Batch.USUAL_JOBS);
    try (Deputy home = Setup.builder(arguments, io).build();
        Cluster cluster = connect(arguments, io);
        var _ = OnSignal.thenExit(cluster::close)) {
      cluster.work(
          home,
          setup ->
              Json.read(setup, Inherited.class)
                  .builder(io)
                  .listener(new Progress(arguments, io, arguments.has(Flag.VERBOSE)))
                  .build(),
          jobs);
      io.say(
          "Working for "
              + home.folder()
              + ", "
              + Text.count(jobs, "item")
              + " at a time. Ctrl-C hands them to other workers.");
      new CountDownLatch(1).await();
      return 0;
    }
  }
}
