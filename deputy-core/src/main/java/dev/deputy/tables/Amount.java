package dev.deputy.tables;

import dev.deputy.spi.Sheets;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A number as people write it, such as {@code 1 234,50 zł} or {@code ($1,234.50)}.
 *
 * @param unit its currency or {@code %}; else empty
 * @param mark the character that its spelling shows to be the decimal mark, or 0
 * @param grouped what it is if that mark only groups thousands, as in {@code 1,234}; null if it
 *     cannot be
 */
record Amount(BigDecimal value, String unit, char mark, @Nullable BigDecimal grouped) {
  private static final Map<String, String> CODES =
      Map.of(
          "zł", "PLN", "zl", "PLN", "€", "EUR", "£", "GBP", "元", "CNY", "rmb", "CNY", "￥", "¥",
          "kč", "CZK", "us$", "USD");
  private static final Pattern UNIT =
      Pattern.compile(
          "%|\\p{Sc}|PLN|EUR|USD|GBP|CHF|CNY|JPY|CZK|HUF|SEK|NOK|DKK|RON|UAH|CAD|AUD|HKD|SGD|INR");
  private static final Pattern AROUND = Pattern.compile("[\\h()+−–-]|\\.$");
  private static final String SEPARATORS = " \u00A0\u202F\u2009'’.,";

  static @Nullable Amount of(Sheets.Cell cell) {
    String text = cell.text();
    if (cell.kind() != Sheets.Kind.NUMBER && cell.kind() != Sheets.Kind.SUM) {
      return parse(text);
    }
    int end =
        text.indexOf(' ') >= 0
            ? text.indexOf(' ')
            : text.endsWith("%") ? text.length() - 1 : text.length();
    return new Amount(
        new BigDecimal(text.substring(0, end)), currency(text.substring(end).strip()), '\0', null);
  }

  private static String currency(String written) {
    return written.isEmpty() ? "" : CODES.getOrDefault(written.toLowerCase(Locale.ROOT), written);
  }

  static boolean isCurrency(String text) {
    return !text.equals("%") && UNIT.matcher(currency(text)).matches();
  }

  /** Null if the text is anything else. */
  static @Nullable Amount parse(String text) {
    if (!text.isEmpty()
        && text.charAt(text.length() - 1) >= '０'
        && text.charAt(text.length() - 1) <= '９') {
      return parse(Normalizer.normalize(text, Normalizer.Form.NFKC));
    }
    // A larger exponent is what a spreadsheet has left of an account number or a bar code.
    if (text.length() > 4
        && text.charAt(text.length() - 4) == 'E'
        && text.matches("-?\\d([.,]\\d+)?E[+-]0\\d")) {
      BigDecimal value = new BigDecimal(text.replace(',', '.'));
      return new Amount(value.setScale(Math.max(0, value.scale())), "", '\0', null);
    }
    int first = 0;
    int end = text.length();
    while (first < end && !isDigit(text.charAt(first))) {
      first++;
    }
    while (end > first && !isDigit(text.charAt(end - 1))) {
      end--;
    }
    if (first == end || first > 7 || text.length() - end > 7) {
      return null;
    }
    String around =
        text.substring(0, first)
            + (text.startsWith(",-", end) ? text.substring(end + 2) : text.substring(end));
    if (first > 0 && text.charAt(first - 1) == '.') {
      return first == 1 || text.startsWith("-.") ? parse(text.replaceFirst("\\.", "0.")) : null;
    }
    String unit =
        around.isEmpty() || around.equals("-")
            ? ""
            : currency(AROUND.matcher(around).replaceAll(""));
    if (!unit.isEmpty() && !UNIT.matcher(unit).matches()) {
      return null;
    }
    boolean negative =
        around.indexOf('-') >= 0
            || around.indexOf('−') >= 0
            || around.indexOf('–') >= 0
            || (around.indexOf('(') >= 0 && around.indexOf(')') >= 0);
    return digits(text, first, end, negative, unit);
  }

  private static @Nullable Amount digits(
      String text, int first, int end, boolean negative, String unit) {
    int last = end - 1;
    while (last >= first && isDigit(text.charAt(last))) {
      last--;
    }
    char closing = last < first ? 0 : text.charAt(last);
    boolean decimal = (closing == '.' || closing == ',') && text.indexOf(closing, first) == last;
    int wholeEnd = decimal ? last : end;
    var digits = new StringBuilder(negative ? "-" : "");
    char grouping = 0;
    for (int i = first; i < end; i++) {
      char c = text.charAt(i);
      if (isDigit(c)) {
        digits.append(c);
      } else if (i < wholeEnd && SEPARATORS.indexOf(c) >= 0 && (grouping == 0 || grouping == c)) {
        grouping = c;
      } else if (i != wholeEnd) {
        return null;
      }
    }
    for (int i = first; grouping != 0 && i < wholeEnd; i++) {
      if (isDigit(text.charAt(i)) == ((wholeEnd - i) % 4 == 0)) {
        return null;
      }
    }
    if (digits.length() > 30) {
      return null;
    }
    int scale = decimal ? end - last - 1 : 0;
    BigDecimal whole =
        digits.length() <= 18
            ? BigDecimal.valueOf(Long.parseLong(digits, 0, digits.length(), 10))
            : new BigDecimal(digits.toString());
    boolean twoWays = scale == 3 && grouping == 0 && last - first <= 3 && text.charAt(first) != '0';
    return new Amount(
        whole.movePointLeft(scale),
        unit,
        decimal ? closing : grouping == '.' ? ',' : grouping == ',' ? '.' : '\0',
        twoWays ? whole : null);
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  /** Digits that name something, such as a postcode or an account, and would suffer as a number. */
  static boolean isCode(String text) {
    return text.length() > 1
        && ((text.charAt(0) == '0' && isDigit(text.charAt(1)))
            || (text.length() > 15 && text.chars().allMatch(Character::isDigit)));
  }
}
