package dev.deputy.documents;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import javax.xml.stream.XMLStreamException;

/** An OpenDocument file's parts and styles. */
final class OdfPackage implements Closeable {
  private static final int MAX_ANCESTORS = 20;

  private final org.apache.poi.openxml4j.util.ZipSecureFile zip;
  private final Map<String, Xml> styles = new HashMap<>();

  /** All of styles.xml. */
  final Xml common;

  OdfPackage(Path file) throws IOException, XMLStreamException {
    zip = new org.apache.poi.openxml4j.util.ZipSecureFile(file.toFile());
    try {
      common =
          zip.getEntry("styles.xml") == null
              ? Xml.NONE
              : Xml.parse(zip.getInputStream(zip.getEntry("styles.xml")));
    } catch (IOException | XMLStreamException e) {
      zip.close();
      throw e;
    }
    addStyles(common.child("automatic-styles"));
    addStyles(common.child("styles"));
  }

  InputStream content() throws IOException {
    return zip.getInputStream(zip.getEntry("content.xml"));
  }

  void addStyles(Xml parent) {
    parent.children().forEach(style -> styles.put(style.get("name"), style));
    styles.remove("");
  }

  Xml style(String name) {
    return styles.getOrDefault(name, Xml.NONE);
  }

  /** The nearest value, from this style up through its parents. */
  String inherited(String name, Function<Xml, String> property) {
    Xml at = style(name);
    for (int steps = 0;
        steps < MAX_ANCESTORS && at.exists() && property.apply(at).isEmpty();
        steps++) {
      at = style(at.get("parent-style-name"));
    }
    return property.apply(at);
  }

  String ofText(String style, String property) {
    return inherited(style, each -> each.child("text-properties").get(property));
  }

  Set<Runs.Look> looks(String style, Set<Runs.Look> outer) {
    Set<Runs.Look> looks = new HashSet<>(outer);
    BiConsumer<String, Map<Runs.Look, String>> apply =
        (property, patterns) -> {
          String value = ofText(style, property);
          if (!value.isEmpty()) {
            looks.removeAll(patterns.keySet());
            patterns.keySet().stream()
                .filter(look -> value.matches(patterns.get(look)))
                .forEach(looks::add);
          }
        };
    apply.accept(
        "text-position",
        Map.of(Runs.Look.RAISED, "(super|[1-9]).*", Runs.Look.LOWERED, "(sub|-).*"));
    apply.accept("text-line-through-style", Map.of(Runs.Look.STRUCK, "(?!none).*"));
    apply.accept("display", Map.of(Runs.Look.HIDDEN, "none"));
    return looks;
  }

  @Override
  public void close() throws IOException {
    zip.close();
  }
}
