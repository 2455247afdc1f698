package dev.deputy.tables;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Cell;
import dev.deputy.spi.Sheets.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Takes one sheet's rows, finds their header, and tells the data from totals, notes and struck-out
 * rows.
 */
final class TableRows {
  /** What a row is. */
  enum Mark {
    PLAIN(true, ""),
    HIDDEN(true, "hidden"),
    PARTLY_STRUCK(true, "partly struck"),
    STRUCK(false, "struck"),
    TOTAL(false, "total"),
    NOTE(false, "note"),
    HEADER(false, "header");

    final boolean isData;
    final String word;

    Mark(boolean isData, String word) {
      this.isData = isData;
      this.word = word;
    }
  }

  /** Gets each row below the header. */
  interface Taker {
    void take(Header header, Row row, Mark mark) throws IOException;
  }

  private static final Pattern TOTAL =
      Pattern.compile(
          "(?iu)#?(razem|suma|łącznie|ogółem|podsumowanie|do zapłaty|saldo (początkowe|końcowe)|(grand |sub-?)?totals?|sum|(opening|closing) balance|(本页|本月)?[合总小累] *计)(?<rest>(?![\\p{L}\\d]).*)?");

  private final @Nullable Long headerRow;
  private final Taker taker;
  private final List<Row> sample = new ArrayList<>();
  private @Nullable Header header;
  private int width;
  private int usualFill;
  private List<Cell> above = List.of();

  TableRows(@Nullable Long headerRow, Taker taker) {
    this.headerRow = headerRow;
    this.taker = taker;
  }

  void add(Row row) throws IOException {
    if (header != null) {
      pass(header, row);
    } else if (Header.filled(row) > 0
        && (headerRow == null || row.number() >= headerRow)
        && sample.add(row)
        && sample.size() == Header.SAMPLE) {
      end();
    }
  }

  /** Null if the sheet is empty. */
  @Nullable Header end() throws IOException {
    Header found = header == null ? Header.find(sample, List.of(), headerRow) : null;
    if (found != null) {
      List<Row> below = sample.stream().filter(row -> row.number() > found.row()).toList();
      // A sheet's header may leave its last columns unnamed.
      List<String> names = new ArrayList<>(found.names());
      below.stream()
          .filter(row -> row.cells().stream().anyMatch(cell -> cell.kind() != Sheets.Kind.TEXT))
          .forEach(
              row ->
                  names.addAll(
                      Collections.nCopies(Math.max(0, row.cells().size() - names.size()), "")));
      Header whole = new Header(found.row(), names, found.named());
      header = whole;
      width = (int) found.names().stream().filter(name -> !name.isEmpty()).count();
      usualFill =
          below.isEmpty()
              ? 0
              : below.stream().mapToInt(Header::filled).sorted().toArray()[below.size() / 2];
      for (Row row : below) {
        pass(whole, row);
      }
    }
    sample.clear();
    return header;
  }

  private void pass(Header of, Row row) throws IOException {
    int filled = Header.filled(row);
    if (filled == 0) {
      return;
    }
    Mark mark = markOf(of, row, filled);
    List<Cell> cells = row.cells();
    for (int i = 0; i < Math.min(cells.size(), above.size()); i++) {
      // A merged name belongs to each of its rows, but a merged amount must count once.
      if (cells.get(i).kind() == Sheets.Kind.MERGED_UP && Amount.of(above.get(i)) == null) {
        cells = new ArrayList<>(cells);
        cells.set(i, above.get(i));
      }
    }
    above = cells;
    taker.take(of, new Row(row.number(), cells, row.hidden()), mark);
  }

  private Mark markOf(Header of, Row row, int filled) {
    int struck = 0;
    boolean sum = false;
    Cell first = null;
    for (Cell cell : row.cells()) {
      struck += !cell.text().isEmpty() && (cell.struck() || cell.text().startsWith("~~")) ? 1 : 0;
      sum |= cell.kind() == Sheets.Kind.SUM;
      first = first == null && !cell.text().isEmpty() ? cell : first;
    }
    String label = requireNonNull(first).text();
    if (filled == width
        && label.equals(of.names().getFirst())
        && Header.texts(row).equals(of.names())) {
      return Mark.HEADER;
    }
    Matcher total =
        label.length() <= 40
                && (filled < usualFill || "RrSsŁłOoTtGg合总小".indexOf(label.charAt(0)) >= 0)
            ? TOTAL.matcher(label)
            : null;
    // A full row that only starts with such a word may be a firm, such as Total Polska.
    boolean labelled =
        total != null
            && total.matches()
            && (filled < usualFill
                || requireNonNullElse(total.group("rest"), "").matches("[\\h:：]*"));
    if (labelled || (sum && filled < usualFill)) {
      return Mark.TOTAL;
    }
    if (filled == 1 && usualFill > 2 && Amount.of(first) == null) {
      return Mark.NOTE;
    }
    return struck * 2 > filled
        ? Mark.STRUCK
        : struck > 0 ? Mark.PARTLY_STRUCK : row.hidden() ? Mark.HIDDEN : Mark.PLAIN;
  }
}
