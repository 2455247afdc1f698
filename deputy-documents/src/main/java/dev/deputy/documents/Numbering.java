package dev.deputy.documents;

import com.ibm.icu.util.ULocale;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Pattern;

/** The counters of one list, which give each item the number that a word processor shows. */
final class Numbering {
  static final int LEVELS = 10;

  /**
   * One level's look.
   *
   * @param format as Word names it
   * @param template such as {@code %1.%2.}
   * @param restartsAfter how many levels from the top start it afresh
   * @param legal whether it shows all levels in digits
   */
  record Level(String format, String template, int start, int restartsAfter, boolean legal) {
    Level(String format, String template, int start) {
      this(format, template, start, LEVELS, false);
    }
  }

  private static final Pattern PLACE = Pattern.compile("%([1-9])");
  private static final int[] ROMAN_VALUES = {1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1};
  private static final List<String> ROMAN =
      List.of("M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I");

  private final Map<Integer, Integer> counts = new HashMap<>();

  /** The next item of this level gets this number. */
  void restart(int depth, int number) {
    counts.put(depth, number - 1);
  }

  String next(int depth, IntFunction<Level> levels) {
    for (int above = 0; above < depth; above++) {
      counts.putIfAbsent(above, levels.apply(above).start);
    }
    Level own = levels.apply(depth);
    counts.merge(depth, own.start, (count, unused) -> count + 1);
    counts.keySet().removeIf(below -> below > depth && depth < levels.apply(below).restartsAfter);
    return "  ".repeat(depth)
        + (own.format.equals("bullet")
            ? "-"
            : PLACE
                .matcher(own.template)
                .replaceAll(
                    place -> {
                      int at = Integer.parseInt(place.group(1)) - 1;
                      return format(
                          counts.getOrDefault(at, levels.apply(at).start),
                          own.legal ? "decimal" : levels.apply(at).format);
                    })
                .strip());
  }

  private static String format(int number, String format) {
    return switch (number < 1 || number > 3999 ? "decimal" : format) {
      case "none", "bullet" -> "";
      case "decimalZero" -> (number < 10 ? "0" : "") + number;
      case "lowerLetter", "upperLetter" ->
          Character.toString((format.startsWith("l") ? 'a' : 'A') + (number - 1) % 26)
              .repeat((number - 1) / 26 + 1);
      case "upperRoman" -> roman(number);
      case "lowerRoman" -> roman(number).toLowerCase(Locale.ROOT);
      case "chineseCounting",
          "chineseCountingThousand",
          "japaneseCounting",
          "taiwaneseCounting",
          "taiwaneseCountingThousand" ->
          chinese(number, "hans");
      case "chineseLegalSimplified" -> chinese(number, "hansfin");
      case "ideographTraditional" -> oneOf("甲乙丙丁戊己庚辛壬癸", number);
      case "decimalEnclosedCircle", "decimalEnclosedCircleChinese" ->
          oneOf("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳", number);
      default -> Integer.toString(number);
    };
  }

  private static String oneOf(String signs, int number) {
    return number <= signs.length()
        ? signs.substring(number - 1, number)
        : Integer.toString(number);
  }

  private static String chinese(int number, String system) {
    return com.ibm.icu.text.NumberFormat.getInstance(new ULocale("zh@numbers=" + system))
        .format(number);
  }

  private static String roman(int number) {
    var text = new StringBuilder();
    int left = number;
    for (int i = 0; i < ROMAN_VALUES.length; i++) {
      text.append(ROMAN.get(i).repeat(left / ROMAN_VALUES[i]));
      left %= ROMAN_VALUES[i];
    }
    return text.toString();
  }
}
