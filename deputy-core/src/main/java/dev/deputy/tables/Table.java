package dev.deputy.tables;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Row;
import dev.deputy.spi.SqlEngine;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One sheet of a file, for a database. No row is held: if a late one changes a column's type, it is
 * read again.
 */
public final class Table {
  private static final int ROWS_NAMED = 8;

  private final Sheets.Source source;
  private final @Nullable String wantedSheet;
  private final @Nullable Long headerRow;
  private final List<Column> columns = new ArrayList<>();
  private final List<String> sheetNames = new ArrayList<>();
  private final Set<String> remarks = new LinkedHashSet<>();
  private final Map<TableRows.Mark, List<String>> named = new EnumMap<>(TableRows.Mark.class);
  private final Map<TableRows.Mark, Long> counts = new EnumMap<>(TableRows.Mark.class);
  private @Nullable String sheet;

  /** With no sheet's name, it is the first that is not hidden. */
  public Table(Sheets.Source source, @Nullable String wantedSheet, @Nullable Long headerRow) {
    this.source = source;
    this.wantedSheet = wantedSheet;
    this.headerRow = headerRow;
  }

  /** Hands the sheet's rows, as they stand in it, to something else. */
  public void copyTo(String label, Sheets sheets) throws IOException {
    sheetNames.clear();
    sheet = null;
    var joining = new TwoRowHeader(sheets);
    source.handTo(
        new Sheets() {
          @Override
          public boolean sheet(String name, boolean hidden) {
            sheetNames.add(name);
            boolean wanted =
                sheet == null && (wantedSheet == null ? !hidden : Header.isSame(name, wantedSheet));
            sheet = wanted ? name : sheet;
            return wanted;
          }

          @Override
          public boolean row(Row row) throws IOException {
            return joining.row(row);
          }

          @Override
          public void remark(String text) {
            remarks.add(Text.line(text, 200) + ".");
          }
        });
    joining.end();
    if (sheet == null) {
      throw new DeputyException(
          label + " names no sheet. Its sheets are: " + String.join(", ", sheetNames) + ".");
    }
  }

  /** Which sheet was taken, if there was a choice; else empty. */
  public String choice() {
    return wantedSheet == null && sheetNames.size() > 1
        ? "This is the sheet "
            + sheet
            + ". Name another after #: "
            + String.join(", ", sheetNames)
            + "."
        : "";
  }

  private Header read(String label, TableRows.Taker taker) throws IOException {
    var rows = new TableRows(headerRow, taker);
    copyTo(
        label,
        new Sheets() {
          @Override
          public boolean sheet(String name, boolean hidden) {
            return true;
          }

          @Override
          public boolean row(Row row) throws IOException {
            rows.add(row);
            return true;
          }
        });
    Header header = rows.end();
    if (header == null) {
      throw new DeputyException(
          (label
                  + (headerRow == null
                      ? " has no rows. "
                      : " has nothing in row " + headerRow + ". ")
                  + choice())
              .strip());
    }
    return header;
  }

  private void count(String label, Header header, Row row, TableRows.Mark mark) {
    if (counts.merge(mark, 1L, Long::sum) <= ROWS_NAMED && mark != TableRows.Mark.PLAIN) {
      named
          .computeIfAbsent(mark, unused -> new ArrayList<>())
          .add(row.number() + " (" + Text.line(String.join(" ", Header.texts(row)), 30) + ")");
    }
    if (mark.isData && header.isOverflowedBy(row)) {
      if (source instanceof CsvFile csv) {
        throw new DeputyException(
            label
                + ":"
                + row.number()
                + " has more cells than the header in line "
                + header.row()
                + ", so its values may be in the wrong columns. Put quotes round a value that holds '"
                + csv.separator()
                + "', or give the header's line as offset.");
      }
      remarks.add("Cells to the right of the header are left out.");
    }
  }

  /**
   * Makes the table of this name, which has the data rows, and with a plus after it, all rows.
   * Gives what a query must know of it.
   */
  public String load(String name, SqlEngine.Database database) throws IOException {
    for (boolean again = false; ; again = true) {
      counts.clear();
      named.clear();
      Header header;
      String declaration;
      try (var loader = new TableLoader(database, name + "+", columns)) {
        header =
            read(
                name,
                (found, row, mark) -> {
                  nameColumns(found);
                  count(name, found, row, mark);
                  loader.add(row, mark);
                });
        nameColumns(header);
        if (!loader.finish()) {
          if (again) {
            throw new IOException(name + " changed while it was read. Try again.");
          }
          continue;
        }
        declaration = loader.declaration();
      }
      database.execute(
          "create view "
              + TableLoader.quoted(name)
              + " as select * exclude (_row, _mark) from "
              + TableLoader.quoted(name + "+")
              + " where _mark is null or _mark in ("
              + Stream.of(TableRows.Mark.values())
                  .filter(mark -> mark.isData)
                  .map(mark -> "'" + mark.word + "'")
                  .collect(joining(", "))
              + ")");
      return describe(
          name,
          header,
          declaration.replaceAll("DECIMAL\\(\\d+,\\d+\\)", "number").replace(" VARCHAR", " text"));
    }
  }

  private void nameColumns(Header header) {
    if (columns.isEmpty()) {
      header.distinctNames().forEach(each -> columns.add(new Column(each)));
    }
  }

  private String describe(String name, Header header, String listed) {
    long rows =
        Stream.of(TableRows.Mark.values())
            .filter(mark -> mark.isData)
            .mapToLong(mark -> counts.getOrDefault(mark, 0L))
            .sum();
    List<String> lines =
        new ArrayList<>(
            List.of(
                TableLoader.quoted(name)
                    + ": "
                    + Text.count(rows, "row")
                    + (!header.named()
                        ? ", with no header"
                        : header.row() > 1 ? " below the header in row " + header.row() : "")
                    + "; "
                    + Text.line(listed, 2000)
                    + ".",
                choice()));
    columns.forEach(column -> lines.add(column.warning()));
    named.forEach(
        (mark, examples) ->
            lines.add(
                (mark.isData ? "Included" : "Left out")
                    + ", "
                    + Text.count(counts.getOrDefault(mark, 0L), mark.word + " row")
                    + ": "
                    + String.join(", ", examples)
                    + (counts.getOrDefault(mark, 0L) > ROWS_NAMED ? " and more." : ".")));
    lines.add(
        named.isEmpty()
            ? ""
            : TableLoader.quoted(name + "+") + " has every row, with _row and _mark.");
    remarks.stream().limit(ROWS_NAMED).forEach(lines::add);
    return lines.stream().filter(line -> !line.isEmpty()).collect(joining("\n  ", "[", "]"));
  }
}
