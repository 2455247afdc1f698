package dev.deputy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Text;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.OnSignal;
import dev.deputy.cli.io.Progress;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.Table;
import dev.deputy.event.Outcome;
import dev.deputy.model.ModelRequest;
import dev.deputy.stored.AgentRecord;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.ScriptedModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * {@code deputy demo}: a subagent reads a noisy test run and a long log, and the main agent gets a
 * few lines.
 */
final class Demo {
  private static final String AGENT = "test-detective";
  private static final String PROMPT =
      "The tests fail. Have the test-detective agent find out why, and tell me.";
  private static final Map<String, String> FILES =
      Map.of(
          "test-detective.md",
          ".claude/agents/test-detective.md",
          "run-tests.sh",
          "run-tests.sh",
          "invoice.sh",
          "invoice.sh");

  private Demo() {}

  static int run(Arguments arguments, Stdio io) throws IOException, InterruptedException {
    Path scratch = Files.createTempDirectory("deputy-demo").toRealPath();
    try {
      for (Map.Entry<String, String> file : FILES.entrySet()) {
        Disk.replace(
            scratch.resolve(file.getValue()),
            Text.resource(Demo.class, "demo/" + file.getKey()).getBytes(UTF_8));
      }
      boolean scripted = !arguments.has(Flag.MODEL);
      io.say(
          scripted
              ? "The model in this demo is a script, not an AI. The engine, the agent file and the tools are real.\nTo use a real model, add --model, such as: deputy demo --model sonnet\n"
              : "");
      io.say("> " + PROMPT + "\n");
      // The scripted run needs nothing of the user's, so it takes nothing.
      Host host =
          scripted
              ? new Host(
                  Map.of("PATH", io.host().env().getOrDefault("PATH", "")),
                  null,
                  null,
                  io.host().clock())
              : io.host();
      var inScratch = new Stdio(io.in(), io.out(), io.out(), io.terminals(), host, scratch);
      DeputyBuilder builder =
          Setup.builder(arguments, inScratch)
              .keepSessions(false)
              .allow("Bash(sh run-tests.sh)")
              .listener(new Progress(arguments, inScratch, true));
      return show(scripted ? builder.model(script()) : builder, io);
    } finally {
      Disk.deleteTree(scratch);
    }
  }

  private static int show(DeputyBuilder builder, Stdio io) throws InterruptedException {
    try (Deputy deputy = builder.build();
        Session session = deputy.newSession();
        var _ = new OnSignal(session::close)) {
      Outcome outcome = session.run(PROMPT);
      if (!outcome.completed()) {
        throw new DeputyException(outcome.cause());
      }
      io.say("\n" + outcome.report() + "\n");
      AgentRecord main = deputy.sessions().read(session.folder()).orElseThrow();
      long read = main.children().stream().mapToLong(AgentRecord::tokensRead).sum();
      long returned = main.children().stream().mapToLong(AgentRecord::tokensReturned).sum();
      io.say(
          new Table()
              .row("Read by the subagent", Text.grouped(read) + " tokens")
              .row("Reached the main context", Text.grouped(returned) + " tokens")
              .toString());
      io.say(
          read > returned
              ? (read - returned) * 100 / read
                  + "% stayed out. Tokens are estimated from the text of this run."
              : "The model did not delegate the noisy work this time.");
      return 0;
    }
  }

  /** The script picks its lines out of what the tools really return. */
  private static ScriptedModel script() {
    var model = new ScriptedModel();
    model
        .agent("main")
        .delegates(AGENT, "Find out why the tests fail.")
        .then(request -> Script.text("The test-detective reports:\n" + lines(request, "^  .*")));
    model
        .agent(AGENT)
        .calls("Bash", Map.of("command", "sh run-tests.sh"))
        .calls("Read", Map.of("file_path", "billing.log"))
        .calls("Read", Map.of("file_path", "invoice.sh"))
        .then(
            request ->
                Script.text(
                    "These lines matter:\n"
                        + lines(request, "(FAIL |ERROR |\\d+ passed|gross=).*").indent(2)));
    return model;
  }

  private static String lines(ModelRequest request, String regex) {
    return Pattern.compile(regex, Pattern.MULTILINE)
        .matcher(String.join("\n", ScriptedModel.results(request)))
        .results()
        .map(MatchResult::group)
        .collect(joining("\n"));
  }
}
