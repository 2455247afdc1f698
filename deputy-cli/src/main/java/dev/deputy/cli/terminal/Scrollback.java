package dev.deputy.cli.terminal;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.cli.io.Describe;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.Block;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStyle;
import org.jspecify.annotations.Nullable;

/**
 * What stays on the screen: the main agent's words and calls, and one line for each of its
 * subagents.
 */
final class Scrollback implements Consumer<Event> {
  /** Past this many endings in one go, the rest are only counted. */
  private static final int ENDINGS_SHOWN = 10;

  /** After this long, the user may be looking elsewhere. */
  private static final long BELL_AFTER_MILLIS = 15_000;

  private final Console console;
  private final Path cwd;
  private final Queue<Supplier<List<AttributedString>>> asides = new ConcurrentLinkedQueue<>();
  private final Results results = new Results();
  private final Queue<Event> events = new ConcurrentLinkedQueue<>();
  private final StringBuilder arriving = new StringBuilder();
  private final Map<String, Integer> unshown = new TreeMap<>();
  private @Nullable List<AttributedString> preview;

  /** Two hundred calls that fail alike get one line. */
  private String lastFault = "";

  private boolean streamed;
  private int subagents;
  private int endings;

  Scrollback(Console console, Path cwd) {
    this.console = console;
    this.cwd = cwd;
  }

  @Override
  public void accept(Event event) {
    boolean bounds =
        event.agent().depth() == 1
            && (event instanceof Event.Started || event instanceof Event.Ended);
    boolean edit =
        event instanceof Event.Answered answered
            && answered.result().data() != null
            && answered.result().data().has("structuredPatch");
    if (event.agent().isMain() || edit || bounds || event instanceof Event.Notice) {
      events.add(event);
    }
  }

  /** Prints what has come, and says whether the main agent got any further. */
  boolean advance() {
    List<AttributedString> lines = new ArrayList<>();
    boolean progressed = false;
    for (Event event = events.poll(); event != null; event = events.poll()) {
      add(event, lines);
      progressed |=
          event instanceof Event.Replied
              || event instanceof Event.Ended
              || event instanceof Event.Compacted;
      preview = null;
    }
    for (var aside = asides.poll(); aside != null; aside = asides.poll()) {
      lines.addAll(aside.get());
    }
    if (preview == null) {
      settle(settledLength(), lines);
    }
    console.print(lines);
    return progressed;
  }

  /** Shows the output of the user's own command. Any thread may call it. */
  void show(String command, UserCommand ran) {
    asides.add(
        () -> results.output("!" + command, ran.describe(), ran.status() != 0, console.width()));
  }

  void expand() {
    console.print(results.expand());
  }

  /** The end of the answer, which may still change its shape. */
  List<AttributedString> preview() {
    if (preview == null) {
      preview =
          arriving.isEmpty() ? List.of() : Markdown.render(arriving.toString(), console.width());
    }
    return preview.subList(Math.max(0, preview.size() - console.height() / 3), preview.size());
  }

  /**
   * Where the last whole block ends: at an empty line outside code, before a line that starts
   * afresh.
   */
  private int settledLength() {
    int settled = 0;
    int at = 0;
    boolean inCode = false;
    boolean afterGap = false;
    for (String line : arriving.toString().split("\n", -1)) {
      settled =
          afterGap && !inCode && !line.isEmpty() && !Character.isWhitespace(line.charAt(0))
              ? at
              : settled;
      inCode ^= line.stripLeading().startsWith("```") || line.stripLeading().startsWith("~~~");
      afterGap = line.isBlank();
      at += line.length() + 1;
    }
    return settled;
  }

  private void settle(int length, List<AttributedString> lines) {
    if (!arriving.substring(0, length).isBlank()) {
      lines.addAll(Markdown.render(arriving.substring(0, length), console.width()));
      lines.add(AttributedString.EMPTY);
    }
    arriving.delete(0, length);
  }

  private void add(Event event, List<AttributedString> lines) {
    switch (event) {
      case Event.Streamed words -> {
        arriving.append(words.text());
        streamed = true;
      }
      case Event.Replied replied when replied.isTurn() -> {
        arriving.append(streamed ? "" : replied.reply().text());
        lastFault = "";
        streamed = false;
        settle(arriving.length(), lines);
      }
      case Event.Retrying _ -> {
        if (streamed) {
          lines.add(Styled.of("The reply broke off, and starts again.", Styled.WARN));
        }
        arriving.setLength(0);
        streamed = false;
      }
      case Event.Calling calling -> lines.addAll(call(calling.call()));
      case Event.Answered answered -> {
        String fault = answered.result().text();
        if (!answered.agent().isMain()) {
          lines.add(
              Styled.join(
                  Styled.of("· ", Styled.DIM),
                  Styled.name(answered.agent()),
                  line(" " + Describe.call(answered.call(), cwd), Styled.DIM)));
        }
        if (!answered.result().error() || answered.result().data() != null) {
          lines.addAll(
              results.of(
                  answered.call(),
                  answered.result(),
                  Describe.call(answered.call(), cwd),
                  console.width()));
        } else if (!fault.startsWith("<report") && !fault.equals(lastFault)) {
          lines.add(line("  ✗ " + fault, Styled.BAD));
          lastFault = fault;
        }
      }
      case Event.Started started -> subagents += started.agent().isMain() ? 0 : 1;
      case Event.Ended ended -> ended(ended, lines);
      case Event.Compacted compacted ->
          lines.add(
              line(
                  "The history of "
                      + Describe.tokens(compacted.tokensBefore())
                      + " tokens was replaced by a summary.",
                  Styled.DIM));
      case Event.Notice notice ->
          lines.addAll(
              notice.debug()
                  ? List.of()
                  : Styled.wrap(Styled.of(notice.text(), Styled.WARN), console.width()));
      case Event.Thinking _,
          Event.Replied _,
          Event.HooksStarted _,
          Event.HooksEnded _,
          Event.Decided _,
          Event.Denied _,
          Event.Approval _,
          Event.Waiting _ -> {}
    }
  }

  private List<AttributedString> call(Block.Call call) {
    return switch (call.name()) {
      case "Agent", "AskUserQuestion", "ExitPlanMode" -> List.of();
      case "TodoWrite" ->
          call.input()
              .path("todos")
              .valueStream()
              .map(
                  todo ->
                      line(
                          switch (Json.text(todo, "status")) {
                                case "completed" -> "☑ ";
                                case "in_progress" -> "▸ ";
                                default -> "☐ ";
                              }
                              + Json.text(todo, "content"),
                          Styled.DIM))
              .toList();
      default -> List.of(line("· " + Describe.call(call, cwd), Styled.DIM));
    };
  }

  private void ended(Event.Ended ended, List<AttributedString> lines) {
    Outcome outcome = ended.outcome();
    if (ended.agent().isMain()) {
      settle(arriving.length(), lines);
      streamed = false;
      if (outcome.millis() > BELL_AFTER_MILLIS) {
        console.ring();
      }
      if (!outcome.completed()) {
        lines.addAll(
            Styled.lines(
                Json.name(outcome.status()) + ": " + outcome.cause() + "\n",
                outcome.status() == Outcome.Status.FAILED ? Styled.BAD : Styled.WARN));
      }
      return;
    }
    if (++endings > ENDINGS_SHOWN) {
      unshown.merge(Json.name(outcome.status()), 1, Integer::sum);
    } else {
      lines.add(
          Styled.cut(
              Styled.join(
                  Styled.of(
                      outcome.completed() ? "✓ " : "✗ ",
                      outcome.completed() ? Styled.GOOD : Styled.BAD),
                  Styled.name(ended.agent()),
                  Styled.of(
                      " " + Text.line(ended.agent().description(), console.width() / 4),
                      Styled.PLAIN),
                  Styled.of(
                      " · " + Describe.outcome(outcome).replaceFirst("^completed · ", ""),
                      Styled.DIM)),
              console.width()));
      if (outcome.worktree() != null) {
        lines.add(Styled.of("  It left a draft: /worktrees reviews it", Styled.DIM));
      }
    }
    if (--subagents == 0) {
      unshown.forEach(
          (status, count) ->
              lines.add(
                  line(
                      "  and " + count + " more " + status,
                      status.equals("completed") ? Styled.DIM : Styled.BAD)));
      unshown.clear();
      endings = 0;
    }
  }

  private AttributedString line(String text, AttributedStyle style) {
    return Styled.cut(
        Styled.of(
            " ".repeat(text.length() - text.stripLeading().length()) + Text.line(text, 400), style),
        console.width());
  }
}
