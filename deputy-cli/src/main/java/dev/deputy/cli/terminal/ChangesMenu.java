package dev.deputy.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.cli.io.Describe;
import dev.deputy.cli.io.DraftActions;
import dev.deputy.event.Checkpoint;
import dev.deputy.stored.AgentChanges;
import dev.deputy.stored.Draft;
import dev.deputy.stored.Drafts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** {@code /diff}, {@code /undo}, {@code /rewind} and {@code /worktrees}. */
record ChangesMenu(Chat chat, Console console) {
  void diff(String agent) throws IOException {
    print(chat.changes().diff(agent));
  }

  private void print(String diff) {
    console.print(
        (diff.isEmpty() ? "It changed no file." : diff)
            .lines()
            .map(
                line ->
                    Styled.of(
                        line,
                        line.startsWith("+")
                            ? Styled.GOOD
                            : line.startsWith("-") ? Styled.BAD : Styled.DIM))
            .toList());
  }

  void undo(String agent) throws IOException {
    AgentChanges changes = chat.changes();
    List<Path> inferred = changes.inferred(agent);
    if (isConfirmed(inferred)) {
      console.print(
          Describe.undone(changes.undo(agent), inferred, chat.deputy.folder(), "/undo undo"),
          Styled.PLAIN);
    }
  }

  private boolean isConfirmed(List<Path> inferred) {
    String names =
        inferred.stream()
            .map(file -> Disk.shown(chat.deputy.folder(), file))
            .collect(joining(", "));
    return inferred.isEmpty()
        || console.choose(
                "These changed while a command ran, perhaps by your hand: " + Text.line(names, 600),
                List.of("Cancel", "Undo it all"))
            == 1;
  }

  void rewind() throws IOException, InterruptedException {
    List<Checkpoint> earlier = chat.session.checkpoints().reversed();
    if (earlier.isEmpty()) {
      throw new DeputyException("There is no earlier prompt to go back to.");
    }
    int choice =
        console.choose(
            "Go back to before which prompt?",
            earlier.stream().map(each -> Text.line(each.prompt(), console.width() - 8)).toList());
    if (choice < 0) {
      return;
    }
    Checkpoint to = earlier.get(choice);
    int what =
        chat.changes().diff(to.changes()).isEmpty()
            ? 1
            : console.choose(
                "Files have changed since.",
                List.of("Rewind the files and the conversation", "Rewind only the conversation"));
    List<Path> inferred = what == 0 ? chat.changes().inferred(to.changes()) : List.of();
    if (what >= 0 && isConfirmed(inferred)) {
      List<Path> files = chat.session.rewind(to, what == 0);
      console.print(
          "Rewound."
              + (files.isEmpty()
                  ? ""
                  : " " + Describe.undone(files, inferred, chat.deputy.folder(), "/undo undo")),
          Styled.PLAIN);
      console.offer(to.prompt());
    } else {
      console.print("Nothing was rewound.", Styled.DIM);
    }
  }

  void drafts() throws IOException {
    Drafts drafts = chat.deputy.worktrees();
    List<Draft> all = drafts.list(chat.deputy.folder());
    if (all.isEmpty()) {
      throw new DeputyException("No agent has left a draft in this repository.");
    }
    int choice =
        console.choose(
            "Drafts",
            all.stream()
                .map(draft -> draft.agent() + " · " + draft.task() + " · " + draft.id())
                .toList());
    if (choice < 0) {
      return;
    }
    Draft draft = all.get(choice);
    print(draft.exists() ? new String(drafts.diff(draft, false), UTF_8) : "Its folder is gone.");
    int action =
        console.choose(
            "What should happen to it?", List.of("Keep it", "Apply it to my files", "Discard it"));
    if (action == 1) {
      console.print(
          DraftActions.apply(drafts, draft) + " The draft stays until you discard it.",
          Styled.PLAIN);
    } else if (action == 2
        && console.choose(
                "Its work will be gone for good. "
                    + (draft.exists() ? DraftActions.ignored(drafts, draft) : ""),
                List.of("Keep it", "Discard it"))
            == 1) {
      drafts.discard(draft);
      console.print("Discarded.", Styled.PLAIN);
    }
  }
}
