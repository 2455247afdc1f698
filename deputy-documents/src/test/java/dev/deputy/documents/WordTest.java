package dev.deputy.documents;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.model.Block;
import dev.deputy.tool.ToolResult;
import java.nio.file.Files;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Text documents read as their pages show them. */
class WordTest extends OfficeTest {
  private static final String RELATION =
      "<Relationship Id='%s' Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/%s' Target='%s'/>";
  private static final String RELATIONS =
      "<Relationships xmlns='http://schemas.openxmlformats.org/package/2006/relationships'>%s</Relationships>";

  private String docx(String body, String styles, String numbering) throws Exception {
    zip(
        "a.docx",
        "[Content_Types].xml",
        "<Types xmlns='http://schemas.openxmlformats.org/package/2006/content-types'><Default Extension='xml' ContentType='application/xml'/><Default Extension='rels' ContentType='application/vnd.openxmlformats-package.relationships+xml'/></Types>",
        "_rels/.rels",
        RELATIONS.formatted(RELATION.formatted("d", "officeDocument", "word/document.xml")),
        "word/_rels/document.xml.rels",
        RELATIONS.formatted(
            Stream.of("styles", "numbering", "footnotes")
                .map(kind -> RELATION.formatted(kind, kind, kind + ".xml"))
                .collect(joining())),
        "word/document.xml",
        "<document><body>" + body + "</body></document>",
        "word/styles.xml",
        "<styles>" + styles + "</styles>",
        "word/numbering.xml",
        "<numbering>" + numbering + "</numbering>",
        "word/footnotes.xml",
        "<footnotes><footnote id='2'><p><r><t>200 from May</t></r></p></footnote></footnotes>");
    return read("a.docx");
  }

  private static String item(String properties, String text) {
    return "<p><pPr>" + properties + "</pPr><r><t>" + text + "</t></r></p>";
  }

  @Test
  void clausesHaveTheNumbersThatWordShows() throws Exception {
    String head = "<pStyle val='Child'/>";
    String clause = "<numPr><ilvl val='1'/><numId val='1'/></numPr>";
    String body =
        item(head, "A")
            + item(clause, "B")
            + item(head, "C")
            + item(clause + "<rPr><del/></rPr>", "")
            + item(clause, "D")
            + item("<numPr><numId val='2'/></numPr>", "E")
            + item("<numPr><ilvl val='2'/><numId val='1'/></numPr>", "F");

    assertThat(
            docx(
                body,
                "<style styleId='Base'><pPr><numPr><numId val='1'/></numPr></pPr></style><style styleId='Child'><basedOn val='Base'/></style>",
                """
        <abstractNum abstractNumId='0'>
        <lvl ilvl='0'><start val='1'/><numFmt val='upperRoman'/><lvlText val='§ %1'/></lvl>
        <lvl ilvl='1'><start val='1'/><numFmt val='decimal'/><isLgl/><lvlText val='%1.%2.'/></lvl>
        <lvl ilvl='2'><start val='12'/><numFmt val='chineseCounting'/><lvlText val='第%3条'/></lvl></abstractNum>
        <num numId='1'><abstractNumId val='0'/></num>
        <num numId='2'><abstractNumId val='0'/><lvlOverride ilvl='0'><startOverride val='9'/></lvlOverride></num>"""))
        .isEqualTo("§ I A\n  1.1. B\n§ II C\n  2.1. D\n§ IX E\n    第十二条 F\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      <r><t>385</t></r><r><rPr><vertAlign val='superscript'/></rPr><t>3</t></r>               | 385³
      <del><r><delText>30</delText></r></del><ins><r><t>1</t></r><r><t>80</t></r></ins>       | [deleted: 30][inserted: 180]
      <r><t>5000</t></r><r><rPr><rStyle val='Secret'/></rPr><t>0</t></r>                      | 5000[hidden: 0]
      <r><rPr><rStyle val='Secret'/><vanish val='0'/><dstrike/></rPr><t>old </t></r><r><t>new</t></r> | ~~old~~ new
      <r><sym font='Wingdings' char='F0FE'/><sym font='Symbol' char='F0B3'/></r>              | ☑≥
      <r><fldChar><ffData><checkBox><default val='1'/></checkBox></ffData></fldChar><instrText>FORMCHECKBOX</instrText></r> | ☒
      """)
  void whatLooksDifferentIsMarked(String runs, String shown) throws Exception {
    assertThat(
            docx("<p>" + runs + "</p>", "<style styleId='Secret'><rPr><vanish/></rPr></style>", ""))
        .isEqualTo(shown + "\n");
  }

  @Test
  void aFootnoteFollowsItsRowAndMergedCellsKeepTheirColumns() throws Exception {
    assertThat(
            docx(
                "<tbl><tr><tc><tcPr><gridSpan val='2'/></tcPr><p><r><t>100</t><footnoteReference id='2'/></r></p></tc></tr><tr><tc><tcPr><vMerge/></tcPr></tc><tc>"
                    + item("", "a|b")
                    + "</tc></tr></tbl>",
                "",
                ""))
        .isEqualTo("|100[^1]|(merged ←)|\n[^1]: 200 from May\n|(merged ↑)|a\\|b|\n");
  }

  @Test
  void openDocumentHasTheSameMarks() throws Exception {
    zip(
        "a.odt",
        "mimetype",
        "application/vnd.oasis.opendocument.text",
        "content.xml",
        """
        <document-content><automatic-styles><style name='Up'><text-properties text-position='super 58%'/></style>
        <list-style name='L'><list-level-style-number level='1' num-format='1' num-suffix='.'/><list-level-style-number level='2' num-format='a' num-suffix=')' display-levels='2'/></list-style>
        </automatic-styles><body><text><tracked-changes><changed-region id='d'><deletion><p>30</p></deletion></changed-region><changed-region id='i'><insertion/></changed-region></tracked-changes>
        <list style-name='L'><list-item><p>385<span style-name='Up'>3</span></p></list-item></list><p>Between</p>
        <list style-name='L' continue-numbering='true'><list-item><p>Term</p><list><list-item><p><change change-id='d'/><change-start change-id='i'/>180<change-end change-id='i'/> days</p></list-item></list></list-item></list>
        </text></body></document-content>""");

    assertThat(read("a.odt"))
        .isEqualTo("1. 385³\nBetween\n2. Term\n  2.a) [deleted: 30][inserted: 180] days\n");
  }

  @Test
  void rtfHasTheSameMarksInItsFontsEncodings() throws Exception {
    bench.write(
        "a.rtf",
        "{\\rtf1\\ansi\\ansicpg1250{\\fonttbl{\\f0\\fcharset238 Arial;}{\\f1\\fcharset134 SimSun;}}{\\*\\unknown NOISE}\\f0 {\\listtext 2.1\\tab}z\\'b3 385{\\super 3} {\\deleted 30}{\\revised 180}{\\v 0} {\\f1 \\'ba\\'cf}\\u21516?{\\footnote Note}\\par\\trowd\\cellx200\\pard\\intbl A\\cell\\row\\trowd\\cellx100\\cellx200\\intbl B\\cell C\\cell\\row\\pard}");

    assertThat(read("a.rtf"))
        .isEqualTo(
            "2.1\tzł 385³ [deleted: 30][inserted: 180][hidden: 0] 合同[^1]\n[^1]: Note\n|A|(merged ←)|\n|B|C|\n");
  }

  @Test
  void aLetterIsWrittenWithItsOwnNumbersAndNeverOverAnothersFile() throws Exception {
    Map<String, String> letter =
        Map.of(
            "file_path",
            "letter.docx",
            "content",
            "# Umowa\n\nul. Długa 1\nKraków\n\n2. **Kara** <b>\n7. Termin\n\n|§|Kwota|\n|-|-:|\n|3|4 800 zł|");

    assertThat(calls("Write", letter, "Write", letter)).noneMatch(ToolResult::error);
    assertThat(read("letter.docx"))
        .isEqualTo(
            "# Umowa\nul. Długa 1\nKraków\n2.\tKara <b>\n7.\tTermin\n|§|Kwota|\n|3|4 800 zł|\n");
    assertThat(
            calls(
                    "Read",
                    Map.of("file_path", "letter.docx"),
                    "Write",
                    letter,
                    "Edit",
                    Map.of("file_path", "letter.docx", "old_string", "Kara", "new_string", "x"),
                    "Write",
                    Map.of("file_path", "a.pdf", "content", "x"))
                .subList(1, 4))
        .allMatch(ToolResult::error);
  }

  @Test
  void aMailGivesItsWordsAndAttachments() throws Exception {
    pdf("a.pdf", false, "50 700 10 Invoice 41");
    bench.write(
        "a.eml",
        """
        From: =?ISO-8859-2?Q?Micha=B3?= <m@example.com>
        Content-Type: multipart/mixed; boundary=b

        --b
        Content-Type: text/html; charset=windows-1250
        Content-Transfer-Encoding: quoted-printable

        <style>.old{text-decoration:line-through}.x{display:none}</style><i class=3Dold>59</i> <b>49</b><b>99</b> z=B3<p class=3Dx>19</p>
        --b
        Content-Type: application/pdf; name="../../faktura 41.pdf"
        Content-Transfer-Encoding: base64

        %s
        --b--
        """
            .formatted(
                Base64.getMimeEncoder().encodeToString(Files.readAllBytes(bench.path("a.pdf")))));

    assertThat(read("a.eml"))
        .contains(
            "From: Michał",
            "~~59~~ 49 99 zł\n[1 hidden part",
            "/1-.._.._faktura_41.pdf]\n[Page 1 of 1]\nInvoice 41");
  }

  @Test
  void grepLooksInsideDocumentsAndSeesTheirChanges() throws Exception {
    docx(item("", "The deposit is 900."), "", "");
    pdf("b.pdf", false, "50 700 10 No deposit");
    pdf("scan.pdf", true);

    assertThat(call("Grep", Map.of("pattern", "deposit", "output_mode", "content")).text())
        .contains(
            "a.docx:1:The deposit is 900.",
            "b.pdf:2:[Page 1] No deposit",
            "scan.pdf (its scanned pages)");
    pdf("b.pdf", false, "50 700 10 Nothing");
    assertThat(call("Grep", Map.of("pattern", "deposit")).text()).doesNotContain("b.pdf");
  }

  @Test
  void whatOverlapsOrIsRaisedInAPdfStaysOutOfANumber() throws Exception {
    pdf(
        "a.pdf",
        false,
        "50 700 10 Amount to be collected :",
        "144 700 10 29.99",
        "50 680 10 100",
        "66.7 684 6 2");

    assertThat(read("a.pdf")).contains("collected : 29.99", "100²");
  }

  @Test
  void aScanAndAnyPageThatIsAskedForComeAsPictures() throws Exception {
    pdf("scan.pdf", true, "20 20 7 Signed electronically");
    pdf("text.pdf", false, "50 700 10 Words");

    assertThat(
            calls(
                "Read",
                Map.of("file_path", "scan.pdf"),
                "Read",
                Map.of("file_path", "text.pdf", "picture", true),
                "Read",
                Map.of("file_path", "text.pdf")))
        .map(result -> result.content().getLast() instanceof Block.Image)
        .containsExactly(true, true, false);
  }
}
