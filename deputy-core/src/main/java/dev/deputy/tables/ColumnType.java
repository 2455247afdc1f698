package dev.deputy.tables;

import dev.deputy.spi.Sheets;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How one column's cells become values, as far as the cells seen so far tell.
 *
 * @param hasNumbers whether its numbers can be had, though it may hold other things too
 * @param decimalMarks what its unmistakable numbers use
 */
record ColumnType(
    String name,
    Kind kind,
    boolean hasNumbers,
    boolean hasUnits,
    int precision,
    int scale,
    Set<Character> decimalMarks,
    boolean monthFirst) {
  enum Kind {
    TEXT,
    NUMBER,
    DATE,
    TIMESTAMP
  }

  String sql() {
    return kind == Kind.NUMBER ? numberSql() : kind == Kind.TEXT ? "VARCHAR" : kind.name();
  }

  String numberSql() {
    return "DECIMAL(" + precision + "," + scale + ")";
  }

  /** With what its text was parsed as: an amount, a day or null. */
  @Nullable Object value(Sheets.Cell cell, @Nullable Object parsed) {
    LocalDateTime moment =
        parsed instanceof Day day
            ? (monthFirst && !day.fixed() ? day.monthFirst() : day.value())
            : null;
    return switch (kind) {
      case TEXT -> cell.text().isEmpty() ? null : CsvFile.trimmed(cell.text());
      case NUMBER -> number(parsed);
      case DATE -> moment == null ? null : moment.toLocalDate();
      case TIMESTAMP -> moment;
    };
  }

  BigDecimal written(Amount amount) {
    return amount.grouped() != null && !decimalMarks.contains(amount.mark())
        ? amount.grouped()
        : amount.value();
  }

  /** A percentage is a fraction. */
  @Nullable BigDecimal number(@Nullable Object parsed) {
    BigDecimal value =
        parsed instanceof Amount amount
            ? (amount.unit().equals("%") ? written(amount).movePointLeft(2) : written(amount))
                .setScale(scale, RoundingMode.HALF_UP)
            : null;
    return value == null || value.precision() > precision ? null : value;
  }
}
