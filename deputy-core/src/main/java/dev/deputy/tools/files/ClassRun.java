package dev.deputy.tools.files;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * For a pattern with no word to look for: a row of character classes that every matching line
 * holds, such as {@code [A-Z]{3}-\d+}. It costs one look-up a byte, and may also pass lines that do
 * not match.
 */
final class ClassRun {
  private static final Pattern ATOM =
      Pattern.compile(
          "(\\\\[wWdDsS]|\\\\[^\\w]|\\[\\^?(?:\\\\.|[^\\\\\\[\\]])++]|[^\\\\()\\[|^$?*+{}])(?:([?*+])|\\{(\\d{1,4})(,\\d*)?})?[?+]?|\\\\[bB](?![?*{])|[$^](?![?*{])");

  private static final Pattern PLAIN_GROUP =
      Pattern.compile(
          "\\((?:\\?:|(?!\\?))([^()|]+)\\)(?>\\{([1-9]\\d?)(,\\d*)?}|(\\+)|)(?![?*+{])");

  /** One place in the row. */
  private record Step(String atom, boolean repeats, boolean optional) {}

  private final long[] masks = new long[256];
  private long starts;
  private long ends;
  private long repeating;
  private long optional;
  private int used;

  private ClassRun() {}

  /**
   * Null if some alternative has no such row. The pattern must have no flags of its own, and no
   * escapes but those of classes.
   */
  static @Nullable ClassRun of(String written, int flags) {
    String regex = withoutPlainGroups(written);
    List<List<Step>> rows = new ArrayList<>();
    List<Step> best = List.of();
    List<Step> row = new ArrayList<>();
    Matcher atom = ATOM.matcher(regex);
    int depth = 0;
    for (int at = 0; at <= regex.length(); ) {
      boolean found = at < regex.length() && atom.region(at, regex.length()).lookingAt();
      char c = found ? 0 : at < regex.length() ? regex.charAt(at) : '|';
      if (c == '['
          || c == '\\'
          || regex.codePoints().anyMatch(Character::isSupplementaryCodePoint)) {
        return null;
      }
      if (!found || depth > 0 || !add(atom, row)) {
        best = required(row) > required(best) ? row : best;
        row = new ArrayList<>();
      }
      depth += c == '(' ? 1 : c == ')' ? -1 : 0;
      if (c == '|' && depth == 0) {
        rows.add(best);
        best = List.of();
      }
      at = found ? atom.end() : c == '{' ? Math.max(at, regex.indexOf('}', at)) + 1 : at + 1;
    }
    var run = new ClassRun();
    return rows.stream()
            .allMatch(
                each -> run.place(each.stream().limit(Long.SIZE / rows.size()).toList(), flags))
        ? run
        : null;
  }

  /**
   * Writes out each group that must match and holds no choice. Where it may repeat further, an
   * empty group ends the row.
   */
  private static String withoutPlainGroups(String regex) {
    return regex.contains("\\(")
            || regex.contains("\\)")
            || Pattern.compile("\\[[^]]*[()]").matcher(regex).find()
        ? regex
        : PLAIN_GROUP
            .matcher(regex)
            .replaceAll(
                group ->
                    Matcher.quoteReplacement(
                        group
                                .group(1)
                                .repeat(
                                    group.group(2) == null ? 1 : Integer.parseInt(group.group(2)))
                            + (group.group(3) != null || group.group(4) != null ? "()" : "")));
  }

  private static long required(List<Step> row) {
    return row.stream().filter(step -> !step.optional).count();
  }

  /** False if the row must end before it. */
  private static boolean add(Matcher atom, List<Step> row) {
    String text = atom.group(1);
    String sign = requireNonNullElse(atom.group(2), "");
    int least =
        atom.group(3) != null
            ? Integer.parseInt(atom.group(3))
            : sign.equals("?") || sign.equals("*") ? 0 : 1;
    boolean repeats = atom.group(4) != null || sign.equals("+") || sign.equals("*") || least > 32;
    if (text == null || (least == 0 && row.isEmpty())) {
      return true;
    }
    if (least == 0 && row.getLast().optional) {
      return false;
    }
    for (int copy = 0; copy < Math.clamp(least, 1, 32); copy++) {
      row.add(new Step(text, repeats, least == 0));
    }
    return true;
  }

  private boolean place(List<Step> row, int flags) {
    if (row.isEmpty()) {
      return false;
    }
    starts |= 1L << used;
    for (Step step : row) {
      long bit = 1L << used++;
      Matcher matcher = Pattern.compile(step.atom, flags).matcher("");
      for (int b = 0; b < masks.length; b++) {
        masks[b] |=
            b != '\n' && (b >= 0x80 || matcher.reset(Character.toString(b)).matches()) ? bit : 0;
      }
      repeating |= step.repeats ? bit : 0;
      optional |= step.optional ? bit : 0;
    }
    ends |= 1L << (used - 1);
    return true;
  }

  /** Where one next ends; the end of the text if nowhere. */
  int find(byte[] text, int from, int end) {
    long[] table = masks;
    long first = starts;
    long last = ends;
    long again = repeating;
    long skippable = optional;
    long state = 0;
    for (int at = from; at < end; at++) {
      int b = text[at];
      // A byte that may go on with a letter outside ASCII may also leave the state as it is.
      state =
          (((state << 1) | first | (state & again)) & table[b & 0xFF]) | (b < -0x40 ? state : 0);
      state |= (state << 1) & skippable;
      if ((state & last) != 0) {
        return at;
      }
    }
    return end;
  }
}
