package dev.deputy.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.deputy.spi.SqlEngine;
import dev.deputy.testkit.ScriptedModel;
import dev.deputy.testkit.Workbench;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.poi.ss.usermodel.CellStyle;
import org.apache.poi.ss.util.CellRangeAddress;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Read's sql input. */
class SqlTest {
  @AutoClose final Workbench bench = new Workbench();

  private String query(String file, String sql) throws InterruptedException {
    var model = new ScriptedModel();
    model.agent("main").calls("Read", Map.of("file_path", file, "sql", sql)).says("ok");
    bench.run(bench.builder().model(model).deny("Read(./private.csv)"), "Go");
    return model.results("main").getFirst();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "day,amount\n2026-10-02,1000.10\n2026-10-13,-0.30\n",
        "\uFEFFWyciąg za październik;\r\n\r\nDay;AMOUNT\r\n02.10.2026;1 000,10\r\n;\r\n13.10.2026;0,30-\r\nRazem;999,80\r\n",
        "day\tamount\n10/2/2026\t\"1,000.10\"\n10/13/2026\t(0.30)\n",
        "day|amount\n2026年10月2日|￥1000.10\n13 października 2026 r.|−￥0.30\n",
        "Account;12345\nday;amount;note\n2/10/26;1.000,10;a\nday;amount;note\n13/10/26;-0,30;b\n"
      })
  void aTableGivesOneResultHoweverItIsSaved(String table) throws Exception {
    bench.write("a.csv", table);

    assertThat(query("a.csv", "select sum(amount), min(day), count(*) from \"a.csv\""))
        .contains("|999.80|2026-10-02|2|");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      1,234~2,500      | may be a fraction or thousands
      10~20~brak       | row 4 has "brak"
      01/02/2026~03/04/2026 | either way round
      10 zł~5 €        | MIXES EUR, PLN
      PLN~EUR          | MIXES EUR, PLN
      """)
  void aColumnThatCouldMisleadIsNamed(String values, String told) throws Exception {
    bench.write("a.csv", "id;x\nk;" + values.replace("~", "\nk;") + "\n");

    assertThat(query("a.csv", "select count(*) from \"a.csv\"")).contains(told);
  }

  @Test
  void aRegisterAddsUpByCurrencyWithoutItsStruckRowsAndTotal() throws Exception {
    try (var book = new XSSFWorkbook();
        OutputStream out = Files.newOutputStream(bench.path("register.xlsx"))) {
      book.createSheet("Cover");
      var sheet = book.createSheet("October");
      var head = sheet.createRow(0);
      List.of("customer", "invoice", "gross")
          .forEach(name -> head.createCell(head.getPhysicalNumberOfCells()).setCellValue(name));
      for (int n = 1; n <= 6; n++) {
        CellStyle style = book.createCellStyle();
        style.setDataFormat(
            book.createDataFormat().getFormat(n == 2 ? "0.00 [$€-407]" : "0.00 \"zł\""));
        var font = book.createFont();
        font.setStrikeout(n == 3);
        style.setFont(font);
        var row = sheet.createRow(n);
        row.createCell(0).setCellValue(n == 5 ? "" : n == 6 ? "Total Polska" : "Alfa");
        row.createCell(1).setCellValue("FV/" + n);
        row.createCell(2).setCellValue(0.1 * n);
        row.forEach(cell -> cell.setCellStyle(style));
      }
      sheet.addMergedRegion(CellRangeAddress.valueOf("A5:A6"));
      sheet.getRow(4).setZeroHeight(true);
      sheet.createRow(7).createCell(2).setCellFormula("SUM(C2:C7)");
      book.getCreationHelper().createFormulaEvaluator().evaluateAll();
      book.write(out);
    }
    bench.write("bank.csv", "title;amount\nZapłata za FV/1;0,10\n");

    assertThat(
            query(
                "bank.csv",
                "select customer, \"gross unit\", sum(gross) from \"register.xlsx#October\" where invoice not in (select regexp_extract(title, 'FV/\\d+') from \"bank.csv\") group by all order by all"))
        .contains(
            "|Alfa|EUR|0.2|\n|Alfa|PLN|0.9|\n|Total Polska|PLN|0.6|",
            "Left out, 1 struck row: 4",
            "Left out, 1 total row: 8",
            "Included, 1 hidden row: 5");
    assertThat(
            query("register.xlsx", "select _mark from \"register.xlsx#October+\" where _row = 4"))
        .contains("|struck|");
    assertThat(query("register.xlsx", "from \"register.xlsx#May\""))
        .contains("Its sheets are: Cover, October");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "from \"a.csv\", \"private.csv\"",
        "from \"a.csv\" join 'private.csv' on true",
        "from \"a.csv\", read_csv('PROJECT/private.csv')",
        "from \"a.csv\", read_text('PROJECT/private.csv')",
        "copy \"a.csv\" to 'PROJECT/made.csv'",
        "set enable_external_access = true; from \"a.csv\"",
        "attach 'PROJECT/made.csv'; from \"a.csv\"",
        "install httpfs; from \"a.csv\"",
        "from \"a.csv\", \"~/outside.csv\""
      })
  void aQueryReachesOnlyWhatReadMay(String sql) throws Exception {
    bench.write("a.csv", "a\n1\n");
    bench.write("private.csv", "a\nPLUM\n");
    bench.write("~/outside.csv", "a\nPLUM\n");

    assertThat(query("a.csv", sql.replace("PROJECT", bench.project().toString())))
        .startsWith("ERROR")
        .doesNotContain("PLUM");
    assertThat(bench.path("made.csv")).doesNotExist();
  }

  @Test
  void timeAndMemoryAreCapped() throws Exception {
    try (SqlEngine.Database database = new DuckDb().open(32 << 20)) {
      assertThatThrownBy(
              () ->
                  database.query(
                      "select count(distinct md5(range::text)) from range(100000000)",
                      1,
                      Duration.ofMinutes(1)))
          .hasMessageContaining("over 32 MB");
      assertThatThrownBy(
              () ->
                  database.query(
                      "select sum(hash(range)) from range(1000000000000)",
                      1,
                      Duration.ofMillis(50)))
          .hasMessageContaining("ran for over");
    }
  }

  @Test
  void aTablesFirstReadGivesItsOutline() throws Exception {
    bench.write("a.csv", "Title\n\nfirm;due\nA;1,5\nB;2,5\n");
    bench.model().agent("main").calls("Read", Map.of("file_path", "a.csv")).says("ok");
    bench.run(bench.builder(), "Go");

    assertThat(bench.model().results("main").getFirst())
        .contains("[2 rows of firm, due.", "pass sql");
  }

  @Test
  void aLateValueStillChangesItsColumnsType() throws Exception {
    bench.write("a.csv", "id;x\n" + "k;1\n".repeat(5000) + "k;0,125\n");
    assertThat(query("a.csv", "select sum(x) from \"a.csv\";"))
        .contains("|5000.125|", "5,001 rows");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Bank;~#Waluta;#Wpływy;#Wydatki;~PLN;1 500,00;-200,50;~~Data;Opis;Tytuł;x;Saldo;~2026-10-01;A;a;100,00;2 500,00;~2026-10-02;B;b;50,00;2 299,50;~;;;#Saldo końcowe;2 299,50 PLN;",
        "日期,摘要,x~2026-10-01,货款,100~2026-10-02,货款,50~2026-10-31,本月合计,150~,合　计,150",
        "Firma;Nr;x~Alfa;1/A;60,00~Alfa;2/A;50,00~Alfa Suma;;110,00~Beta;3/A;40,00~Beta Suma;;40,00~Suma końcowa;;150,00",
        "Data;Opis;x~01.10.2026;Saldo początkowe;1000,00~02.10.2026;Suma ubezpieczenia;150,00",
        "Nr;Firma;x~FV/1;A;100,00~FV/2;B;50,00~Razem;;150,00~w tym;23%;100,00~;8%;50,00",
        "Firma;Tytuł;x~Alfa;a;100,00~Total Polska;;40,00~Razem Sp. z o.o.;b;1.0E+01",
        "a;b;x~k;k;100~k;k;50~;;150"
      })
  void totalsAndBalancesAreNotAddedAgain(String table) throws Exception {
    bench.write("a.csv", table.replace('~', '\n'));
    assertThat(query("a.csv", "select sum(x)::int from \"a.csv\"")).contains("|150|");
  }
}
