package dev.deputy.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.OnSignal;
import dev.deputy.cli.io.Progress;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.Version;
import dev.deputy.event.AgentInfo;
import dev.deputy.tool.PermissionMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.InfoCmp;
import org.jline.utils.NonBlockingReader;
import org.jspecify.annotations.Nullable;

/**
 * {@code deputy} with no {@code -p}: sets up the terminal, and reads prompts until the user leaves.
 */
public final class TerminalMode {
  private static final int CONFIRM_AGENTS_PAST = 50;

  private final Arguments arguments;
  private final Stdio io;
  private final Console console;
  private final Questions questions;
  private final Scrollback scrollback;
  private boolean leaving;
  private boolean warned;

  private TerminalMode(Arguments arguments, Stdio io, Terminal terminal) {
    this.arguments = arguments;
    this.io = io;
    console = new Console(terminal, io.host().variable("NO_COLOR") == null);
    questions = new Questions(console);
    scrollback = new Scrollback(console, Disk.real(io.cwd()));
  }

  public static int run(Arguments arguments, Stdio io) throws IOException {
    if ("dumb".equals(io.host().variable("TERM"))) {
      throw new DeputyException(
          "This terminal cannot move its cursor (TERM=dumb). Use deputy -p here.");
    }
    try (Terminal terminal = terminal().system(true).build()) {
      return run(arguments, io, terminal);
    }
  }

  /** It asks the terminal nothing, since waiting for an answer would delay the prompt. */
  public static TerminalBuilder terminal() {

    // Under tmux, the alternate character set would show as letters.
    System.setProperty(TerminalBuilder.PROP_DISABLE_ALTERNATE_CHARSET, "true");
    return TerminalBuilder.builder().provider("jni").encoding(UTF_8).graphemeCluster(false);
  }

  public static int run(Arguments arguments, Stdio io, Terminal terminal) throws IOException {
    org.jline.terminal.Attributes original = terminal.enterRawMode();
    // As a signal, Ctrl-C would also reach every server and command, behind their agents' backs.
    org.jline.terminal.Attributes raw = terminal.getAttributes();
    raw.setLocalFlag(org.jline.terminal.Attributes.LocalFlag.ISIG, false);
    raw.setControlChar(org.jline.terminal.Attributes.ControlChar.VINTR, 0);
    terminal.setAttributes(raw);
    var mode = new TerminalMode(arguments, io, terminal);
    Runnable restore =
        () -> {
          terminal.writer().print(org.jline.reader.impl.LineReaderImpl.BRACKETED_PASTE_OFF);
          terminal.puts(InfoCmp.Capability.keypad_local);
          terminal.flush();
          terminal.setAttributes(original);
        };
    try (Deputy deputy = mode.open();
        var _ =
            OnSignal.thenExit(
                () -> {
                  try {
                    deputy.close();
                  } finally {
                    restore.run();
                  }
                })) {
      mode.converse(deputy, new Editor(terminal, original, io.host()));
      return 0;
    } finally {
      restore.run();
    }
  }

  private Deputy open() {
    DeputyBuilder builder = Setup.builder(arguments, io);
    try (Deputy probe = builder.build()) {
      List<String> waiting = probe.isTrusted() ? List.of() : probe.awaitingTrust();
      if (!waiting.isEmpty()) {
        console.print("This folder wants to run or grant:", Styled.BOLD);
        console.print(String.join("\n", waiting).indent(2), Styled.PLAIN);
        if (console.choose(
                "Trust " + probe.folder() + ", and whatever it gets later?",
                List.of("No, go on without these", "Yes, trust it"))
            == 1) {
          probe.recordTrust(true);
        }
      }
    }
    builder =
        Setup.builder(arguments, io)
            .approver(questions)
            .confirmAgentsPast(CONFIRM_AGENTS_PAST)
            .listener(scrollback);
    return (arguments.has(Flag.DEBUG_FILE)
            ? builder.listener(new Progress(arguments, io, false))
            : builder)
        .build();
  }

  private void converse(Deputy deputy, Editor editor) throws IOException {
    Path state = io.host().stateFolder();
    if (state != null && !arguments.has(Flag.NO_PERSISTENCE)) {
      console.setVariable(LineReader.HISTORY_FILE, Disk.privateFolder(state).resolve("history"));
    }
    var completions = new Completions(deputy);
    console.setCompleter(completions);
    console.setCompletionMatcher(completions);
    console.print(
        List.of(
            Styled.join(
                Styled.of("Deputy " + Version.NUMBER, Styled.BOLD),
                Styled.of(" in " + deputy.folder(), Styled.DIM))));
    String opening = String.join(" ", arguments.words);
    for (Session session = firstSession(deputy); session != null; opening = "") {
      var chat = new Chat(deputy, session, console, scrollback, questions, io);
      console.show(chat);
      bindKeys(chat, editor);
      recall(chat);
      if (!opening.isEmpty() || session.opensItself()) {
        submit(chat, opening, opening);
      }
      try {
        session = talk(chat, editor);
      } finally {
        chat.close();
      }
      if (session == null && Files.exists(chat.session.journal(AgentInfo.MAIN))) {
        console.print("To go on: deputy --resume " + chat.session.id(), Styled.DIM);
      }
    }
  }

  private @Nullable Session firstSession(Deputy deputy) {
    if (!arguments.has(Flag.RESUME) || arguments.get(Flag.RESUME).isPresent()) {
      return Setup.session(deputy, arguments);
    }
    String picked = new EarlierSessions(deputy, console, io.host()).pick("");
    return picked == null ? null : Setup.resume(deputy, arguments, picked);
  }

  /** Shows where an earlier session left off, and offers to finish what it had begun. */
  private void recall(Chat chat) {
    chat.record()
        .ifPresent(
            main -> {
              chat.board.recall(main);
              console.print("Resumed " + chat.session.id(), Styled.DIM);
              new EarlierSessions(chat.deputy, console, io.host()).showEnd(chat.session);
              if (chat.session.isUnfinished()
                  && console.choose(
                          "This session has unfinished work.",
                          List.of("Go on with it now", "With my next prompt"))
                      == 0) {
                chat.send("");
              }
            });
  }

  /** Gives the session to go on with, or null to leave. */
  private @Nullable Session talk(Chat chat, Editor editor) {

    while (!leaving) {
      try {
        if (questions.isWaiting()) {
          questions.askNext();
          continue;
        }
        Console.Typed typed = console.read("> ", questions::isWaiting);
        String line = typed.entered() ? typed.text().strip() : "";
        Slash command = Slash.named(line);
        leaving |= command == Slash.EXIT && chat.mayLeave();
        if (command != null) {
          console.print("> " + line, Styled.BOLD);
          Session next = command.run(chat, editor, line.replaceFirst("^\\S+\\s*", ""));
          chat.refreshStatus();
          if (next != null) {
            return next;
          }
        } else if (line.startsWith("!") && line.length() > 1) {
          console.print(line, Styled.BOLD);
          chat.runOwn(line.substring(1).strip());
        } else if (!line.isEmpty()) {
          submit(chat, line, typed.shown().strip());
        }
      } catch (EndOfFileException e) {
        leaving = console.peekCharacter(1) == NonBlockingReader.EOF || chat.mayLeave();
      } catch (UserInterruptException | InterruptedException e) {
        chat.session.stop();
      } catch (IOException | DeputyException | InvalidPathException e) {
        console.print(DeputyException.describe(e), Styled.BAD);
      }
    }
    return null;
  }

  private void submit(Chat chat, String line, String shown) {
    console.print("> " + Text.ends(shown, 2000).replace("\n", "\n  ") + "\n", Styled.BOLD);
    chat.hint("");
    warned = false;
    chat.send(line);
  }

  private void bindKeys(Chat chat, Editor editor) {
    console.bind(scrollback::expand, "\17");
    console.bind(() -> console.aside(editor::suspend), "\32");
    console.bind(
        () -> {
          if (console.isAsking()) {
            console.stopReading();
          } else {
            chat.interrupt();
          }
        },
        "\033");
    console.bind(() -> cancel(chat), "\3");
    boolean bypass =
        arguments.has(Flag.ALLOW_BYPASS)
            || chat.session.mode() == PermissionMode.BYPASS_PERMISSIONS;
    List<PermissionMode> modes =
        List.of(
                PermissionMode.DEFAULT,
                PermissionMode.ACCEPT_EDITS,
                PermissionMode.PLAN,
                PermissionMode.BYPASS_PERMISSIONS)
            .subList(0, bypass ? 4 : 3);
    console.bind(
        () -> {
          try {
            chat.session.mode(modes.get((modes.indexOf(chat.session.mode()) + 1) % modes.size()));
          } catch (DeputyException disabled) {
            chat.session.mode(PermissionMode.DEFAULT);
          }
          chat.refreshStatus();
        },
        "\033[Z");
  }

  /**
   * Ctrl-C backs out of a question, else clears the line, else stops every agent, else leaves at
   * the second press.
   */
  private void cancel(Chat chat) {
    boolean idle = !console.isAsking() && !chat.isBusy() && console.getBuffer().length() == 0;
    leaving = idle && warned;
    warned = idle;
    chat.hint(idle ? "Ctrl-C again leaves" : "");
    if (leaving || console.isAsking()) {
      console.stopReading();
    } else if (chat.isBusy() && console.getBuffer().length() == 0) {
      chat.stopAll();
    } else {
      console.getBuffer().clear();
    }
  }
}
