package dev.deputy.cli.terminal;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.cli.io.Describe;
import dev.deputy.event.Outcome;
import dev.deputy.stored.Step;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jline.utils.AttributedString;

/** {@code /tasks}: the subagents, and one's transcript as it grows. */
final class TasksMenu {
  private final Chat chat;
  private final Deque<AttributedString> tail = new ArrayDeque<>();
  private long bytesShown = -1;

  TasksMenu(Chat chat) {
    this.chat = chat;
  }

  void run() {
    List<Board.Task> tasks = chat.board.tasks();
    if (tasks.isEmpty()) {
      throw new DeputyException("No subagent has run in this session yet.");
    }
    int choice =
        chat.console.choose(
            "Subagents",
            tasks.stream()
                .map(
                    task ->
                        "  ".repeat(task.info.depth() - 1)
                            + task.info.name()
                            + " · "
                            + Text.line(task.info.description(), 30)
                            + " · "
                            + state(task))
                .toList());
    if (choice < 0) {
      return;
    }
    Board.Task task = tasks.get(choice);
    List<String> actions =
        task.outcome == null
            ? List.of("Back", "Send it a message", "Stop it")
            : List.of("Back", "Resume it with a message");
    switch (chat.console.choose(
        new Menu(() -> transcript(task), actions), chat.questions::isWaiting)) {
      case 1 -> {
        String message = chat.console.ask("Message to " + task.info.name() + ":");
        if (!message.isEmpty()) {
          chat.later(
              "sending",
              () -> chat.session.message(task.info.id(), message).lines().findFirst().orElse(""));
        }
      }
      case 2 ->
          chat.later(
              "stopping", () -> chat.session.stop(task.info.id()) ? "" : "It had already ended.");
      default -> {}
    }
  }

  private static String state(Board.Task task) {
    Outcome outcome = task.outcome;
    return outcome == null ? task.step + " · " + task.figures() : Describe.outcome(outcome);
  }

  private List<AttributedString> transcript(Board.Task task) {
    Path journal = chat.session.journal(task.info.id());
    int rows = Math.max(3, chat.console.height() - 9);
    long size = journal.toFile().length();
    if (size != bytesShown) {
      bytesShown = size;
      tail.clear();
      chat.deputy
          .sessions()
          .readSteps(
              journal,
              step -> {
                tail.addAll(
                    switch (step.kind()) {
                      case SETUP -> List.of();
                      case SAID, TOLD, END ->
                          Styled.wrap(
                              Styled.of(
                                  Text.ends(step.text(), 4000),
                                  step.kind() == Step.Kind.TOLD ? Styled.BOLD : Styled.PLAIN),
                              chat.console.width());
                      case CALL ->
                          List.of(
                              Styled.of(
                                  "· " + step.label() + " " + Text.line(step.text(), 300),
                                  Styled.ACCENT));
                      case RESULT, FAULT ->
                          List.of(
                              Styled.of(
                                  "  " + Text.line(step.text(), 300),
                                  step.kind() == Step.Kind.FAULT ? Styled.BAD : Styled.DIM));
                    });
                while (tail.size() > rows) {
                  tail.remove();
                }
              });
    }
    return Stream.concat(
            Stream.of(
                Styled.join(
                    Styled.name(task.info),
                    Styled.of(" " + task.info.id() + " · " + state(task), Styled.DIM))),
            tail.stream())
        .toList();
  }
}
