package dev.deputy.documents;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Cell;
import dev.deputy.spi.Sheets.Row;
import dev.deputy.stored.Step.Kind;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.Map;
import org.apache.poi.ss.usermodel.CellStyle;
import org.apache.poi.ss.util.WorkbookUtil;
import org.apache.poi.xssf.streaming.SXSSFWorkbook;

/** Writes a workbook. No cell becomes a formula. */
final class XlsxWriter implements Sheets {
  private static final int MAX_TEXT = 32_767;
  private static final int MAX_ROWS = 1 << 20;
  private static final int MAX_WIDTH = 60;

  private final SXSSFWorkbook book;
  private final Map<String, CellStyle> styles = new HashMap<>();
  private final Map<Integer, Integer> widths = new HashMap<>();

  private XlsxWriter(SXSSFWorkbook book) {
    this.book = book;
  }

  static void write(Sheets.Source source, OutputStream out) throws IOException {
    try (var book = new SXSSFWorkbook()) {
      book.getXSSFWorkbook().getProperties().getCoreProperties().setCreator("Deputy");
      book.setZip64Mode(org.apache.commons.compress.archivers.zip.Zip64Mode.AsNeeded);
      source.handTo(new XlsxWriter(book));
      book.write(out);
    }
  }

  @Override
  public boolean sheet(String name, boolean hidden) {
    String safe = WorkbookUtil.createSafeSheetName(name);
    book.createSheet(
        book.getSheet(safe) == null
            ? safe
            : Text.first(safe, 26) + " " + (book.getNumberOfSheets() + 1));
    widths.clear();
    return true;
  }

  @Override
  public boolean row(Row source) {
    if (source.number() > MAX_ROWS) {
      throw new DeputyException("A sheet holds at most 1,048,576 rows. Write a .csv instead.");
    }
    var sheet = book.getSheetAt(book.getNumberOfSheets() - 1);
    var row = sheet.createRow((int) source.number() - 1);
    for (int column = 0; column < source.cells().size(); column++) {
      Cell value = source.cells().get(column);
      String text = value.text();
      if (text.isEmpty()) {
        continue;
      }
      var cell = row.createCell(column);
      String format = "@";
      if (value.kind() == Kind.NUMBER) {
        String[] parts = text.split(" |(?=%)", 2);
        var number = new BigDecimal(parts[0]);
        String unit = parts.length > 1 ? parts[1] : "";
        cell.setCellValue(number.movePointLeft(unit.equals("%") ? 2 : 0).doubleValue());
        format =
            (number.scale() > 0 ? "#,##0." + "0".repeat(number.scale()) : "0")
                + (unit.isEmpty() || unit.equals("%") ? unit : " \"" + unit + "\"");
      } else if (value.kind() == Kind.DATE) {
        cell.setCellValue(
            LocalDateTime.parse(text.contains(" ") ? text.replace(' ', 'T') : text + "T00:00"));
        format = text.contains(" ") ? "yyyy-mm-dd hh:mm" : "yyyy-mm-dd";
      } else {
        cell.setCellValue(text.length() <= MAX_TEXT ? text : Text.ends(text, MAX_TEXT - 100));
      }
      cell.setCellStyle(
          style(
              format,
              value.note().equals(HEADING),
              text.length() > MAX_WIDTH || text.contains("\n"),
              value.struck()));
      int width =
          Math.min(
              MAX_WIDTH, text.chars().limit(MAX_WIDTH).map(c -> c >= 0x2E80 ? 2 : 1).sum() + 4);
      if (source.cells().size() > 1 && width > widths.getOrDefault(column, 0)) {
        widths.put(column, width);
        sheet.setColumnWidth(column, width * 256);
      }
    }
    return true;
  }

  private CellStyle style(String format, boolean bold, boolean wraps, boolean struck) {
    return styles.computeIfAbsent(
        format + bold + wraps + struck,
        unused -> {
          CellStyle style = book.createCellStyle();
          var font = book.createFont();
          font.setBold(bold);
          font.setStrikeout(struck);
          style.setFont(font);
          // Excel shows long text in the text format as ####.
          style.setDataFormat(book.createDataFormat().getFormat(wraps ? "General" : format));
          style.setQuotePrefixed(format.equals("@"));
          style.setWrapText(wraps);
          style.setVerticalAlignment(org.apache.poi.ss.usermodel.VerticalAlignment.TOP);
          return style;
        });
  }
}
