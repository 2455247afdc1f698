package dev.deputy.tools.files;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * A regular expression in ripgrep's syntax, and the plain text that a line must hold to match it.
 */
final class SearchPattern {
  private static final Pattern DIGIT_RUN =
      Pattern.compile("(?:\\\\d|\\[0-9])(?:\\{([1-9]\\d?)(?:,\\d*)?}|(?![?*{]))");

  private final Pattern regex;
  private final List<Needle> literals;
  private final boolean ascii;
  private final boolean seesReturns;
  private final @Nullable ClassRun classes;

  SearchPattern(String source, boolean ignoreCase, boolean multiline) {

    this.ascii = source.chars().allMatch(c -> c < 0x80);
    String java = source.replace("(?P<", "(?<").replace("\\<", "\\b").replace("\\>", "\\b");
    this.seesReturns = source.matches("(?s).*(\\\\r|\\\\x0[dD]|\r).*");
    // Ripgrep names a script as in \p{Han}.
    java =
        java.replaceAll(
            "(\\\\[pP]\\{)(?!I[sn]|Alpha|Alnum|Upper|Lower|Digit|Space|Punct)([A-Z][a-z]{2,}})",
            "$1Is$2");
    java =
        Pattern.compile("\\[:([a-z]+):]")
            .matcher(java)
            .replaceAll(
                posix -> posix.group(1).equals("word") ? "\\\\w" : "\\\\p{" + posix.group(1) + "}");
    try {
      regex =
          Pattern.compile(
              java,
              Pattern.UNICODE_CHARACTER_CLASS
                  | (ignoreCase ? Pattern.CASE_INSENSITIVE : 0)
                  | (multiline ? Pattern.DOTALL | Pattern.MULTILINE : Pattern.UNIX_LINES));
    } catch (PatternSyntaxException e) {
      throw new DeputyException(
          "The pattern is not a valid regular expression: "
              + e.getDescription()
              + ". Escape literal ( [ { with a backslash.",
          e);
    }
    boolean simple =
        !multiline
            && !Pattern.compile("\\(\\?[a-zA-Z-]|\\\\[^\\WwWdDsSbB]|\\[\\^?]").matcher(java).find();
    literals = simple ? requiredLiterals(java, ignoreCase) : List.of();
    classes =
        simple
                && (literals.isEmpty()
                    || literals.stream().anyMatch(literal -> literal.length() < 3))
            ? ClassRun.of(java, regex.flags())
            : null;
  }

  /** A matcher that gives up once the test says so, since a pattern can backtrack for ever. */
  Matcher matcher(String text, BooleanSupplier giveUp) {
    return regex.matcher(
        new CharSequence() {
          private int reads;

          @Override
          public char charAt(int index) {
            if ((++reads & 0xFFFFF) == 0 && giveUp.getAsBoolean()) {
              throw new DeputyException(
                  "The search took too long. Simplify the pattern or narrow the path.");
            }
            return text.charAt(index);
          }

          @Override
          public int length() {
            return text.length();
          }

          @Override
          public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
          }

          @Override
          public String toString() {
            return text;
          }
        });
  }

  /**
   * Gives, from an offset into these UTF-8 bytes, the next offset worth a look; the length if there
   * is none.
   */
  IntUnaryOperator candidates(byte[] bytes, int length) {
    if (classes != null) {
      return from -> classes.find(bytes, from, length);
    }
    if (literals.isEmpty()) {
      return from -> from;
    }

    int[] next = new int[literals.size()];
    Arrays.fill(next, -1);
    return from -> {
      int nearest = length;
      for (int i = 0; i < next.length; i++) {
        if (next[i] < from) {
          next[i] = literals.get(i).find(bytes, from, length);
        }
        nearest = Math.min(nearest, next[i]);
      }
      return nearest;
    };
  }

  /**
   * For each top-level alternative, its longest run of plain characters or of digits; nothing if
   * one has none.
   */
  private static List<Needle> requiredLiterals(String regex, boolean ignoreCase) {
    List<Needle> literals = new ArrayList<>();
    int digits = 0;
    var run = new StringBuilder();
    String longest = "";
    int groups = 0;
    int classes = 0;
    for (int i = 0; i <= regex.length(); i++) {
      Matcher digitRun = DIGIT_RUN.matcher(regex).region(i, regex.length());
      if (groups == 0 && classes == 0 && digitRun.lookingAt()) {
        digits = Math.max(digits, Integer.parseInt(requireNonNullElse(digitRun.group(1), "1")));
      }
      char c = i < regex.length() ? regex.charAt(i) : '|';
      boolean escaped = c == '\\';
      c = escaped ? regex.charAt(++i) : c;
      boolean plain = escaped ? !Character.isLetterOrDigit(c) : "^$.|?*+()[]{}".indexOf(c) < 0;
      boolean optional = i + 1 < regex.length() && "?*{".indexOf(regex.charAt(i + 1)) >= 0;
      if (plain
          && groups == 0
          && classes == 0
          && !optional
          && !Character.isSurrogate(c)
          && (c < 0x80 || !ignoreCase)) {
        run.append(c);
        continue;
      }
      longest = run.length() > longest.length() ? run.toString() : longest;
      run.setLength(0);
      if (escaped) {
        continue;
      }
      if (c == '[' || (c == ']' && classes > 0)) {
        classes += c == '[' ? 1 : -1;
      } else if (classes == 0 && "(){".indexOf(c) >= 0) {
        groups += c == '(' ? 1 : c == ')' ? -1 : 0;
        i = c == '{' ? regex.indexOf('}', i) : i;
      } else if (c == '|' && groups == 0 && classes == 0) {
        if (longest.isEmpty() && digits == 0) {
          return List.of();
        }
        Needle literal = Needle.of(longest, ignoreCase);
        literals.add(literal.length() >= digits ? literal : Needle.digits(digits));
        longest = "";
        digits = 0;
      }
    }
    return literals;
  }

  boolean isAscii() {
    return ascii;
  }

  /** Whether it names a carriage return, which otherwise counts as part of the line break. */
  boolean seesReturns() {
    return seesReturns;
  }
}
