package dev.deputy.cli;

import dev.deputy.Deputy;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Describe;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.UsageException;
import dev.deputy.event.AgentInfo;
import dev.deputy.stored.AgentChanges;
import dev.deputy.stored.Sessions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** {@code deputy diff} and {@code deputy undo}. */
final class ChangesCommand {
  private ChangesCommand() {}

  static int diff(Arguments arguments, Stdio io) throws IOException {
    try (Deputy deputy = Setup.builder(arguments, io).build()) {
      String diff = changes(deputy, arguments).diff(arguments.word(0, AgentInfo.MAIN));
      if (diff.isEmpty()) {
        io.warn("it changed no file.");
      }
      io.out().print(io.isTerminal(1) ? Text.visible(diff) : diff);
      return 0;
    }
  }

  static int undo(Arguments arguments, Stdio io) throws IOException {
    if (arguments.words.size() != 1) {
      throw new UsageException("Name one agent, as in: deputy undo fixer. deputy show lists them.");
    }
    try (Deputy deputy = Setup.builder(arguments, io).build()) {
      AgentChanges changes = changes(deputy, arguments);
      String agent = arguments.words.getFirst();
      List<Path> inferred = changes.inferred(agent);
      io.say(Describe.undone(changes.undo(agent), inferred, deputy.folder(), "deputy undo undo"));
      return 0;
    }
  }

  private static AgentChanges changes(Deputy deputy, Arguments arguments) {
    Sessions sessions = deputy.sessions();
    return sessions.changes(
        arguments
            .get(Flag.SESSION)
            .map(sessions::find)
            .or(() -> sessions.list(deputy.folder()).findFirst())
            .orElseThrow(
                () -> new DeputyException("This folder has no session. See deputy sessions --all."))
            .folder(),
        deputy.folder());
  }
}
