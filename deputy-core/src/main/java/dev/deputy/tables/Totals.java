package dev.deputy.tables;

import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Cell;
import dev.deputy.spi.Sheets.Row;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tells a table's totals and balances from its data: by their labels, and where a label could be a
 * firm's name, by their sums.
 */
final class Totals {
  private static final int MAX_ROWS_SUMMED = 2000;
  private static final int MAX_LABEL = 60;
  private static final String WORDS =
      "razem|suma|łącznie|ogółem|podsumowanie|do zapłaty|w tym|saldo (początkowe|końcowe|otwarcia|zamknięcia)|(grand |sub-?)?totals?|sum|(opening|closing) balance|(本[页月日年期])?[合总小累]\\h*计|期[初末]余额|其中";
  private static final Pattern EXACT =
      Pattern.compile(
          "(?iu)#?("
              + WORDS
              + ")(\\h+(końcowa|całkowita|netto|brutto|do zapłaty|due|net|gross|amount|(?-i:[A-Z]{3})|zł))?[\\h:：]*");
  private static final Pattern LOOSE =
      Pattern.compile(
          "(?iu)#?(" + WORDS + ")[^\\p{L}\\d].*|.*(\\h(" + WORDS + ")|汇总|[合小]计)[\\h:：]*");

  private final List<Row> sinceLast = new ArrayList<>();
  private boolean afterTotal;

  /**
   * @param sparse whether it has fewer cells than the table's usual row
   */
  TableRows.Mark judge(Row row, boolean sparse) {
    boolean exact = false;
    boolean loose = false;
    boolean formula = false;
    for (Cell cell : row.cells()) {
      String text = cell.text();
      formula |= cell.kind() == Sheets.Kind.SUM;
      if (!text.isEmpty() && text.length() <= MAX_LABEL && (sparse || mayBeLabel(text))) {
        exact |= EXACT.matcher(text).matches();
        loose |= sparse && LOOSE.matcher(text).matches();
      }
    }
    boolean unlabelled =
        sparse
            && row.cells().getFirst().text().isEmpty()
            && row.cells().stream()
                .allMatch(cell -> cell.text().isEmpty() || Amount.of(cell) != null);
    boolean total =
        exact
            || (sparse && formula)
            || (unlabelled && afterTotal)
            || ((loose || (unlabelled && sinceLast.size() > 1)) && addsUp(row));
    afterTotal = total;
    if (total) {
      sinceLast.clear();
    } else if (sinceLast.size() <= MAX_ROWS_SUMMED) {
      sinceLast.add(row);
    }
    return total
        ? TableRows.Mark.TOTAL
        : loose ? TableRows.Mark.LIKE_A_TOTAL : TableRows.Mark.PLAIN;
  }

  /** Spares nearly every cell of a long table the pattern. */
  private static boolean mayBeLabel(String text) {
    return text.length() > 1
        && (text.charAt(0) >= 0x4E00
            || text.charAt(0) == '#'
            || (text.length() > 2
                && Set.of(
                        "raz", "sum", "sub", "łąc", "ogó", "sal", "tot", "gra", "ope", "clo", "w t",
                        "do ")
                    .contains(
                        "RrSsŁłOoTtGgCcWwDd".indexOf(text.charAt(0)) < 0
                            ? ""
                            : text.substring(0, 3).toLowerCase(Locale.ROOT))));
  }

  private boolean addsUp(Row row) {
    return sinceLast.size() <= MAX_ROWS_SUMMED
        && IntStream.range(0, row.cells().size())
            .anyMatch(
                column -> {
                  Amount claimed = Amount.of(row.cells().get(column));
                  return claimed != null
                      && claimed.value().signum() != 0
                      && claimed
                              .value()
                              .compareTo(
                                  sinceLast.stream()
                                      .flatMap(
                                          above ->
                                              Stream.ofNullable(
                                                  column < above.cells().size()
                                                      ? Amount.of(above.cells().get(column))
                                                      : null))
                                      .map(Amount::value)
                                      .reduce(BigDecimal.ZERO, BigDecimal::add))
                          == 0;
                });
  }
}
