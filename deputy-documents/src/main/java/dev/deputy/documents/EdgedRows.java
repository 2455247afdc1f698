package dev.deputy.documents;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/**
 * A table whose cells have only their right edges, as in .doc and RTF. A cell that is merged
 * sideways is merely wider, so the columns come from all rows' edges.
 */
final class EdgedRows {
  /** Edges this close are one: 1.5 points, in twentieths. */
  private static final int SLACK = 30;

  record Cell(String text, int right) {}

  private final List<List<Cell>> rows = new ArrayList<>();
  private final TreeSet<Integer> edges = new TreeSet<>();

  void add(List<Cell> row) {
    rows.add(row);
    row.stream()
        .filter(cell -> edges.subSet(cell.right - SLACK, cell.right + SLACK).isEmpty())
        .forEach(cell -> edges.add(cell.right));
  }

  /** Writes the rows, and starts afresh. */
  void endIn(Lines lines) {
    int widest = rows.stream().mapToInt(List::size).max().orElse(0);
    for (List<Cell> row : rows) {
      List<String> cells = new ArrayList<>();
      for (Cell cell : row) {
        cells.add(cell.text);
        // If every row is full, unequal widths are only layout.
        while (cells.size() < edges.headSet(cell.right + SLACK).size()
            && (row.size() < widest || rows.stream().anyMatch(other -> other.size() < widest))) {
          cells.add(Lines.MERGED_LEFT);
        }
      }
      lines.row(cells);
    }
    rows.clear();
    edges.clear();
  }
}
