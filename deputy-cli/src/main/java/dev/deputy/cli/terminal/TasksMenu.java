package dev.deputy.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.cli.io.Describe;
import dev.deputy.event.BackgroundCommand;
import dev.deputy.event.Outcome;
import dev.deputy.stored.Step;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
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
    List<BackgroundCommand> commands = chat.session.commands();
    if (tasks.isEmpty() && commands.isEmpty()) {
      throw new DeputyException(
          "No subagent has run in this session yet, and no command is in the background.");
    }
    int choice =
        chat.console.choose(
            "Tasks",
            Stream.concat(
                    commands.stream()
                        .map(each -> "$ " + each.command() + " · " + each.agent().name()),
                    tasks.stream()
                        .map(
                            task ->
                                "  ".repeat(task.info.depth() - 1)
                                    + task.info.name()
                                    + " · "
                                    + Text.line(task.info.description(), 30)
                                    + " · "
                                    + state(task)))
                .toList());
    if (choice < 0) {
      return;
    }
    if (choice < commands.size()) {
      watch(commands.get(choice));
    } else {
      watch(tasks.get(choice - commands.size()));
    }
  }

  private void watch(BackgroundCommand command) {
    if (chat.console.choose(
            new Menu(() -> output(command.output()), List.of("Back", "Stop it")),
            chat.questions::isWaiting)
        == 1) {
      stop(command.id());
    }
  }

  private static List<AttributedString> output(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(Math.max(0, Files.size(file) - 4000));
      return Styled.lines(new String(in.readNBytes(4000), UTF_8), Styled.DIM);
    } catch (IOException e) {
      return Styled.lines(DeputyException.describe(e), Styled.BAD);
    }
  }

  private void stop(String id) {
    chat.later("stopping", () -> chat.session.stop(id) ? "" : "It had already ended.");
  }

  private void watch(Board.Task task) {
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
      case 2 -> stop(task.info.id());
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
