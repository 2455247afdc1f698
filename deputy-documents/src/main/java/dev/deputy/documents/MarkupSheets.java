package dev.deputy.documents;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Markup;
import dev.deputy.base.TextFile;
import dev.deputy.base.WebPages;
import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Cell;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLStreamException;

/** What banks and old systems export as ".xls": an HTML page of tables, or Excel 2003's XML. */
final class MarkupSheets {
  private MarkupSheets() {}

  static void read(Path file, Sheets sheets) throws IOException, XMLStreamException {
    byte[] bytes = Files.readAllBytes(file);
    String start = new String(bytes, 0, Math.min(bytes.length, 4096), ISO_8859_1);
    if (start.matches("(?s).*<(\\w+:)?Workbook\\b.*")) {
      spreadsheet(Xml.parse(new ByteArrayInputStream(bytes)), sheets);
    } else if (sheets.sheet("Tables", false)) {
      Charset declared = TextFile.declared(bytes);
      List<Charset> choices =
          declared != null
              ? List.of(declared)
              : new String(bytes, UTF_8).indexOf('\uFFFD') < 0
                  ? List.of(UTF_8)
                  : Encodings.of(file);
      if (choices.size() != 1) {
        throw new DeputyException(
            file
                + " does not say its encoding, which may be any of "
                + choices
                + ". Open it in a spreadsheet, and save it as .xlsx.");
      }
      long number = 0;
      for (String line : WebPages.markdown(bytes, choices.getFirst(), "").lines().toList()) {
        if (!sheets.row(
            new Sheets.Row(
                ++number,
                Markup.cells(line).stream()
                    .map(
                        text ->
                            text.matches("~~[^~]*~~")
                                ? new Cell(text.replace("~~", ""), Sheets.Kind.TEXT, true, "")
                                : Cell.of(text))
                    .toList(),
                false))) {
          return;
        }
      }
    }
  }

  private static void spreadsheet(Xml book, Sheets sheets) throws IOException {
    Map<String, Xml> styles = book.child("Styles").by("Style", "ID");
    for (Xml sheet : book.all("Worksheet")) {
      var grid = new Grid(sheets, List.of());
      boolean wanted =
          sheets.sheet(
              sheet.get("Name"),
              sheet.child("WorksheetOptions").child("Visible").text().contains("Hidden"));
      int row = 0;
      for (Iterator<Xml> rows = sheet.child("Table").all("Row").iterator();
          wanted && rows.hasNext(); ) {
        Xml cells = rows.next();
        row = cells.number("Index", row + 1);
        int column = 0;
        for (Xml cell : cells.all("Cell")) {
          column = Math.min(1 << 14, cell.number("Index", column + 1));
          Xml style = styles.getOrDefault(cell.get("StyleID"), Xml.NONE);
          String format = style.child("NumberFormat").get("Format");
          String value = cell.child("Data").text();
          grid.put(
              column - 1,
              switch (cell.child("Data").get("Type")) {
                case "Number" ->
                    new CellFormat(
                            0,
                            format.equals("Percent")
                                ? "0%"
                                : format.equals("Euro Currency")
                                    ? "0€"
                                    : format.matches("[A-Za-z ]*") ? null : format,
                            false)
                        .cell(Double.parseDouble(value));
                case "DateTime" -> CellFormat.date(value);
                default -> Cell.of(value);
              },
              style.child("Font").isTrue("StrikeThrough"),
              cell.child("Comment").text());
          column += cell.number("MergeAcross", 0);
        }
        wanted = grid.endRow(row - 1, cells.isTrue("Hidden"));
      }
    }
  }
}
