package dev.deputy.cli.terminal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
import org.commonmark.node.ThematicBreak;
import org.commonmark.parser.Parser;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStringBuilder;
import org.jline.utils.AttributedStyle;

/** Markdown as lines of a given width. */
final class Markdown {
  private static final Parser PARSER =
      Parser.builder().extensions(List.of(TablesExtension.create())).build();

  private Markdown() {}

  static List<AttributedString> render(String text, int width) {
    // CommonMark ends no bold text between punctuation and a letter, which is where Chinese ends
    // it.
    try {
      return blocks(
          PARSER.parse(
              text.replaceAll(
                  "([：，。！？；）])\\*\\*(?=\\p{IsHan})(?<=\\*\\*[^*\\n]{1,200}\\*\\*)", "**$1")),
          width,
          true);
    } catch (StackOverflowError nestedTooDeep) {
      return Styled.lines(text, Styled.PLAIN);
    }
  }

  private static List<Node> children(Node parent) {
    return Stream.iterate(parent.getFirstChild(), Objects::nonNull, Node::getNext).toList();
  }

  private static List<AttributedString> blocks(Node parent, int width, boolean spaced) {
    List<AttributedString> lines = new ArrayList<>();
    for (Node node : children(parent)) {
      if (spaced && !lines.isEmpty()) {
        lines.add(AttributedString.EMPTY);
      }
      lines.addAll(block(node, Math.max(10, width)));
    }
    return lines;
  }

  /** Code is not wrapped, so that it can be copied whole. */
  private static List<AttributedString> block(Node node, int width) {
    return switch (node) {
      case Heading _ -> Styled.wrap(inline(node, Styled.BOLD.underline()), width);
      case FencedCodeBlock code ->
          indented(Styled.lines(code.getLiteral().stripTrailing(), Styled.ACCENT), "  ", "  ");
      case IndentedCodeBlock code ->
          indented(Styled.lines(code.getLiteral().stripTrailing(), Styled.ACCENT), "  ", "  ");
      case HtmlBlock html -> Styled.lines(html.getLiteral(), Styled.PLAIN);
      case BlockQuote _ -> indented(blocks(node, width - 2, true), "┃ ", "┃ ");
      case ThematicBreak _ -> List.of(Styled.of("━".repeat(width), Styled.DIM));
      case ListBlock _ -> list(node, width);
      case TableBlock _ -> table(node, width);
      default -> Styled.wrap(inline(node, Styled.PLAIN), width);
    };
  }

  private static List<AttributedString> list(Node list, int width) {
    List<AttributedString> lines = new ArrayList<>();
    int number =
        list instanceof OrderedList ordered
            ? requireNonNullElse(ordered.getMarkerStartNumber(), 1)
            : 0;
    for (Node item : children(list)) {
      String marker = list instanceof OrderedList ? number++ + ". " : "• ";
      lines.addAll(
          indented(
              blocks(item, width - marker.length(), false), marker, " ".repeat(marker.length())));
    }
    return lines;
  }

  private static List<AttributedString> indented(
      List<AttributedString> lines, String first, String rest) {
    return IntStream.range(0, lines.size())
        .mapToObj(i -> Styled.join(Styled.of(i == 0 ? first : rest, Styled.DIM), lines.get(i)))
        .toList();
  }

  /** The widest columns give way until it fits, and their cells wrap. */
  private static List<AttributedString> table(Node table, int width) {
    List<List<Node>> rows =
        children(table).stream()
            .flatMap(part -> children(part).stream())
            .map(Markdown::children)
            .toList();
    int[] widths =
        IntStream.range(0, rows.getFirst().size())
            .map(
                column ->
                    Math.min(
                        width,
                        rows.stream()
                            .mapToInt(row -> inline(row.get(column), Styled.PLAIN).columnLength())
                            .max()
                            .orElse(0)))
            .toArray();
    while (IntStream.of(widths).sum() + 3 * (widths.length - 1) > width
        && IntStream.of(widths).anyMatch(size -> size > 4)) {
      widths[
          IntStream.range(0, widths.length)
              .reduce((a, b) -> widths[b] > widths[a] ? b : a)
              .orElseThrow()]--;
    }
    List<AttributedString> lines = new ArrayList<>();
    for (List<Node> row : rows) {
      boolean header = lines.isEmpty();
      List<List<AttributedString>> cells =
          IntStream.range(0, widths.length)
              .mapToObj(
                  column ->
                      Styled.wrap(
                          inline(row.get(column), header ? Styled.BOLD : Styled.PLAIN),
                          widths[column]))
              .toList();
      for (int line = 0; line < cells.stream().mapToInt(List::size).max().orElse(0); line++) {
        List<AttributedString> parts = new ArrayList<>();
        for (int column = 0; column < widths.length; column++) {
          AttributedString part =
              line < cells.get(column).size()
                  ? cells.get(column).get(line)
                  : AttributedString.EMPTY;
          boolean right = ((TableCell) row.get(column)).getAlignment() == TableCell.Alignment.RIGHT;
          parts.add(
              right
                  ? Styled.join(
                      Styled.padded(AttributedString.EMPTY, widths[column] - part.columnLength()),
                      part)
                  : Styled.padded(part, widths[column]));
        }
        lines.add(AttributedString.join(Styled.of(" ┃ ", Styled.DIM), parts));
      }
      if (header) {
        lines.add(
            Styled.of(
                IntStream.of(widths).mapToObj("━"::repeat).collect(joining("━╋━")), Styled.DIM));
      }
    }
    return lines;
  }

  private static AttributedString inline(Node parent, AttributedStyle style) {
    var text = new AttributedStringBuilder();
    for (Node node : children(parent)) {
      text.append(
          switch (node) {
            case org.commonmark.node.Text words -> Styled.of(words.getLiteral(), style);
            case HtmlInline html -> Styled.of(html.getLiteral(), style);
            case Code code -> Styled.of(code.getLiteral(), Styled.ACCENT);
            case Emphasis _ -> inline(node, style.italic());
            case StrongEmphasis _ -> inline(node, style.bold());
            case SoftLineBreak _, HardLineBreak _ -> AttributedString.NEWLINE;
            case Link link ->
                Styled.join(
                    inline(node, style.underline()),
                    Styled.of(
                        inline(node, style).toString().equals(link.getDestination())
                            ? ""
                            : " (" + link.getDestination() + ")",
                        Styled.DIM));
            default -> inline(node, style);
          });
    }
    return text.toAttributedString();
  }
}
