package dev.deputy.cli;

import dev.deputy.Deputy;
import dev.deputy.base.Json;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Describe;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.Table;
import dev.deputy.cli.io.UsageException;
import dev.deputy.stored.SessionSummary;
import dev.deputy.stored.Sessions;
import java.util.List;

/** {@code deputy sessions}. */
final class SessionsCommand {
  private SessionsCommand() {}

  static int run(Arguments arguments, Stdio io) {
    try (Deputy deputy = Setup.builder(arguments, io).build()) {
      Sessions store = deputy.sessions();
      if (arguments.word(0, "list").equals("rm") && arguments.words.size() > 1) {
        for (SessionSummary session : arguments.words.stream().skip(1).map(store::find).toList()) {
          store.remove(session);
          io.say("Removed " + session.id());
        }
        return 0;
      }
      if (!arguments.word(0, "list").equals("list")) {
        throw new UsageException("Use deputy sessions, or deputy sessions rm ID.");
      }
      List<SessionSummary> sessions =
          store.list(arguments.has(Flag.ALL) ? null : deputy.folder()).toList();
      if (arguments.has(Flag.JSON)) {
        io.emit(
            sessions.stream()
                .map(
                    each ->
                        Json.object(
                            "id",
                            each.id(),
                            "cwd",
                            each.cwd(),
                            "modified",
                            each.modified().toString(),
                            "title",
                            each.title()))
                .toList());
      } else if (sessions.isEmpty()) {
        io.say(
            "No sessions"
                + (arguments.has(Flag.ALL) ? "." : " in this folder. --all lists every folder's."));
      } else {
        var table =
            new Table()
                .row("ID", "LAST USED", "FIRST PROMPT", arguments.has(Flag.ALL) ? "FOLDER" : "");
        sessions.forEach(
            each ->
                table.row(
                    each.id(),
                    Describe.moment(each.modified(), io.host()),
                    each.title(),
                    arguments.has(Flag.ALL) ? each.cwd().toString() : ""));
        io.say(table.toString());
      }
      return 0;
    }
  }
}
