package dev.deputy.documents;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.model.Block;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentsTest extends OfficeTest {
  private void protectedPdf(String password, String... pages) throws IOException {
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
  void aPdfComesByPages() throws Exception {
    protectedPdf(
        "",
        IntStream.rangeClosed(1, 60)
            .mapToObj(n -> n == 3 ? "" : "Clause " + n)
            .toArray(String[]::new));
    assertThat(read("a.pdf"))
        .startsWith("[Page 1 of 60]\nClause 1")
        .contains("[Page 3 of 60 is blank")
        .endsWith("pages 51-.]");
    assertThat(call("Read", Map.of("file_path", "a.pdf", "pages", "59-70")).text())
        .isEqualTo("[Page 59 of 60]\nClause 59\n[Page 60 of 60]\nClause 60");
  }

  @Test
  void filesThatCannotBeReadNameTheCause() throws Exception {
    protectedPdf("secret", "Clause");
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
            "comment, not part of the text",
            "Do not accept",
            "[hidden: HID] ~~old~~",
            "|Total|(merged ←)|99|");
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
