package dev.deputy.documents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.Deputy;
import dev.deputy.base.Disk;
import dev.deputy.batch.Batch;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.ss.usermodel.CellStyle;
import org.apache.poi.ss.usermodel.CellType;
import org.apache.poi.ss.util.CellRangeAddress;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Workbooks: reading, writing, and batches over them. */
class WorkbookTest extends OfficeTest {
  @ParameterizedTest
  @ValueSource(strings = {"xlsx", "xls"})
  void aCellGivesItsStoredValueWithItsUnitAndMarks(String ending) throws Exception {
    try (org.apache.poi.ss.usermodel.Workbook book =
            ending.equals("xls") ? new HSSFWorkbook() : new XSSFWorkbook();
        OutputStream out = Files.newOutputStream(bench.path("a." + ending))) {
      var sheet = book.createSheet("Dane");
      List<String> formats =
          List.of(
              "#,##0 \"zł\"",
              "#,##0.00 [$€-407];[Red]-0",
              "d mmmm yyyy \"r.\"",
              "yyyy\"年\"m\"月\"d\"日\"",
              "0%",
              "0,\" tys.\"",
              "00-000");
      var row = sheet.createRow(0);
      for (int i = 0; i < formats.size(); i++) {
        CellStyle style = book.createCellStyle();
        style.setDataFormat(book.createDataFormat().getFormat(formats.get(i)));
        row.createCell(i)
            .setCellValue(List.of(1200.5, 1200.0, 46296.0, 46296.0, 0.075, 1500.0, 950.0).get(i));
        row.getCell(i).setCellStyle(style);
      }
      CellStyle struck = book.createCellStyle();
      var font = book.createFont();
      font.setStrikeout(true);
      struck.setFont(font);
      sheet.createRow(1).createCell(0).setCellValue("Alfa");
      sheet.createRow(2).createCell(1).setCellValue("FV/2");
      sheet.getRow(2).getCell(1).setCellStyle(struck);
      sheet.getRow(2).setZeroHeight(true);
      sheet.addMergedRegion(CellRangeAddress.valueOf("A2:A3"));
      sheet.setColumnHidden(1, true);
      book.write(out);
    }

    assertThat(read("a." + ending))
        .contains(
            "|1200.5 zł|1200 €|2026-10-01|2026-10-01|7.5%|1500|00-950|\n|Alfa|\n|(merged ↑)|~~FV/2~~|(a hidden row)\n[Hidden columns, counted from the left: 2]");
  }

  @Test
  void aHeaderOfTwoRowsNamesItsColumnsWithBoth() throws Exception {
    try (var book = new XSSFWorkbook();
        OutputStream out = Files.newOutputStream(bench.path("in.xlsx"))) {
      var sheet = book.createSheet();
      for (String line : List.of("Firma;Kwota", ";netto;VAT", "Alfa;100;23")) {
        var row = sheet.createRow(sheet.getPhysicalNumberOfRows());
        Stream.of(line.split(";"))
            .forEach(text -> row.createCell(row.getPhysicalNumberOfCells()).setCellValue(text));
      }
      Stream.of("A1:A2", "B1:C1").map(CellRangeAddress::valueOf).forEach(sheet::addMergedRegion);
      book.write(out);
    }
    bench.agent("clerk");
    bench.model().agent("clerk").says("ok");
    try (Deputy deputy = bench.builder().build()) {
      deputy.map(
          Batch.ofRows(
              "clerk", Path.of("in.xlsx"), "{{Firma}} owes {{Kwota VAT}}", Path.of("out.csv")),
          unused -> {});
    }
    assertThat(bench.model().lastRequest("clerk").text()).contains("Alfa owes 23");
  }

  @Test
  void anOdsAndAPageNamedXlsReadAlike() throws Exception {
    zip(
        "a.ods",
        "mimetype",
        "application/vnd.oasis.opendocument.spreadsheet",
        "content.xml",
        "<d><table name='S'><table-row number-rows-repeated='2'><table-cell value-type='currency' currency='EUR' value='1.255'><p>1,26</p></table-cell><table-cell number-columns-repeated='2'/><table-cell value-type='date' date-value='2026-10-02'/></table-row><table-row number-rows-repeated='1048000'><table-cell number-columns-repeated='16384'/></table-row></table></d>");
    Files.writeString(
        bench.path("b.xls"),
        "<html><meta charset=windows-1250><table><tr><td>Opłata<td>1,50</table>",
        Charset.forName("windows-1250"));

    assertThat(read("a.ods")).startsWith("# S\n" + "|1.255 EUR|||2026-10-02|\n".repeat(2));
    assertThat(read("b.xls")).contains("|Opłata|1,50|");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Kod;Kwota;Dzień;Opis\n00950;1 234,50 zł;02.10.2026;=1+1\n",
        "# Sheet1\n| Kod | Kwota | Dzień | Opis |\n|-|-:|-|-|\n| 00950 | **1,234.50 zł** | 2026-10-02 | =1+1 |\n"
      })
  void aWrittenWorkbookHasNumbersDatesAndNoFormula(String content) throws Exception {
    call("Write", Map.of("file_path", "out/a.xlsx", "content", content));

    try (var book = new XSSFWorkbook(Files.newInputStream(bench.path("out/a.xlsx")))) {
      var row = book.getSheet("Sheet1").getRow(1);
      assertThat(
              List.of(
                  row.getCell(0).getStringCellValue(),
                  row.getCell(1).getNumericCellValue(),
                  row.getCell(2).getLocalDateTimeCellValue(),
                  row.getCell(3).getCellType()))
          .containsExactly("00950", 1234.5, LocalDateTime.of(2026, 10, 2, 0, 0), CellType.STRING);
    }
  }

  @Test
  void aBatchGoesFromOneWorkbookToAnotherAndKeepsAPersonsVersion() throws Exception {
    call(
        "Write",
        Map.of(
            "file_path",
            "in.xlsx",
            "content",
            "# Other\nx\n# Firms\nOctober\n|firm|due|\n|-|-|\n|Alfa|12.5|\n|Beta|3|"));
    bench.agent("clerk", "outputSchema: {type: object, properties: {risks: {type: array}}}");
    bench.model().agent("clerk").says("{\"risks\": [\"late\", \"=renews\"]}");
    Batch batch = Batch.ofRows("clerk", Path.of("in.xlsx#firms"), "{{firm}}", Path.of("out.xlsx"));

    try (Deputy deputy = bench.builder().build()) {
      assertThat(deputy.map(batch, unused -> {}).completed()).isEqualTo(2);
      assertThat(read("out.xlsx"))
          .contains("|item|firm|due|risks|status|", "|1|Alfa|12.5|late ¶ =renews|completed|");
      bench.write("out.xlsx", "MY NOTES");
      deputy.map(batch, unused -> {});
    }
    assertThat(Disk.list(bench.project()))
        .filteredOn(file -> Disk.name(file).startsWith("edited-"))
        .singleElement()
        .satisfies(kept -> assertThat(kept).hasContent("MY NOTES"));
  }
}
