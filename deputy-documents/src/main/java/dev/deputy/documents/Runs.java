package dev.deputy.documents;

import static java.util.stream.Collectors.joining;

import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** One paragraph's text, with a mark around each stretch that does not look like the rest. */
final class Runs {
  /** How a stretch differs. The inner ones come first. */
  enum Look {
    RAISED("^(", ")"),
    LOWERED("_(", ")"),
    STRUCK("~~", "~~"),
    HIDDEN("[hidden: ", "]"),
    BLANK("[not filled in: ", "]"),
    INSERTED("[inserted: ", "]"),
    DELETED("[deleted: ", "]");

    private final String before;
    private final String after;

    Look(String before, String after) {
      this.before = before;
      this.after = after;
    }

    Set<Look> onTopOf(Set<Look> others) {
      Set<Look> all = EnumSet.of(this);
      all.addAll(others);
      return all;
    }

    String mark(String text) {
      String digits = this == RAISED ? "⁰¹²³⁴⁵⁶⁷⁸⁹" : "₀₁₂₃₄₅₆₇₈₉";
      return compareTo(LOWERED) <= 0 && text.matches("[0-9]+")
          ? text.chars()
              .mapToObj(digit -> digits.substring(digit - '0', digit - '0' + 1))
              .collect(joining())
          : before + text + after;
    }
  }

  /** In half points, the least offset that is more than a nudge. */
  static final int RAISED_BY = 4;

  private static final Map<Integer, String> WINGDINGS =
      Map.of(
          0xFE, "☑", 0xFD, "☒", 0x78, "☒", 0xA8, "☐", 0x6F, "☐", 0x71, "☐", 0x72, "☐", 0xFC, "✓",
          0xFB, "✗", 0xA7, "▪");
  private static final Map<Integer, String> WINGDINGS_2 =
      Map.of(
          0x52, "☑", 0x53, "☒", 0x54, "☒", 0x51, "☒", 0xA3, "☐", 0x2A, "☐", 0x50, "✓", 0x4F, "✗");

  private final StringBuilder done = new StringBuilder();
  private final StringBuilder stretch = new StringBuilder();
  private Set<Look> looks = Set.of();

  void add(String text, Set<Look> next) {
    if (!text.isEmpty() && !next.equals(looks)) {
      endStretch();
      looks = Set.copyOf(next);
    }
    stretch.append(text.replace("\u00AD", ""));
  }

  private void endStretch() {
    String whole = stretch.toString();
    String text = whole.strip();
    if (text.isEmpty() || looks.isEmpty()) {
      done.append(whole);
    } else {
      String marked = text;
      for (Look look : new TreeSet<>(looks)) {
        marked = look.mark(marked);
      }
      done.append(whole, 0, whole.indexOf(text))
          .append(marked)
          .append(whole.substring(whole.indexOf(text) + text.length()));
    }
    stretch.setLength(0);
  }

  /** Gives the text, and starts afresh. */
  String take() {
    endStretch();
    String text = done.toString().strip();
    done.setLength(0);
    return text;
  }

  /** What a text in this font shows. In a font of symbols, letters stand for pictures. */
  static String inFont(String text, String font) {
    if (!font.matches("Symbol|Wingdings.*|Webdings")) {
      return text;
    }
    return text.chars()
        .mapToObj(
            c -> {
              int code = c & 0xFF;
              return code <= ' ' || (c > 0xFF && c < 0xF000)
                  ? Character.toString(c)
                  : font.equals("Symbol")
                      ? org.apache.poi.util.StringUtil.mapMsCodepointString(
                          Character.toString(0xF000 + code))
                      : (font.equals("Wingdings")
                              ? WINGDINGS
                              : font.equals("Wingdings 2")
                                  ? WINGDINGS_2
                                  : Map.<Integer, String>of())
                          .getOrDefault(code, "[symbol]");
            })
        .collect(joining());
  }

  static String tickBox(boolean ticked) {
    return ticked ? "☒" : "☐";
  }
}
