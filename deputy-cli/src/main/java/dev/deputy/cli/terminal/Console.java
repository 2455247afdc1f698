package dev.deputy.cli.terminal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.github.victools.jsonschema.generator.Option;
import dev.deputy.cli.io.Table;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jline.keymap.KeyMap;
import org.jline.reader.Binding;
import org.jline.reader.EndOfFileException;
import org.jline.reader.Widget;
import org.jline.reader.impl.DefaultParser;
import org.jline.reader.impl.LineReaderImpl;
import org.jline.terminal.Terminal;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStringBuilder;
import org.jline.utils.AttributedStyle;
import org.jline.utils.Display;
import org.jline.utils.NonBlockingReader;
import org.jspecify.annotations.Nullable;

/**
 * JLine's editor with a live area around it, and menus. It does the screen's work while it waits
 * for keys.
 */
final class Console extends LineReaderImpl {
  /** What goes on around the input. */
  interface Scene {
    /** Prints whatever is due. */
    void advance();

    List<AttributedString> above();

    List<AttributedString> below();

    /** Ctrl-C was pressed in a menu. */
    default void cancelled() {}
  }

  /** A line, or with {@code entered} false, what had been typed when reading was broken off. */
  record Typed(String text, String shown, boolean entered) {}

  private static final int FRAME_MILLIS = 50;

  private static final long PAUSE_NANOS = 500_000_000;

  private final boolean colored;
  private final KeyMap<Binding> menuKeys = new KeyMap<>();
  private Scene scene =
      new Scene() {
        @Override
        public void advance() {}

        @Override
        public List<AttributedString> above() {
          return List.of();
        }

        @Override
        public List<AttributedString> below() {
          return List.of();
        }
      };
  private BooleanSupplier breakOff = () -> false;
  private @Nullable Menu menu;
  private String label = "";
  private List<AttributedString> under = List.of();
  private final AtomicBoolean resized = new AtomicBoolean();
  private boolean brokenOff;
  private final Pastes pastes = new Pastes();
  private String offered = "";
  private long deafUntil = System.nanoTime();

  Console(Terminal terminal, boolean colored) {
    super(terminal, "deputy", new HashMap<>());
    this.colored = colored;
    Stream.of(Option.DISABLE_EVENT_EXPANSION, Option.ERASE_LINE_ON_FINISH, Option.CASE_INSENSITIVE)
        .forEach(this::setOpt);
    setVariable(AMBIGUOUS_BINDING, 60L);
    setVariable(SECONDARY_PROMPT_PATTERN, "  ");
    setVariable(BELL_STYLE, "none");
    setVariable(BLINK_MATCHING_PAREN, 0);
    Stream.of(
            COMPLETION_STYLE_LIST_BACKGROUND,
            COMPLETION_STYLE_LIST_STARTING,
            COMPLETION_STYLE_LIST_DESCRIPTION,
            COMPLETION_STYLE_STARTING,
            COMPLETION_STYLE_DESCRIPTION)
        .forEach(style -> setVariable(style, "fg:default"));
    setParser(new DefaultParser().quoteChars(new char[0]).escapeChars(new char[0]));
    bind(() -> buf.write('\n'), "\033\r", "\033\n", "\n");
    bind(
        () -> buf.write(pastes.fold(bindingReader.readStringUntil(BRACKETED_PASTE_END))),
        BRACKETED_PASTE_BEGIN);
    bind(
        () -> {
          if (buf.prevChar() == '\\') {
            buf.backspace();
            buf.write('\n');
          } else {
            acceptLine();
          }
        },
        "\r");
    menuKeys.setAmbiguousTimeout(60);
    menuKeys.setNomatch(widget(this::strayKey));
    menuKeys.bind(widget(() -> requireNonNull(menu).move(-1)), "\033[A", "\033OA");
    menuKeys.bind(widget(() -> requireNonNull(menu).move(1)), "\033[B", "\033OB", "\t");
    menuKeys.bind(
        widget(
            () -> {
              if (isListening()) {
                acceptLine();
              } else {
                strayKey();
              }
            }),
        "\r",
        "\n");
    menuKeys.bind(widget(this::stopReading), "\033", "\4");
    menuKeys.bind(
        widget(
            () -> {
              scene.cancelled();
              stopReading();
            }),
        "\3");
    menuKeys.bind(
        widget(
            () -> {
              if (!isListening()) {
                strayKey();
              } else if (requireNonNull(menu).pick(Integer.parseInt(getLastBinding()) - 1)) {
                acceptLine();
              }
            }),
        KeyMap.range("0-9"));
    menuKeys.bind(
        widget(() -> bindingReader.readStringUntil(BRACKETED_PASTE_END)), BRACKETED_PASTE_BEGIN);
  }

  /** Keys meant for the input must not answer a menu, so it takes none while typing goes on. */
  private void strayKey() {
    deafUntil = System.nanoTime() + PAUSE_NANOS;
  }

  private boolean isListening() {
    return System.nanoTime() - deafUntil >= 0;
  }

  private static Widget widget(Runnable action) {
    return () -> {
      action.run();
      return true;
    };
  }

  void bind(Runnable action, String... keys) {
    requireNonNull(getKeyMaps().get(MAIN)).bind(widget(action), keys);
  }

  void show(Scene next) {
    scene = next;
  }

  int width() {
    return Math.max(20, terminal.getColumns() == 0 ? 80 : terminal.getColumns()) - 1;
  }

  int height() {
    return terminal.getRows() == 0 ? 24 : terminal.getRows();
  }

  void print(List<AttributedString> lines) {
    if (!lines.isEmpty()) {
      printAbove(lines.stream().map(line -> ansi(shown(line))).collect(joining("\n")) + "\n");
    }
  }

  /**
   * JLine's own conversion would rewrite box-drawing characters, and with them directory trees and
   * diffs.
   */
  private static String ansi(AttributedString line) {
    var text = new StringBuilder();
    for (int at = 0; at < line.length(); at = line.runLimit(at)) {
      String run = line.toString().substring(at, line.runLimit(at));
      text.append(
          line.styleAt(at).equals(Styled.PLAIN)
              ? run
              : "\033[" + line.styleAt(at).toAnsi() + "m" + run + "\033[0m");
    }
    return text.toString();
  }

  void print(String text, AttributedStyle style) {
    print(Styled.lines(text, style));
  }

  /**
   * Reads a line, or breaks off while it is empty. Ctrl-D on an empty one throws {@link
   * EndOfFileException}.
   */
  Typed read(String prompt, BooleanSupplier until) {
    label = prompt;
    breakOff = until;
    brokenOff = false;
    String line = readLine(prompt, null, menu == null && !isAsking() ? takeOffered() : "");
    return new Typed(pastes.unfold(line), line, !brokenOff);
  }

  /** Puts this text into the next input. */
  void offer(String text) {
    offered = pastes.fold(text);
  }

  private String takeOffered() {
    String text = offered;
    offered = "";
    return text;
  }

  /** Puts this text before what is being typed. */
  void giveBack(String text) {
    buf.cursor(0);
    buf.write(pastes.fold(text) + (buf.length() == 0 ? "" : "\n"));
    buf.cursor(buf.length());
  }

  void ring() {
    terminal.writer().print('\7');
    terminal.flush();
  }

  /** Runs something that takes over the screen, and then draws the live area again. */
  void aside(Runnable action) {
    eraseLiveArea();
    terminal.writer().print(BRACKETED_PASTE_OFF);
    terminal.flush();
    action.run();
    terminal.writer().print(BRACKETED_PASTE_ON);
    redraw();
  }

  /** A short answer; empty if the user backs out. */
  String ask(String question) {
    print(question, Styled.BOLD);
    setVariable(DISABLE_HISTORY, true);
    try {
      Typed answer = read("? ", () -> false);
      print(answer.entered ? answer.text : "", Styled.PLAIN);
      return answer.entered ? answer.text.strip() : "";
    } catch (EndOfFileException e) {
      return "";
    } finally {
      setVariable(DISABLE_HISTORY, false);
    }
  }

  /** The index of the chosen option, or -1 if the user backs out or the menu lapses. */
  int choose(Menu options, BooleanSupplier lapsed) {
    menu = options;
    try {
      return read("", lapsed).entered ? options.chosen() : -1;
    } catch (EndOfFileException e) {
      return -1;
    } finally {
      menu = null;
    }
  }

  /** As {@link #choose(Menu, BooleanSupplier)}, for a menu that the user did not ask for. */
  int interject(Menu options, BooleanSupplier lapsed) {
    strayKey();
    return choose(options, lapsed);
  }

  int choose(String title, List<String> options) {
    return choose(new Menu(() -> Styled.lines(title, Styled.BOLD), options), () -> false);
  }

  /** Ends the current read, keeping the typed text out of the history. */
  void stopReading() {
    brokenOff = true;
    state = State.DONE;
  }

  @Override
  protected String finish(String line) {
    if (!brokenOff && menu == null) {
      super.finish(pastes.unfold(line));
    }
    return line;
  }

  @Override
  public Binding readBinding(KeyMap<Binding> keys, KeyMap<Binding> local) {
    do {
      if (resized.getAndSet(false)) {
        eraseLiveArea();
        redraw();
      }
      scene.advance();
      if (local == null && breakOff.getAsBoolean() && (menu != null || buf.length() == 0)) {
        return widget(this::stopReading);
      }
      if (compose()) {
        redisplay();
        flush();
      }
    } while (peekCharacter(FRAME_MILLIS) == NonBlockingReader.READ_EXPIRED);
    return super.readBinding(menu == null ? keys : menuKeys, local);
  }

  @Override
  protected void handleSignal(Terminal.Signal signal) {
    if (signal == Terminal.Signal.WINCH) {
      resized.set(true);
    } else {
      super.handleSignal(signal);
    }
  }

  /**
   * The terminal has rewrapped the live area to its new width, so that is erased from its new top.
   */
  private void eraseLiveArea() {
    size = terminal.getBufferSize();
    int columns = Math.max(1, size.getColumns());
    int rows =
        (prompt + buf.upToCursor())
            .lines()
            .mapToInt(line -> Math.max(1, Math.ceilDiv(Table.width(line), columns)))
            .sum();
    terminal
        .writer()
        .print("\r" + "\033[A".repeat(Math.max(0, rows - (menu == null ? 1 : 0))) + "\033[J");
  }

  private void redraw() {
    size = terminal.getBufferSize();
    display = new Display(terminal, false);
    display.resize(size);
    display.setDelayLineWrap(true);
    compose();
    redisplay();
  }

  /** Lays out the live area, and says whether it changed. */
  private boolean compose() {
    List<AttributedString> over =
        menu == null ? scene.above() : menu.lines(width(), height() - 2, isListening());
    List<AttributedString> next = menu == null ? fitted(scene.below()) : List.of();
    var top = new AttributedStringBuilder();
    fitted(over).forEach(line -> top.append(line).append('\n'));
    AttributedString nextPrompt =
        top.append(shown(Styled.of(label, Styled.ACCENT))).toAttributedString();
    boolean changed = !nextPrompt.equals(prompt) || !next.equals(under);
    prompt = nextPrompt;
    under = next;
    return changed;
  }

  private List<AttributedString> fitted(List<AttributedString> lines) {
    return lines.stream().map(line -> shown(Styled.cut(line, width()))).toList();
  }

  private AttributedString shown(AttributedString line) {
    return colored ? line : new AttributedString(line.toString());
  }

  /** A list of completions takes the place of the lines under the input. */
  @Override
  public AttributedString getDisplayedBufferWithPrompts(List<AttributedString> secondaryPrompts) {
    var all =
        new AttributedStringBuilder().append(super.getDisplayedBufferWithPrompts(secondaryPrompts));
    if (post == null) {
      under.forEach(line -> all.append('\n').append(line));
    }
    return all.toAttributedString();
  }

  @Override
  protected void cleanup() {
    under = List.of();
    super.cleanup();
  }

  /** Whether the line being read answers {@link #ask}. */
  boolean isAsking() {
    return isSet(DISABLE_HISTORY);
  }

  private boolean isSet(String variable) {
    return Boolean.TRUE.equals(getVariable(variable));
  }
}
