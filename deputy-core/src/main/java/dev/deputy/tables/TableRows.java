package dev.deputy.tables;

import static java.util.Objects.requireNonNull;

import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Cell;
import dev.deputy.spi.Sheets.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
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
    LIKE_A_TOTAL(true, "total-like"),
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

  private final Totals totals = new Totals();
  private final @Nullable Long headerRow;
  private final Taker taker;
  private final List<Row> sample = new ArrayList<>();
  private @Nullable Header header;
  private int width;
  private int usualFill;
  private boolean isTyped;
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
              : below.stream().mapToInt(Header::filled).sorted().toArray()[below.size() * 3 / 4];
      isTyped =
          !below.isEmpty()
              && below.getFirst().cells().stream().anyMatch(cell -> Column.parse(cell) != null);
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

    Cell first = null;
    for (Cell cell : row.cells()) {
      struck += !cell.text().isEmpty() && (cell.struck() || cell.text().startsWith("~~")) ? 1 : 0;

      first = first == null && !cell.text().isEmpty() ? cell : first;
    }
    String label = requireNonNull(first).text();
    if (filled == width
        && label.equals(of.names().getFirst())
        && Header.texts(row).equals(of.names())) {
      return Mark.HEADER;
    }
    Mark byLabel = struck * 2 > filled ? Mark.PLAIN : totals.judge(row, filled < usualFill);
    if (byLabel != Mark.PLAIN) {
      return byLabel;
    }
    if (usualFill > 2
        && ((filled == 1 && Amount.of(first) == null)
            || (filled * 2 < usualFill
                && row.cells().size() == filled
                && Column.parse(first) == null
                && isTyped))) {
      return Mark.NOTE;
    }
    return struck * 2 > filled
        ? Mark.STRUCK
        : struck > 0 ? Mark.PARTLY_STRUCK : row.hidden() ? Mark.HIDDEN : Mark.PLAIN;
  }
}
