package dev.deputy.cli.show;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.Deputy;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.stored.AgentRecord;
import dev.deputy.stored.SessionSummary;
import dev.deputy.stored.Sessions;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** {@code deputy show}. */
public final class ShowCommand {
  private ShowCommand() {}

  public static void writePage(Sessions sessions, SessionSummary session, Path file, Host host)
      throws IOException {
    try (Writer out =
        new BufferedWriter(new OutputStreamWriter(Files.newOutputStream(file), UTF_8))) {
      new RunPage(
              sessions,
              session,
              sessions.read(session.folder()).orElseThrow(),
              new PrintWriter(out),
              host)
          .write();
    }
  }

  public static int run(Arguments arguments, Stdio io) throws IOException {
    try (Deputy deputy = Setup.builder(arguments, io).build()) {
      String first = arguments.word(0, "");
      // Only an agent's id is a letter and twelve digits with no dash, so it may stand alone.
      boolean agentAlone = first.matches("main|a[0-9a-f]{12}");
      SessionSummary session =
          first.isEmpty() || agentAlone
              ? deputy
                  .sessions()
                  .list(deputy.folder())
                  .filter(
                      each ->
                          first.isEmpty()
                              || deputy.sessions().read(each.folder()).stream()
                                  .flatMap(AgentRecord::tree)
                                  .anyMatch(agent -> agent.info().id().equals(first)))
                  .findFirst()
                  .orElseThrow(
                      () ->
                          new DeputyException(
                              "This folder has no such session. See deputy sessions --all."))
              : deputy.sessions().find(first);
      AgentRecord main =
          deputy
              .sessions()
              .read(session.folder())
              .orElseThrow(() -> new DeputyException("Nothing has happened in that session yet."));
      String wanted = agentAlone ? first : arguments.word(1, "");
      if (arguments.has(Flag.HTML)) {
        Path file = io.cwd().resolve(arguments.required(Flag.HTML));
        writePage(deputy.sessions(), session, file, io.host());
        io.say("Wrote " + file + ". It holds all that the agents read, so share it with care.");
      } else if (wanted.isEmpty()) {
        io.say(
            "Session " + session.id() + ": " + session.title() + "\n" + RunTable.of(main, false));
      } else {
        List<AgentRecord> found =
            main.tree()
                .filter(
                    agent ->
                        agent.info().id().startsWith(wanted) || agent.info().name().equals(wanted))
                .toList();
        if (found.size() != 1) {
          throw new DeputyException(
              "'"
                  + wanted
                  + "' does not name exactly one agent of that session. Use an ID from deputy show.");
        }
        deputy
            .sessions()
            .readSteps(
                found.getFirst().journal(),
                step -> io.say("── " + step.label() + "\n" + step.text() + "\n"));
      }
      return 0;
    }
  }
}
