package dev.deputy.web;

import dev.deputy.base.Markup;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.jsoup.nodes.Node;
import org.jsoup.nodes.TextNode;
import org.jsoup.select.NodeVisitor;
import org.jspecify.annotations.Nullable;

/** What a reader would see of an HTML page. */
final class Pages implements NodeVisitor {
  private final Markup markup = new Markup();

  private Pages() {}

  /** With a null charset, the page's own declaration counts. */
  static String markdown(byte[] html, @Nullable Charset charset, String url) throws IOException {
    org.jsoup.nodes.Document document =
        Jsoup.parse(new ByteArrayInputStream(html), charset == null ? null : charset.name(), url);
    document.select("script, style, template, svg, iframe").remove();
    var pages = new Pages();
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
          link ? element.absUrl("href") : element.nameIs("img") ? element.attr("alt") : "");
    }
  }

  @Override
  public void tail(Node node, int depth) {
    if (node instanceof Element element) {
      markup.close(element.normalName());
    }
  }
}
