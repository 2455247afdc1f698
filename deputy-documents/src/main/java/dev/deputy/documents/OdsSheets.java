package dev.deputy.documents;

import static java.util.stream.Collectors.joining;

import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Cell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** An .ods, streamed a row at a time. */
final class OdsSheets implements Xml.Visitor {
  private static final int MAX_COLUMNS = 1 << 14;
  private static final int MAX_ROWS = 1 << 20;

  private final OdfPackage file;
  private final Sheets sheets;
  private final OdtText words;
  private final List<String> columnStyles = new ArrayList<>();

  /** Null while a sheet is skipped. */
  private @Nullable Grid grid;

  private int row;

  private OdsSheets(OdfPackage file, Sheets sheets) {
    this.file = file;
    this.sheets = sheets;
    words = new OdtText(file, Xml.NONE);
  }

  static void read(Path path, Sheets sheets) throws IOException, XMLStreamException {
    try (var file = new OdfPackage(path)) {
      var reader = new OdsSheets(file, sheets);
      Xml.stream(file.content(), reader);
      reader.endSheet();
    }
  }

  private void endSheet() {
    if (grid != null) {
      grid.endSheet();
    }
  }

  @Override
  public boolean visit(XMLStreamReader at) throws IOException, XMLStreamException {
    Xml head = Xml.head(at);
    if (head.name().equals("automatic-styles")) {
      file.addStyles(Xml.read(at));
    } else if (head.name().equals("table")) {
      endSheet();
      row = 0;
      columnStyles.clear();
      grid =
          sheets.sheet(
                  head.get("name"),
                  file.style(head.get("style-name"))
                      .child("table-properties")
                      .get("display")
                      .equals("false"))
              ? new Grid(sheets, List.of())
              : null;
    } else if (grid != null && head.name().equals("table-column")) {
      int count =
          Math.min(MAX_COLUMNS - columnStyles.size(), head.number("number-columns-repeated", 1));
      grid.hideColumns(columnStyles.size(), columnStyles.size() + (isHidden(head) ? count : 0));
      columnStyles.addAll(Collections.nCopies(count, head.get("default-cell-style-name")));
    } else if (grid != null && head.name().equals("shapes")) {
      Xml.read(at).children().forEach(this::shape);
    } else if (grid != null && head.name().equals("table-row") && !rows(Xml.read(at), grid)) {
      grid = null;
    }
    return true;
  }

  private static boolean isHidden(Xml line) {
    return line.get("visibility").matches("collapse|filter");
  }

  private void shape(Xml shape) {
    if (!shape.name().isEmpty()) {
      String text = words.inner(shape, Set.of(), new Lines());
      sheets.remark(text.isBlank() ? "A picture or chart, not read" : "Text box: " + text);
    }
  }

  /** One element may stand for many equal rows. */
  private boolean rows(Xml cells, Grid into) throws IOException {
    int copies = Math.min(MAX_ROWS - row, cells.number("number-rows-repeated", 1));
    boolean empty =
        cells.children().stream()
            .allMatch(cell -> cell.children().isEmpty() && cell.get("value-type").isEmpty());
    for (int copy = 0; copy < copies && !empty; copy++) {
      int column = 0;
      int spannedUntil = 0;
      for (Xml cell :
          cells.children().stream().filter(child -> child.name().endsWith("table-cell")).toList()) {
        boolean covered = cell.name().startsWith("covered");
        spannedUntil = covered ? spannedUntil : column + cell.number("number-columns-spanned", 1);
        int end = Math.min(MAX_COLUMNS, column + cell.number("number-columns-repeated", 1));
        for (;
            column < end
                && (covered || !cell.children().isEmpty() || !cell.get("value-type").isEmpty());
            column++) {
          String style =
              cell.get("style-name").isEmpty() && column < columnStyles.size()
                  ? columnStyles.get(column)
                  : cell.get("style-name");
          into.put(
              column,
              covered
                  ? Cell.of(
                      "", column < spannedUntil ? Sheets.Kind.MERGED_LEFT : Sheets.Kind.MERGED_UP)
                  : CellFormat.withFormula(cell(cell, style), cell.get("formula"), column),
              file.looks(style, Set.of()).contains(Runs.Look.STRUCK),
              words.inner(cell.child("annotation"), Set.of(), new Lines()));
        }
        column = end;
        cell.children().stream()
            .filter(child -> child.name().matches("frame|custom-shape|g|rect"))
            .forEach(this::shape);
      }
      if (!into.endRow(row + copy, isHidden(cells))) {
        return false;
      }
    }
    row += copies;
    return true;
  }

  private Cell cell(Xml cell, String style) {
    String shown =
        words
            .inner(new Xml("cell", List.of(), cell.all("p"), ""), Set.of(), new Lines())
            .replace(" ¶ ", "\n");
    return switch (cell.get("value-type")) {
      case "float", "currency" -> {
        Xml format = file.style(file.inherited(style, each -> each.get("data-style-name")));
        String symbol =
            (format.child("currency-symbol").exists()
                    ? format.child("currency-symbol").text()
                    : format.all("text").stream().map(Xml::text).collect(joining()))
                .replaceAll("[\\h()+-]+", " ")
                .strip();
        String unit = symbol.isEmpty() ? cell.get("currency") : symbol;
        yield shown.matches("0\\d[\\d -]*")
            ? Cell.of(shown)
            : Cell.of(
                CellFormat.plain(Double.parseDouble(cell.get("value")))
                    + (unit.isEmpty() || !format.child("number").get("display-factor").isEmpty()
                        ? ""
                        : " " + unit),
                Sheets.Kind.NUMBER);
      }
      case "percentage" ->
          Cell.of(CellFormat.percent(Double.parseDouble(cell.get("value"))), Sheets.Kind.NUMBER);
      case "date" -> CellFormat.date(cell.get("date-value"));
      default -> Cell.of(shown);
    };
  }
}
