package dev.deputy.documents;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.poi.util.XMLHelper;

/**
 * An element by its local names, which the transitional and strict forms of a format share. A text
 * is an element with no name.
 */
record Xml(String name, List<String> attributes, List<Xml> children, String own) {
  static final Xml NONE = new Xml("?", List.of(), List.of(), "");

  private static final javax.xml.stream.XMLInputFactory FACTORY = XMLHelper.newXMLInputFactory();

  /** Takes each element that a stream has at some place. */
  interface Visitor {
    /** False ends the reading. */
    boolean visit(XMLStreamReader at) throws IOException, XMLStreamException;
  }

  static Xml parse(InputStream in) throws IOException, XMLStreamException {
    List<Xml> root = new ArrayList<>();
    stream(in, at -> !root.add(read(at)));
    return root.getFirst();
  }

  /**
   * Stops at the start of each element that the visitor has not read past. It closes the stream.
   */
  static void stream(InputStream in, Visitor visitor) throws IOException, XMLStreamException {
    try (in) {
      XMLStreamReader reader;
      synchronized (FACTORY) {
        reader = FACTORY.createXMLStreamReader(in);
      }
      while (reader.hasNext()
          && (reader.next() != XMLStreamConstants.START_ELEMENT || visitor.visit(reader))) {
        if (Thread.currentThread().isInterrupted()) {
          throw new InterruptedIOException("interrupted");
        }
      }
    }
  }

  /** The element that starts here, without its children. */
  static Xml head(XMLStreamReader at) {
    var attributes = new String[at.getAttributeCount() * 2];
    for (int i = 0; i < at.getAttributeCount(); i++) {
      attributes[2 * i] = at.getAttributeLocalName(i);
      attributes[2 * i + 1] = at.getAttributeValue(i);
    }
    return new Xml(at.getLocalName(), Arrays.asList(attributes), new ArrayList<>(2), "");
  }

  static Xml read(XMLStreamReader at) throws XMLStreamException {
    Xml element = head(at);
    for (int event = at.next(); event != XMLStreamConstants.END_ELEMENT; event = at.next()) {
      if (event == XMLStreamConstants.START_ELEMENT) {
        element.children.add(read(at));
      } else if (event == XMLStreamConstants.CHARACTERS || event == XMLStreamConstants.CDATA) {
        element.children.add(new Xml("", List.of(), List.of(), at.getText()));
      }
    }
    return element;
  }

  boolean exists() {
    return !name.equals(NONE.name);
  }

  /** Empty if there is none. */
  String get(String attribute) {
    for (int i = 0; i < attributes.size(); i += 2) {
      if (attributes.get(i).equals(attribute)) {
        return attributes.get(i + 1);
      }
    }
    return "";
  }

  int number(String attribute, int fallback) {
    String value = get(attribute);
    return !value.isEmpty() && value.matches("\\d{1,9}") ? Integer.parseInt(value) : fallback;
  }

  boolean isTrue(String attribute) {
    return get(attribute).equals("1") || get(attribute).equals("true");
  }

  /** Whether this is a switch that is present and not turned off. */
  boolean isOn() {
    return exists() && !Set.of("0", "false", "off").contains(get("val"));
  }

  Xml child(String wanted) {
    for (Xml child : children) {
      if (child.name.equals(wanted)) {
        return child;
      }
    }
    return NONE;
  }

  Xml or(Xml other) {
    return exists() ? this : other;
  }

  List<Xml> all(String wanted) {
    return children.stream().filter(child -> child.name.equals(wanted)).toList();
  }

  /** The outermost elements of this name below it. */
  List<Xml> find(String wanted) {
    return children.stream()
        .flatMap(
            child -> child.name.equals(wanted) ? Stream.of(child) : child.find(wanted).stream())
        .toList();
  }

  Map<String, Xml> by(String wanted, String attribute) {
    return find(wanted).stream()
        .collect(
            Collectors.toMap(each -> each.get(attribute), each -> each, (first, later) -> later));
  }

  String text() {
    return children.isEmpty()
        ? own
        : children.size() == 1
            ? children.getFirst().text()
            : children.stream().map(Xml::text).collect(joining());
  }
}
