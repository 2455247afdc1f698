package dev.deputy.cli.terminal;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.cli.io.Stdio;
import dev.deputy.event.Event;
import dev.deputy.model.ModelException;
import dev.deputy.stored.AgentChanges;
import dev.deputy.stored.AgentRecord;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.jline.utils.AttributedString;
import org.jspecify.annotations.Nullable;

/** One session on the screen. */
final class Chat implements Console.Scene {
  /** Short enough for any window, since a line that is rewrapped leaves a copy behind. */
  private static final String RULE = "━".repeat(19);

  final Deputy deputy;
  final Session session;
  final Console console;
  final Board board;
  final Stdio io;
  final Questions questions;

  private final Scrollback scrollback;
  private final StatusLine status;

  /** Hooks, servers and models can be slow, and must not hold up the screen. */
  private final ExecutorService errands =
      Executors.newSingleThreadExecutor(Thread.ofVirtual().factory());

  private volatile String hint = "/help lists commands and keys";
  private volatile String errand = "";
  private @Nullable Thread runner;

  /** What the user's own commands printed, for the next prompt. Only errands use it. */
  private final StringBuilder ownOutput = new StringBuilder();

  /** Something slow that the user asked for. It gives words for them, or none. */
  interface Errand {
    String run() throws IOException, ModelException, InterruptedException;
  }

  Chat(
      Deputy deputy,
      Session session,
      Console console,
      Scrollback scrollback,
      Questions questions,
      Stdio io) {
    this.deputy = deputy;
    this.session = session;
    this.console = console;
    this.scrollback = scrollback;
    this.questions = questions;
    this.io = io;
    board = new Board(deputy.folder());
    status = new StatusLine(deputy, session);
    session.listen(board);
    questions.serve(session);
    refreshStatus();
  }

  @Override
  public void advance() {
    if (scrollback.advance()) {
      refreshStatus();
    }
  }

  @Override
  public List<AttributedString> above() {
    return Stream.concat(scrollback.preview().stream(), Stream.of(Styled.of(RULE, Styled.DIM)))
        .toList();
  }

  @Override
  public List<AttributedString> below() {
    return Stream.concat(
            board.lines(console.width(), Math.min(12, console.height() / 3)).stream(),
            status
                .lines(
                    questions.isWaiting()
                        ? "an agent has a question: send or clear this line to see it"
                        : errand.isEmpty() ? hint : errand)
                .stream())
        .toList();
  }

  @Override
  public void cancelled() {
    if (questions.isAsking()) {
      stopAll();
    }
  }

  boolean isBusy() {
    return board.isBusy() || !errand.isEmpty();
  }

  void stopAll() {
    cancelErrand();
    session.stop();
  }

  synchronized void cancelErrand() {
    if (runner != null) {
      runner.interrupt();
    }
  }

  private synchronized void running(@Nullable Thread thread, String doing) {
    runner = thread;
    errand = doing;
  }

  /** Asks first if that would stop agents. */
  boolean mayLeave() {
    return (!board.isBusy() && session.commands().isEmpty())
        || console.choose(
                board.isBusy()
                    ? "Agents are still at work."
                    : "Background commands are still running.",
                List.of("Let them go on", "Stop them, and leave this session"))
            == 1;
  }

  void refreshStatus() {
    status.refresh(console.width());
  }

  void hint(String text) {
    hint = text;
  }

  void send(String prompt) {
    boolean queued = board.isMainBusy();
    later(
        "sending",
        () -> {
          var _ = session.send(prompt, ownOutput.toString());
          ownOutput.setLength(0);
          return queued
              ? "Queued: the main agent reads it after its current step. Esc takes it back."
              : "";
        });
  }

  void runOwn(String command) {
    later(
        "running",
        () -> {
          UserCommand ran = UserCommand.run(command, deputy);
          scrollback.show(command, ran);
          if (command.matches("cd(\\s[^;&|]*)?")) {
            return "Each ! command starts in the project's folder, so cd has no lasting effect.";
          }
          ownOutput
              .append("I ran `")
              .append(command)
              .append("` myself. It printed:\n")
              .append(ran.describe())
              .append("\n\n");
          return "";
        });
  }

  /** Ends the main agent's turn, and gives back what it had not read. */
  void interrupt() {
    cancelErrand();
    session.interrupt();
    List<String> unread = session.withdraw();
    if (!unread.isEmpty()) {
      console.giveBack(String.join("\n", unread));
    }
  }

  /** Runs it after the errands before it. */
  void later(String doing, Errand work) {
    errands.execute(
        () -> {
          running(Thread.currentThread(), doing + "…");
          try {
            tell(work.run());
          } catch (IOException | ModelException | RuntimeException e) {
            tell(DeputyException.describe(e));
          } catch (InterruptedException e) {
            tell("Interrupted.");
          } finally {
            running(null, "");
          }
        });
  }

  void tell(String text) {
    if (!text.isEmpty()) {
      scrollback.accept(Event.Notice.general(text, false, io.host().clock().instant()));
    }
  }

  /** The agents so far, if any has run. */
  Optional<AgentRecord> record() {
    return deputy.sessions().read(session.folder());
  }

  AgentChanges changes() {
    return deputy.sessions().changes(session.folder(), deputy.folder());
  }

  void close() {
    errands.shutdownNow();
    session.close();
    scrollback.advance();
  }
}
