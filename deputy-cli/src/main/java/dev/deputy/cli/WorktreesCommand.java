package dev.deputy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.Deputy;
import dev.deputy.base.DeputyException;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.DraftActions;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.Table;
import dev.deputy.cli.io.UsageException;
import dev.deputy.stored.Draft;
import dev.deputy.stored.Drafts;
import java.io.IOException;
import java.util.List;

/** {@code deputy worktrees}. */
final class WorktreesCommand {
  private WorktreesCommand() {}

  static int run(Arguments arguments, Stdio io) throws IOException {
    try (Deputy deputy = Setup.builder(arguments, io).build()) {
      Drafts worktrees = deputy.worktrees();
      List<Draft> drafts = worktrees.list(deputy.folder());
      switch (arguments.word(0, "list")) {
        case "list" -> {
          var table = new Table().row("ID", "AGENT", "TASK", "CHANGES");
          for (Draft draft : drafts) {
            table.row(
                draft.id(),
                draft.agent(),
                draft.task(),
                draft.exists()
                    ? (new String(worktrees.diff(draft, true), UTF_8).strip()
                            + " "
                            + DraftActions.ignored(worktrees, draft))
                        .strip()
                    : "its folder is gone");
          }
          io.say(drafts.isEmpty() ? "No drafts in this repository." : table.toString());
        }
        case "diff" -> {
          byte[] patch = worktrees.diff(named(drafts, arguments), false);
          if (io.isTerminal(1)) {
            io.say(new String(patch, UTF_8));
          } else {
            io.out().write(patch);
          }
        }
        case "apply" -> {
          Draft draft = named(drafts, arguments);
          io.say(
              DraftActions.apply(worktrees, draft)
                  + " The draft stays until you run: deputy worktrees discard "
                  + draft.id());
        }
        case "discard" -> {
          worktrees.discard(named(drafts, arguments));
          io.say("Discarded.");
        }
        default ->
            throw new UsageException("Use deputy worktrees list, diff ID, apply ID or discard ID.");
      }
      return 0;
    }
  }

  private static Draft named(List<Draft> drafts, Arguments arguments) {
    String id = arguments.word(1, "");
    List<Draft> found =
        drafts.stream().filter(draft -> !id.isEmpty() && draft.id().startsWith(id)).toList();
    if (found.size() != 1) {
      throw new DeputyException(
          "'" + id + "' does not name exactly one draft. See deputy worktrees.");
    }
    return found.getFirst();
  }
}
