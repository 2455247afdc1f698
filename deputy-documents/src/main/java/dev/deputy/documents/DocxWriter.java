package dev.deputy.documents;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.poi.xwpf.usermodel.XWPFDocument;
import org.apache.poi.xwpf.usermodel.XWPFParagraph;
import org.apache.poi.xwpf.usermodel.XWPFRun;
import org.apache.poi.xwpf.usermodel.XWPFTable;
import org.commonmark.ext.gfm.strikethrough.Strikethrough;
import org.commonmark.ext.gfm.strikethrough.StrikethroughExtension;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.ext.gfm.tables.TableCell;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.BlockQuote;
import org.commonmark.node.Code;
import org.commonmark.node.Emphasis;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.HardLineBreak;
import org.commonmark.node.Heading;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.HtmlInline;
import org.commonmark.node.IndentedCodeBlock;
import org.commonmark.node.Link;
import org.commonmark.node.ListBlock;
import org.commonmark.node.Node;
import org.commonmark.node.OrderedList;
import org.commonmark.node.SoftLineBreak;
import org.commonmark.node.StrongEmphasis;
import org.commonmark.node.Text;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;
import org.openxmlformats.schemas.wordprocessingml.x2006.main.CTStyle;
import org.openxmlformats.schemas.wordprocessingml.x2006.main.STStyleType;

/** Writes Markdown as a Word document. */
record DocxWriter(XWPFDocument document, String markdown) {
  private static final int INDENT = 400;

  static void write(String written, OutputStream out) throws IOException {
    // A product is no emphasis, a note is no link, and Chinese has no space after a bold label.
    String markdown =
        written
            .replaceAll("(?<=\\d)\\*(?=\\d)", "\\\\*")
            .replace("[^", "\\[^")
            .replaceAll("(\\*\\*[^*\\s][^*\\n]*)([：，。])\\*\\*", "$1**$2");
    try (var document = new XWPFDocument()) {
      document.getProperties().getCoreProperties().setCreator("Deputy");
      var styles = document.createStyles();
      for (int level = 0; level <= 6; level++) {
        CTStyle style = CTStyle.Factory.newInstance();
        style.setType(STStyleType.PARAGRAPH);
        style.setStyleId(level == 0 ? "Normal" : "Heading" + level);
        style.addNewName().setVal(level == 0 ? "Normal" : "heading " + level);
        var font = style.addNewRPr();
        var family = font.addNewRFonts();
        family.setAscii("Calibri");
        family.setHAnsi("Calibri");
        font.addNewSz().setVal(BigInteger.valueOf(level == 0 ? 22 : Math.max(22, 36 - 4L * level)));
        if (level == 0) {
          style.setDefault(true);
        } else {
          font.addNewB();
          style.addNewPPr().addNewKeepNext();
        }
        styles.addStyle(new org.apache.poi.xwpf.usermodel.XWPFStyle(style));
      }
      new DocxWriter(document, markdown)
          .blocks(
              Parser.builder()
                  .includeSourceSpans(IncludeSourceSpans.BLOCKS)
                  .extensions(
                      List.of(
                          TablesExtension.create(),
                          StrikethroughExtension.builder().requireTwoTildes(true).build()))
                  .build()
                  .parse(markdown),
              0,
              "");
      document.write(out);
    }
  }

  private static List<Node> children(Node parent) {
    return Stream.iterate(parent.getFirstChild(), Objects::nonNull, Node::getNext).toList();
  }

  /** The marker goes before the first paragraph. */
  private void blocks(Node parent, int depth, String marker) {
    for (Node block : children(parent)) {
      switch (block) {
        case ListBlock list ->
            children(list)
                .forEach(
                    item ->
                        blocks(
                            item, depth + 1, list instanceof OrderedList ? numberOf(item) : "•"));
        case BlockQuote quote -> blocks(quote, depth + 1, "");
        case TableBlock table -> table(table);
        default -> {
          XWPFParagraph paragraph = document.createParagraph();
          paragraph.setSpacingAfter(140);
          paragraph.setIndentationLeft(depth * INDENT);
          if (block instanceof Heading heading) {
            paragraph.setStyle("Heading" + heading.getLevel());
          }
          if (block.getPrevious() == null && !marker.isEmpty()) {
            paragraph.setIndentationHanging(INDENT);
            XWPFRun run = paragraph.createRun();
            run.setText(marker);
            run.addTab();
          }
          inline(block, paragraph, run -> {});
        }
      }
    }
  }

  /** As it was written: in a letter, "7." names a clause and must not become "3.". */
  private String numberOf(Node item) {
    int start = item.getSourceSpans().getFirst().getInputIndex();
    return markdown
        .substring(start, Math.min(markdown.length(), start + 20))
        .strip()
        .split("\\s", 2)[0];
  }

  private void table(TableBlock source) {
    List<Node> rows =
        children(source).stream().flatMap(section -> children(section).stream()).toList();
    XWPFTable table = document.createTable(rows.size(), children(rows.getFirst()).size());
    table.setWidth("100%");
    table.setCellMargins(40, 80, 40, 80);
    table.getRow(0).setRepeatHeader(true);
    for (int row = 0; row < rows.size(); row++) {
      List<Node> cells = children(rows.get(row));
      for (int column = 0; column < cells.size(); column++) {
        var cell = (TableCell) cells.get(column);
        XWPFParagraph paragraph = table.getRow(row).getCell(column).getParagraphs().getFirst();
        if (cell.getAlignment() == TableCell.Alignment.RIGHT) {
          paragraph.setAlignment(org.apache.poi.xwpf.usermodel.ParagraphAlignment.RIGHT);
        }
        inline(cell, paragraph, run -> run.setBold(cell.isHeader()));
      }
    }
    document.createParagraph();
  }

  /** A single line break is kept, since an address is typed that way. */
  private static void inline(Node node, XWPFParagraph paragraph, Consumer<XWPFRun> look) {
    Consumer<XWPFRun> fixed = look.andThen(run -> run.setFontFamily("Courier New"));
    Consumer<XWPFRun> inner =
        node instanceof StrongEmphasis
            ? look.andThen(run -> run.setBold(true))
            : node instanceof Emphasis
                ? look.andThen(run -> run.setItalic(true))
                : node instanceof Strikethrough
                    ? look.andThen(run -> run.setStrikeThrough(true))
                    : look;
    children(node).forEach(child -> inline(child, paragraph, inner));
    switch (node) {
      case Text text -> add(text.getLiteral(), paragraph, look);
      case Code code -> add(code.getLiteral(), paragraph, fixed);
      case FencedCodeBlock code -> add(code.getLiteral().stripTrailing(), paragraph, fixed);
      case IndentedCodeBlock code -> add(code.getLiteral().stripTrailing(), paragraph, look);
      case HtmlBlock html -> add(html.getLiteral(), paragraph, look);
      case HtmlInline html ->
          add(html.getLiteral().matches("<br ?/?>") ? "\n" : html.getLiteral(), paragraph, look);
      case Link link ->
          add(
              link.getFirstChild() instanceof Text text
                      && link.getDestination().endsWith(text.getLiteral())
                  ? ""
                  : " (" + link.getDestination() + ")",
              paragraph,
              look);
      default ->
          add(
              node instanceof SoftLineBreak || node instanceof HardLineBreak ? "\n" : "",
              paragraph,
              look);
    }
  }

  private static void add(String text, XWPFParagraph paragraph, Consumer<XWPFRun> look) {
    if (!text.isEmpty()) {
      XWPFRun run = paragraph.createRun();
      look.accept(run);
      String[] lines = text.split("\n", -1);
      for (int i = 0; i < lines.length; i++) {
        if (i > 0) {
          run.addBreak();
        }
        run.setText(lines[i], i);
      }
    }
  }
}
