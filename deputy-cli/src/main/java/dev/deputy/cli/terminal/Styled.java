package dev.deputy.cli.terminal;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Text;
import dev.deputy.event.AgentInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStyle;
import org.jline.utils.WCWidth;

/**
 * Styled text for the screen. All text passes through {@link #of}, which makes control characters
 * visible.
 */
final class Styled {
  static final AttributedStyle PLAIN = AttributedStyle.DEFAULT;
  static final AttributedStyle DIM = PLAIN.faint();
  static final AttributedStyle BOLD = PLAIN.bold();
  static final AttributedStyle GOOD = PLAIN.foreground(AttributedStyle.GREEN);
  static final AttributedStyle BAD = PLAIN.foreground(AttributedStyle.RED);
  static final AttributedStyle WARN = PLAIN.foreground(AttributedStyle.YELLOW);
  static final AttributedStyle ACCENT = PLAIN.foreground(AttributedStyle.CYAN);

  private static final Map<String, Integer> COLORS =
      Map.of(
          "red", 1, "green", 2, "yellow", 3, "blue", 4, "purple", 5, "cyan", 6, "orange", 208,
          "pink", 212);

  // JLine rewrites light box-drawing characters, so the live area uses heavy and rounded ones.

  private Styled() {}

  static AttributedString of(String text, AttributedStyle style) {
    return new AttributedString(Text.visible(text).replace("\t", "    "), style);
  }

  static List<AttributedString> lines(String text, AttributedStyle style) {
    return Stream.of(text.split("\r?\n", -1)).map(line -> of(line, style)).toList();
  }

  static AttributedString join(AttributedString... parts) {
    return AttributedString.join(AttributedString.EMPTY, parts);
  }

  static AttributedString name(AgentInfo agent) {
    Integer color = COLORS.get(requireNonNullElse(agent.color(), "").toLowerCase(Locale.ROOT));
    return of(agent.name(), color == null ? BOLD : BOLD.foreground(color));
  }

  static AttributedString cut(AttributedString text, int width) {
    return text.columnLength() <= width
        ? text
        : join(text.columnSubSequence(0, Math.max(0, width - 1)), of("…", DIM));
  }

  static AttributedString padded(AttributedString text, int width) {
    return join(text, of(" ".repeat(Math.max(0, width - text.columnLength())), PLAIN));
  }

  /** Breaks at spaces where it can. Chinese, which has none, breaks anywhere. */
  static List<AttributedString> wrap(AttributedString text, int width) {
    List<AttributedString> lines = new ArrayList<>();
    int start = 0;
    int lastBreak = 0;
    int used = 0;
    for (int at = 0; at < text.length(); at += Character.charCount(text.codePointAt(at))) {
      int c = text.codePointAt(at);
      int size = Math.max(0, WCWidth.wcwidth(c));
      if (c == '\n' || (used + size > width && at > start)) {
        int end = c == '\n' || c == ' ' || size > 1 || lastBreak <= start ? at : lastBreak;
        lines.add(text.subSequence(start, end));
        start = c == '\n' || c == ' ' ? at + 1 : end;
        used = start > at ? 0 : text.subSequence(start, at).columnLength() + size;
      } else {
        used += size;
      }
      lastBreak = c == ' ' || size > 1 ? at + Character.charCount(c) : lastBreak;
    }
    lines.add(text.subSequence(start, text.length()));
    return lines;
  }
}
