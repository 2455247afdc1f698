package dev.deputy.documents;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.event.Event;
import dev.deputy.model.Block;
import dev.deputy.testkit.ScriptedModel;
import dev.deputy.testkit.Workbench;
import dev.deputy.tool.ToolResult;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;
import org.apache.pdfbox.pdmodel.PDPageContentStream;
import org.apache.pdfbox.pdmodel.encryption.AccessPermission;
import org.apache.pdfbox.pdmodel.encryption.StandardProtectionPolicy;
import org.apache.pdfbox.pdmodel.font.PDType1Font;
import org.apache.pdfbox.pdmodel.font.Standard14Fonts;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentsTest {
  private static final String POLISH =
      "Data;Opis;Kwota\n2026-10-01;Opłata za usługi, Spółdzielnia Żółw;1 234,50\n2026-10-02;Przelew środków własnych;10,00\n";
  private static final String CHINESE = "日期,摘要,金额\n2026-10-01,办公用品货款,12\n2026-10-02,银行手续费,1\n";

  @AutoClose final Workbench bench = new Workbench();

  private ToolResult call(String tool, Map<String, ?> input) throws InterruptedException {
    var model = new ScriptedModel();
    model.agent("main").calls(tool, input).says("ok");
    bench.run(bench.builder().model(model), "Go");
    return bench.events(Event.Answered.class).getLast().result();
  }

  private String read(String file) throws InterruptedException {
    return call("Read", Map.of("file_path", file)).text();
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1250", "ISO-8859-2", "UTF-16", "UTF-16LE", "GBK"})
  void aStatementReadsTheSameInAnyEncoding(String charset) throws Exception {
    String text = charset.equals("GBK") ? CHINESE : POLISH;
    Files.writeString(bench.path("statement.csv"), text, Charset.forName(charset));
    assertThat(read("statement.csv")).contains(text.split("\n"));
  }

  @Test
  void anEncodingIsFoundAfterALongPlainStart() throws Exception {
    Files.writeString(
        bench.path("s.csv"),
        "2026-10-01;plain transfer;1\n".repeat(5000) + POLISH,
        Charset.forName("windows-1250"));
    assertThat(call("Read", Map.of("file_path", "s.csv", "offset", 5000)).text())
        .contains("Przelew środków własnych");
    assertThat(call("Grep", Map.of("pattern", "Opłata")).text()).contains("s.csv (not UTF-8)");
  }

  private void pdf(String password, String... pages) throws IOException {
    try (var document = new PDDocument()) {
      for (String text : pages) {
        var page = new PDPage();
        document.addPage(page);
        try (var content = new PDPageContentStream(document, page)) {
          content.beginText();
          content.setFont(new PDType1Font(Standard14Fonts.FontName.HELVETICA), 12);
          content.showText(text);
          content.endText();
        }
      }
      document.protect(new StandardProtectionPolicy("owner", password, new AccessPermission()));
      document.save(bench.path("a.pdf").toFile());
    }
  }

  @Test
  void aPdfComesByPagesAndAScanIsNamed() throws Exception {
    pdf(
        "",
        IntStream.rangeClosed(1, 60)
            .mapToObj(n -> n == 3 ? "" : "Clause " + n)
            .toArray(String[]::new));
    assertThat(read("a.pdf"))
        .startsWith("[Page 1 of 60]\nClause 1")
        .contains("[Page 3 of 60 has no text")
        .endsWith("pages 51-.]");
    assertThat(call("Read", Map.of("file_path", "a.pdf", "pages", "59-70")).text())
        .isEqualTo("[Page 59 of 60]\nClause 59\n[Page 60 of 60]\nClause 60");
    assertThat(call("Read", Map.of("file_path", "a.pdf", "pages", "3")).text()).contains("run OCR");
  }

  @Test
  void filesThatCannotBeReadNameTheCause() throws Exception {
    pdf("secret", "Clause");
    assertThat(read("a.pdf")).contains("a.pdf is encrypted");
    bench.write("b.pdf", "%PDF-1.7 cut off");
    assertThat(read("b.pdf")).contains("b.pdf is damaged");
    bench.write("c.docx", "PK\3\4 cut off");
    assertThat(read("c.docx")).contains("c.docx", "damaged");
    Files.writeString(bench.path("d.png"), "\211PNG\r\n\32\n cut off", ISO_8859_1);
    assertThat(read("d.png")).contains("cannot be read as a picture");
    try (var huge = new RandomAccessFile(bench.path("b.pdf").toFile(), "rw")) {
      huge.setLength(201L << 20);
    }
    assertThat(read("b.pdf")).contains("limit of 200 MB");
  }

  @Test
  void aSheetKeepsItsColumnsAndHasPlainDates() throws Exception {
    Files.write(
        bench.path("a.xlsx"), getClass().getResourceAsStream("statement.xlsx").readAllBytes());
    assertThat(read("a.xlsx"))
        .contains(
            "|Data|Wn|Ma|Opis|",
            "|2026-10-01||1234.5|FV_1|",
            "|2026-10-02|12345678901234||x|",
            "|37:30:00|7.5%|1500000|(no saved value for =SUM(B4:B5))|",
            "|01234|(a hidden row)",
            "# 二 (a hidden sheet)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"png", "jpg", "gif", "tiff"})
  void aLargePictureIsShrunk(String format) throws Exception {
    ImageIO.write(
        new BufferedImage(4000, 2000, BufferedImage.TYPE_INT_RGB),
        format,
        bench.path("a." + format).toFile());
    var image = (Block.Image) call("Read", Map.of("file_path", "a." + format)).content().getFirst();
    assertThat(
            ImageIO.read(new ByteArrayInputStream(Base64.getDecoder().decode(image.data())))
                .getWidth())
        .isEqualTo(1568);
  }

  @Test
  void aWordFilesCommentsAndMergedCellsAreMarked() throws Exception {
    Files.write(bench.path("a.docx"), getClass().getResourceAsStream("offer.docx").readAllBytes());
    assertThat(read("a.docx"))
        .containsSubsequence(
            "~~ old~~", "comment, not part of the text", "Do not accept", "|Total|99|(fewer cells");
  }

  @ParameterizedTest
  @ValueSource(strings = {"company;kwota\nMichał;100 zł\nPaweł;20 zł\n", "a;b\nZapłata;Kraków\n"})
  void aFewPolishLettersAreNotTakenForChinese(String text) throws Exception {
    Files.writeString(bench.path("a.csv"), text, Charset.forName("windows-1250"));
    assertThat(read("a.csv")).contains(text.split("\n"));
  }

  @Test
  void aPdfsColumnsAndCommentsAreKept() throws Exception {
    try (var document = new PDDocument()) {
      var page = new PDPage();
      document.addPage(page);
      try (var content = new PDPageContentStream(document, page)) {
        for (String cell :
            List.of(
                "50 700 Date",
                "200 700 Debit",
                "300 700 Credit",
                "50 680 02.10",
                "300 680 70.00")) {
          content.beginText();
          content.setFont(new PDType1Font(Standard14Fonts.FontName.HELVETICA), 10);
          content.newLineAtOffset(
              Float.parseFloat(cell.split(" ")[0]), Float.parseFloat(cell.split(" ")[1]));
          content.showText(cell.split(" ")[2]);
          content.endText();
        }
      }
      var comment = new org.apache.pdfbox.pdmodel.interactive.annotation.PDAnnotationText();
      comment.setContents("Disputed");
      page.setAnnotations(List.of(comment));
      document.save(bench.path("a.pdf").toFile());
    }
    List<String> lines = read("a.pdf").lines().toList();
    assertThat(lines.get(2).indexOf("70.00")).isEqualTo(lines.get(1).indexOf("Credit"));
    assertThat(lines.get(3)).isEqualTo("[Comment: Disputed]");
  }
}
