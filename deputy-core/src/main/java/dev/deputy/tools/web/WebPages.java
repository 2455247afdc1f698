package dev.deputy.tools.web;

import dev.deputy.base.Markup;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.jsoup.nodes.Node;
import org.jsoup.nodes.TextNode;
import org.jsoup.select.NodeVisitor;
import org.jspecify.annotations.Nullable;

/** What a reader would see of an HTML page. */
final class WebPages implements NodeVisitor {
  private final Markup markup = new Markup();

  private WebPages() {}

  /** With a null charset, the page's own declaration counts. */
  static String markdown(byte[] html, @Nullable Charset charset, String url) throws IOException {
    org.jsoup.nodes.Document document =
        Jsoup.parse(new ByteArrayInputStream(html), charset == null ? null : charset.name(), url);
    // As in browsers, these labels stand for their larger successors.
    String wider =
        Map.of("GB2312", "GB18030", "GBK", "GB18030", "ISO-8859-1", "windows-1252")
            .get(document.charset().name());
    if (wider != null) {
      document = Jsoup.parse(new ByteArrayInputStream(html), wider, url);
    }
    document.select("script, style, template, svg, iframe").remove();
    document.select("table").forEach(WebPages::fillSpans);
    var pages = new WebPages();
    document.body().traverse(pages);
    return (document.title() + "\n" + pages.markup).strip();
  }

  @Override
  public void head(Node node, int depth) {
    if (node instanceof TextNode text) {
      markup.text(text.getWholeText());
    } else if (node instanceof Element element) {
      boolean link =
          element.nameIs("a")
              && !element.attr("href").startsWith("#")
              && element.absUrl("href").matches("(https?|mailto):.*");
      markup.open(
          element.normalName(),
          link
              ? element.absUrl("href")
              : element.nameIs("img") ? element.attr("alt") : element.attr("start"));
    }
  }

  @Override
  public void tail(Node node, int depth) {
    if (node instanceof Element element) {
      markup.close(element.normalName());
    }
  }

  /**
   * Adds an empty cell for each that a merged one covers, so that values stay under their headings.
   */
  private static void fillSpans(Element table) {
    List<Element> rows = table.select("> * > tr");
    Map<Integer, Integer> coveredUntil = new HashMap<>();
    for (int row = 0; row < rows.size(); row++) {
      int column = 0;
      for (Element cell : rows.get(row).children()) {
        for (; coveredUntil.getOrDefault(column, 0) > row; column++) {
          cell.before(new Element("td"));
        }
        for (int part = 0; part < span(cell, "colspan"); part++) {
          coveredUntil.put(column++, row + span(cell, "rowspan"));
          if (part > 0) {
            cell.after(new Element("td"));
          }
        }
      }
    }
  }

  private static int span(Element cell, String attribute) {
    return cell.attr(attribute).matches("[1-9]\\d?") ? Integer.parseInt(cell.attr(attribute)) : 1;
  }
}
