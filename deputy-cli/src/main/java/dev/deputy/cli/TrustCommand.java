package dev.deputy.cli;

import dev.deputy.Deputy;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import java.io.IOException;
import java.util.List;

/** {@code deputy trust}. */
final class TrustCommand {
  private TrustCommand() {}

  static int run(Arguments arguments, Stdio io) throws IOException {
    try (Deputy deputy = Setup.builder(arguments, io).build()) {
      if (arguments.has(Flag.REVOKE)) {
        deputy.recordTrust(false);
        io.say(deputy.folder() + " is no longer trusted.");
        return 0;
      }
      List<String> waiting = deputy.awaitingTrust();
      if (!deputy.isTrusted()) {
        io.say(
            waiting.isEmpty()
                ? "This folder has nothing that runs or grants today. Trust also covers what it gets later."
                : "Trusting this folder applies these, and whatever it gets later:");
        waiting.forEach(line -> io.say("  " + line));
        if (io.isTerminal(0) && !arguments.has(Flag.YES) && !io.confirms("Trust it?")) {
          io.say("Nothing was recorded.");
          return 1;
        }
      }
      deputy.recordTrust(true);
      io.say(deputy.folder() + " is trusted. deputy trust --revoke undoes that.");
      return 0;
    }
  }
}
