package dev.deputy.tables;

import dev.deputy.spi.Sheets;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins a header of two rows, such as Amount merged over Net and VAT, into one. */
final class TwoRowHeader {
  private static final int FIRST_ROWS = 20;

  private final Sheets next;
  private Sheets.@Nullable Row held;

  TwoRowHeader(Sheets next) {
    this.next = next;
  }

  boolean row(Sheets.Row row) throws IOException {
    Sheets.Row upper = held;
    if (upper != null
        && has(row, Sheets.Kind.MERGED_UP)
        && row.cells().stream().allMatch(cell -> Column.parse(cell) == null)) {
      held = null;
      return next.row(joined(upper, row));
    }
    end();
    held =
        row.number() <= FIRST_ROWS && has(row, Sheets.Kind.MERGED_LEFT) && Header.filled(row) > 1
            ? row
            : null;
    return held != null || next.row(row);
  }

  void end() throws IOException {
    if (held != null) {
      next.row(held);
      held = null;
    }
  }

  private static boolean has(Sheets.Row row, Sheets.Kind kind) {
    return row.cells().stream().anyMatch(cell -> cell.kind() == kind);
  }

  private static Sheets.Row joined(Sheets.Row upper, Sheets.Row lower) {
    List<Sheets.Cell> cells = new ArrayList<>();
    String group = "";
    for (int i = 0; i < Math.max(upper.cells().size(), lower.cells().size()); i++) {
      group =
          i < upper.cells().size() && upper.cells().get(i).kind() != Sheets.Kind.MERGED_LEFT
              ? upper.cells().get(i).text()
              : group;
      cells.add(
          Sheets.Cell.of(
              (group + " " + (i < lower.cells().size() ? lower.cells().get(i).text() : ""))
                  .strip()));
    }
    return new Sheets.Row(lower.number(), cells, false);
  }
}
