package dev.deputy.documents;

import static java.util.stream.Collectors.joining;

import dev.deputy.spi.Sheets;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.poi.ss.util.CellRangeAddress;

/** Builds one sheet's rows from its cells, with its merges, comments and hidden columns. */
final class Grid {
  private static final int MERGED_PAST_END = 8;

  private final Sheets sheets;
  private final Deque<CellRangeAddress> coming;
  private final List<CellRangeAddress> merges = new ArrayList<>();
  private final BitSet hiddenColumns = new BitSet();
  private final BitSet usedColumns = new BitSet();
  private List<Sheets.Cell> cells = new ArrayList<>();

  Grid(Sheets sheets, List<CellRangeAddress> merged) {
    this.sheets = sheets;
    coming =
        merged.stream()
            .sorted(Comparator.comparingInt(CellRangeAddress::getFirstRow))
            .collect(Collectors.toCollection(ArrayDeque::new));
  }

  void hideColumns(int from, int until) {
    hiddenColumns.set(from, Math.max(from, Math.min(until, 1 << 14)));
  }

  void put(int column, Sheets.Cell cell, boolean struck, String comment) {
    if (!cell.text().isEmpty() || cell.kind() != Sheets.Kind.TEXT || !comment.isEmpty()) {
      while (cells.size() <= column) {
        cells.add(Sheets.Cell.EMPTY);
      }
      usedColumns.set(column);
      String note = comment.isEmpty() ? cell.note() : "comment: " + comment.strip();
      cells.set(
          column,
          struck || !comment.isEmpty()
              ? new Sheets.Cell(cell.text(), cell.kind(), struck || cell.struck(), note)
              : cell);
    }
  }

  /** With the row counted from 0. False if no more are wanted. */
  boolean endRow(int row, boolean hidden) throws IOException {
    while (!coming.isEmpty() && coming.element().getFirstRow() <= row) {
      merges.add(coming.remove());
    }
    merges.removeIf(merge -> merge.getLastRow() < row);
    if (cells.isEmpty()) {
      return true;
    }
    int width =
        Math.max(cells.size() + (cells.size() > 1 ? MERGED_PAST_END : 0), usedColumns.length());
    for (CellRangeAddress merge : merges) {
      for (int column = merge.getFirstColumn() + (merge.getFirstRow() == row ? 1 : 0);
          column <= merge.getLastColumn() && column < width;
          column++) {
        put(
            column,
            Sheets.Cell.of(
                "", merge.getFirstRow() == row ? Sheets.Kind.MERGED_LEFT : Sheets.Kind.MERGED_UP),
            false,
            "");
      }
    }
    var whole = new Sheets.Row(row + 1L, cells, hidden);
    cells = new ArrayList<>(cells.size());
    return sheets.row(whole);
  }

  void endSheet() {
    hiddenColumns.and(usedColumns);
    if (!hiddenColumns.isEmpty()) {
      sheets.remark(
          "Hidden columns, counted from the left: "
              + hiddenColumns.stream()
                  .mapToObj(column -> Integer.toString(column + 1))
                  .collect(joining(", ")));
    }
  }
}
