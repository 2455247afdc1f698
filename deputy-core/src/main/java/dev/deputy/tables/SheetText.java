package dev.deputy.tables;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.Markup;
import dev.deputy.base.Text;
import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Cell;
import dev.deputy.spi.Sheets.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sheets as Markdown, with an outline of each for the first Read. */
public final class SheetText implements Sheets {
  private static final int MAX_CHARS = 50_000_000;

  private final StringBuilder text = new StringBuilder();
  private final List<String> outlines = new ArrayList<>();
  private final int maxChars;
  private @Nullable TableRows rows;
  private String name = "";
  private long count;

  private SheetText(int maxChars) {
    this.maxChars = maxChars;
  }

  public static SheetText whole() {
    return new SheetText(MAX_CHARS);
  }

  public static SheetText outlineOnly() {
    return new SheetText(0);
  }

  @Override
  public boolean sheet(String next, boolean hidden) throws IOException {
    endSheet();
    name = next;
    count = 0;
    rows = new TableRows(null, (header, row, mark) -> count += mark.isData ? 1 : 0);
    text.append("# ").append(next).append(hidden ? " (a hidden sheet)\n" : "\n");
    return true;
  }

  @Override
  public boolean row(Row row) throws IOException {
    requireNonNull(rows).add(row);
    if (text.length() < maxChars) {
      text.append(Markup.row(row.cells().stream().map(Cell::shown).toList()))
          .append(row.hidden() ? "(a hidden row)\n" : "\n");
      text.append(
          text.length() < maxChars
              ? ""
              : "[The rest is past the limit of 50 million characters. Use sql.]\n");
    }
    return true;
  }

  @Override
  public void remark(String remark) {
    text.append('[').append(remark.replace('\n', ' ')).append("]\n");
  }

  private void endSheet() throws IOException {
    Header header = rows == null ? null : rows.end();
    if (header != null && count > 1) {
      outlines.add(
          (name.isEmpty() ? "" : "#" + name + ": ")
              + Text.count(count, "row")
              + " of "
              + Text.line(String.join(", ", header.distinctNames()), 400));
    }
    rows = null;
  }

  public String text() {
    return text.toString().strip();
  }

  /** Empty if there is no table to speak of. */
  public String outline(String path) throws IOException {
    endSheet();
    return outlines.isEmpty()
        ? ""
        : "["
            + String.join("; ", outlines.subList(0, Math.min(20, outlines.size())))
            + ". Never add up by eye: pass sql, as in: select count(*) from \""
            + path
            + (outlines.size() > 1 ? "#SHEET" : "")
            + "\"]";
  }
}
