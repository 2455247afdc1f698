package dev.deputy.base;

import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.jsoup.nodes.Node;
import org.jsoup.nodes.TextNode;
import org.jsoup.select.NodeVisitor;
import org.jspecify.annotations.Nullable;

/** What a reader would see of an HTML page. */
public final class WebPages implements NodeVisitor {
  private static final String HIDING = "display\\s*:\\s*none|visibility\\s*:\\s*hidden";
  private static final Pattern HIDES = Pattern.compile(HIDING);
  private static final Pattern RULE = Pattern.compile("(?<![^}])([^{}]++)\\{([^{}]*+)}");
  private static final int MAX_RULES = 500;

  private final Markup markup = new Markup();

  private WebPages() {}

  /** With a null charset, the page's own declaration counts. */
  public static String markdown(byte[] html, @Nullable Charset charset, String url)
      throws IOException {
    org.jsoup.nodes.Document document =
        Jsoup.parse(new ByteArrayInputStream(html), charset == null ? null : charset.name(), url);
    Charset meant =
        requireNonNullElse(TextFile.labelled(document.charset().name()), document.charset());
    if (!meant.equals(document.charset())) {
      document = Jsoup.parse(new ByteArrayInputStream(html), meant.name(), url);
    }
    int hidden = applyStyles(document);
    document.select("script, style, template, svg, iframe").remove();
    document.select("table").forEach(WebPages::fillSpans);
    var pages = new WebPages();
    document.body().traverse(pages);
    return (document.title()
            + "\n"
            + pages.markup
            + (hidden == 0
                ? ""
                : "\n[" + Text.count(hidden, "hidden part") + " of this page left out]"))
        .strip();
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
      // Two boxes of digits side by side, as in a price and its cents, are two numbers.
      if (element.ownText().matches("\\d.*")
          && (node.previousSibling() instanceof Element || element.hasAttr("class"))) {
        markup.endNumber();
      }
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
   * Removes what the page hides and marks what it strikes, as far as its own styles and the usual
   * class names tell. Gives how many parts it removed.
   */
  private static int applyStyles(org.jsoup.nodes.Document document) {
    Set<Element> hidden =
        new LinkedHashSet<>(
            document
                .body()
                .select(
                    "[hidden]:not([hidden=until-found]), [style~=(?i)"
                        + HIDING
                        + "], .hidden:not([class*=:]), .d-none:not([class~=d-(sm|md|lg|xl)-])"));
    Set<Element> struck =
        new LinkedHashSet<>(
            document
                .body()
                .select("[style*=line-through], .line-through, .text-decoration-line-through"));
    for (Element sheet : document.select("style:not([media*=print])")) {
      // Rules for a certain screen size say nothing of the page in general.
      String rules =
          sheet
              .data()
              .replaceAll("(?s)/\\*.*?\\*/", "")
              .replaceAll("@[^{;]*+\\{(?:[^{}]*+\\{[^{}]*+})*+[^{}]*+}", "");
      RULE.matcher(rules)
          .results()
          .filter(
              rule -> rule.group(2).contains("line-through") || HIDES.matcher(rule.group(2)).find())
          .limit(MAX_RULES)
          .forEach(
              rule ->
                  Stream.of(rule.group(1).split(","))
                      .map(String::strip)
                      .filter(
                          selector ->
                              selector.matches("[\\w-]*([.#][\\w-]+)+( +>? *[.#]?[\\w-]+)*"))
                      .forEach(
                          selector ->
                              (rule.group(2).contains("line-through") ? struck : hidden)
                                  .addAll(document.body().select(selector))));
    }
    hidden.removeIf(
        element ->
            element.nameIs("body")
                || !element.hasText()
                || element.attr("style").matches("(?is).*display\\s*:\\s*(?!none)\\w.*"));
    hidden.forEach(Element::empty);
    struck.stream()
        .flatMap(element -> element.nameIs("tr") ? element.children().stream() : Stream.of(element))
        .filter(element -> element.hasText() && !element.is("del, s, strike"))
        .forEach(
            element ->
                element.appendChild(
                    new Element("del").appendChildren(List.copyOf(element.childNodes()))));
    return hidden.size();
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
