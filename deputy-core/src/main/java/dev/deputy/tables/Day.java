package dev.deputy.tables;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A date as people write it, perhaps with a time.
 *
 * @param value null if it can only be read month first
 * @param monthFirst what it is read that way, as {@code 01/02/2026} can be; else null
 * @param fixed whether its spelling leaves no choice of order
 */
record Day(@Nullable LocalDateTime value, @Nullable LocalDateTime monthFirst, boolean fixed) {
  private static final String TIME =
      "(?:[ T,]+(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:\\.\\d+)?)? ?(?<half>[AP]M)?Z?)?";
  private static final Pattern DIGITS =
      Pattern.compile(
          "(?<a>\\d{1,4}) ?(?<mark>[./年-]) ?(?<b>\\d\\d?) ?(?:\\k<mark>|月) ?(?<c>\\d{1,4})(?:日| ?r\\.?)?"
              + TIME);
  private static final Pattern WORDS =
      Pattern.compile(
          "(?:(?<a>\\d\\d?)(?:st|nd|rd|th|\\.)?[ -](?<b>\\p{L}{3,12})\\.?|(?<m>\\p{L}{3,12})\\.? (?<d>\\d\\d?)(?:st|nd|rd|th)?),?[ -](?<c>\\d{4}|\\d\\d)(?: ?r\\.?)?"
              + TIME);
  private static final List<String> MONTHS =
      List.of(
          "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "sty",
          "lut", "mar", "kwi", "maj", "cze", "lip", "sie", "wrz", "paź", "lis", "gru");

  /** Null if the text is anything else. */
  static @Nullable Day parse(String text) {
    if (text.length() < 6 || text.length() > 40) {
      return null;
    }
    if (text.length() == 10) {
      // The two usual spellings, without the cost of a pattern.
      LocalDateTime quick =
          text.charAt(4) == '-' && text.charAt(7) == '-'
              ? of(number(text, 0, 4), number(text, 5, 7), number(text, 8, 10), null)
              : text.charAt(2) == '.' && text.charAt(5) == '.'
                  ? of(number(text, 6, 10), number(text, 3, 5), number(text, 0, 2), null)
                  : null;
      if (quick != null) {
        return new Day(quick, null, true);
      }
    }
    Matcher digits = DIGITS.matcher(text);
    if (digits.matches()) {
      int a = Integer.parseInt(digits.group("a"));
      int b = Integer.parseInt(digits.group("b"));
      int c = Integer.parseInt(digits.group("c"));
      boolean dotted = digits.group("mark").equals(".");
      if (digits.group("a").length() == 4) {
        return fixed(of(a, b, c, digits));
      }
      if (digits.group("c").length() != 4
          && (digits.group("c").length() != 2
              || (!digits.group("mark").equals("/") && digits.end("c") != 8))) {
        return null;
      }
      var both =
          new Day(of(year(c), b, a, digits), dotted ? null : of(year(c), a, b, digits), dotted);
      return both.value == null && both.monthFirst == null ? null : both;
    }
    Matcher words = WORDS.matcher(text);
    if (!words.matches()) {
      return null;
    }
    int month =
        MONTHS.indexOf(
            requireNonNullElse(words.group("b"), words.group("m"))
                .substring(0, 3)
                .toLowerCase(Locale.ROOT));
    return fixed(
        of(
            year(Integer.parseInt(words.group("c"))),
            month % 12 + 1,
            Integer.parseInt(requireNonNullElse(words.group("a"), words.group("d"))),
            words));
  }

  private static int number(String text, int from, int to) {
    int number = 0;
    for (int i = from; i < to && number >= 0; i++) {
      number =
          text.charAt(i) >= '0' && text.charAt(i) <= '9' ? number * 10 + text.charAt(i) - '0' : -1;
    }
    return number;
  }

  private static int year(int written) {
    return written >= 100 ? written : written + (written < 69 ? 2000 : 1900);
  }

  private static @Nullable Day fixed(@Nullable LocalDateTime value) {
    return value == null ? null : new Day(value, null, true);
  }

  private static @Nullable LocalDateTime of(int year, int month, int day, @Nullable Matcher time) {
    if (year < 1000 || month < 1 || month > 12 || !YearMonth.of(year, month).isValidDay(day)) {
      return null;
    }
    if (time == null || time.group("hour") == null) {
      return LocalDateTime.of(year, month, day, 0, 0);
    }
    int hour = Integer.parseInt(time.group("hour"));
    try {
      return LocalDateTime.of(
          year,
          month,
          day,
          time.group("half") == null
              ? hour
              : hour % 12 + (time.group("half").equals("PM") ? 12 : 0),
          Integer.parseInt(time.group("minute")),
          Integer.parseInt(requireNonNullElse(time.group("second"), "0")));
    } catch (DateTimeException noSuchTime) {
      return null;
    }
  }
}
