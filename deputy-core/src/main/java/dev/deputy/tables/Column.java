package dev.deputy.tables;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Text;
import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Cell;
import java.time.LocalTime;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One column's type, from all of its values. A value that can be read two ways follows the others,
 * and is never guessed.
 */
final class Column {

  private static final Set<String> BLANKS = Set.of("", "-", "–", "—");
  private static final int MAX_SCALE = 15;

  private final String name;
  private final Set<String> units = new TreeSet<>();
  private final Set<Character> marks = new HashSet<>();
  private long numbers;
  private long dates;
  private long texts;
  private boolean isWords;
  private boolean onlyCurrencies = true;
  private final Set<String> currencies = new TreeSet<>();
  private boolean codes;
  private boolean dayFirst;
  private boolean monthFirst;
  private boolean timed;
  private boolean plainNumbers;
  private int scale;
  private int wholeDigits;
  private String firstText = "";
  private String unclearNumber = "";
  private String unclearDate = "";

  Column(String name) {
    this.name = name;
  }

  /** An amount, a day, or null for any other text. */
  static @Nullable Object parse(Cell cell) {
    Amount amount = Amount.of(cell);
    return amount != null ? amount : Day.parse(cell.text());
  }

  /** Gives what the cell was parsed as. */
  @Nullable Object observe(Cell cell, long row) {
    String text = cell.text();
    if (onlyCurrencies && !text.isEmpty() && !currencies.contains(text)) {
      onlyCurrencies = Amount.isCurrency(text) && currencies.add(text);
    }
    isWords |= texts > 200 && numbers + dates == 0;
    if (isWords || (text.length() < 2 && BLANKS.contains(text))) {
      return null;
    }
    Object parsed = parse(cell);
    if (parsed instanceof Amount amount) {
      numbers++;
      codes |=
          cell.kind() == Sheets.Kind.TEXT && Amount.isCode(text) && amount.value().scale() == 0;
      plainNumbers |= amount.unit().isEmpty();
      if (!amount.unit().isEmpty()) {
        units.add(amount.unit());
      }
      scale = Math.max(scale, amount.value().scale() + (amount.unit().equals("%") ? 2 : 0));
      wholeDigits =
          Math.max(
              wholeDigits,
              amount.value().precision() - (amount.grouped() == null ? amount.value().scale() : 0));
      if (amount.grouped() != null) {
        unclearNumber = unclearNumber.isEmpty() ? place(row, text) : unclearNumber;
      } else if (amount.mark() != 0) {
        marks.add(amount.mark());
      }
    } else if (parsed instanceof Day day) {
      dates++;
      timed |=
          !requireNonNullElse(day.value(), day.monthFirst())
              .toLocalTime()
              .equals(LocalTime.MIDNIGHT);
      dayFirst |= !day.fixed() && day.monthFirst() == null;
      monthFirst |= day.value() == null;
      unclearDate =
          unclearDate.isEmpty()
                  && day.value() != null
                  && day.monthFirst() != null
                  && !day.value().equals(day.monthFirst())
              ? place(row, text)
              : unclearDate;
    } else {
      firstText = texts++ == 0 ? place(row, text) : firstText;
    }
    return parsed;
  }

  private static String place(long row, String text) {
    return "row " + row + " has \"" + Text.line(text, 40) + "\"";
  }

  private boolean isNumberUnclear() {
    return !unclearNumber.isEmpty() && marks.size() != 1;
  }

  private boolean isDateUnclear() {
    return (dayFirst && monthFirst) || (!unclearDate.isEmpty() && !dayFirst && !monthFirst);
  }

  ColumnType type() {
    boolean hasNumbers = hasNumbers();
    ColumnType.Kind kind =
        hasNumbers && texts + dates == 0
            ? ColumnType.Kind.NUMBER
            : dates == 0 || texts + numbers > 0 || isDateUnclear()
                ? ColumnType.Kind.TEXT
                : timed ? ColumnType.Kind.TIMESTAMP : ColumnType.Kind.DATE;
    int kept = hasNumbers ? Math.min(scale, MAX_SCALE) : 0;
    // Room is left for a product, since the engine does not widen one past 18 digits.
    return new ColumnType(
        name,
        kind,
        hasNumbers,
        hasUnits(),
        !hasNumbers || wholeDigits + kept <= 12 ? 18 : 38,
        kept,
        hasNumbers ? Set.copyOf(marks) : Set.of(),
        monthFirst);
  }

  private boolean hasNumbers() {
    return numbers > 0 && numbers >= texts + dates && !codes && !isNumberUnclear();
  }

  private boolean hasUnits() {
    return hasNumbers() && !units.isEmpty() && (plainNumbers || !units.equals(Set.of("%")));
  }

  boolean hasCodes() {
    return codes;
  }

  /** What a query must know so as not to go wrong; empty if nothing. */
  String warning() {
    String quoted = '"' + name + '"';
    if (onlyCurrencies && currencies.size() > 1) {
      return quoted
          + " MIXES "
          + String.join(", ", currencies)
          + ": group by it before you add up amounts.";
    }
    if (numbers > texts && !codes && isNumberUnclear()) {
      return quoted
          + " stays text: "
          + unclearNumber
          + ", which may be a fraction or thousands. Decide, then use replace() and cast to decimal.";
    }
    if (dates > texts + numbers && type().kind() == ColumnType.Kind.TEXT) {
      return quoted
          + " stays text: "
          + (isDateUnclear()
              ? (unclearDate.isEmpty()
                  ? "its dates mix orders"
                  : unclearDate + ", whose day and month may be either way round")
              : texts > 0 ? firstText : "it mixes dates and numbers")
          + ". Use try_strptime().";
    }
    String mixed =
        hasNumbers() && texts + dates > 0
            ? quoted
                + " stays text: "
                + (texts > 0 ? firstText : "it holds dates too")
                + ". Its numbers are in \""
                + name
                + " number\", with NULL for the rest. "
            : "";
    return (mixed
            + (hasUnits() && units.size() + (plainNumbers ? 1 : 0) > 1
                ? quoted
                    + " MIXES "
                    + String.join(", ", units)
                    + (plainNumbers ? " and bare numbers" : "")
                    + ": group by \""
                    + name
                    + " unit\" before you add it up."
                : hasNumbers() && units.contains("%")
                    ? quoted + " holds percentages as fractions: 23% is 0.23."
                    : ""))
        .strip();
  }
}
