package dev.deputy.documents;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What a .docx's styles and lists give to its paragraphs and runs. */
final class DocxStyles {
  private static final int MAX_ANCESTORS = 20;

  private final Map<String, Xml> styles;
  private final Map<String, Xml> lists;
  private final Map<String, Xml> definitions;
  private final Map<String, Numbering> counters = new HashMap<>();
  private final Set<String> restarted = new HashSet<>();

  DocxStyles(Xml styles, Xml numbering) {
    this.styles = styles.by("style", "styleId");
    this.lists = numbering.by("num", "numId");
    this.definitions = numbering.by("abstractNum", "abstractNumId");
  }

  /** The nearest value, from this style up through those that it is based on. */
  private Xml inherited(String style, UnaryOperator<Xml> property) {
    Xml at = styles.getOrDefault(style, Xml.NONE);
    for (int steps = 0;
        steps < MAX_ANCESTORS && at.exists() && !property.apply(at).exists();
        steps++) {
      at = styles.getOrDefault(at.child("basedOn").get("val"), Xml.NONE);
    }
    return property.apply(at);
  }

  Xml ofRun(Xml own, String paragraphStyle, String property) {
    UnaryOperator<Xml> find = style -> style.child("rPr").child(property);
    return own.child(property)
        .or(inherited(own.child("rStyle").get("val"), find))
        .or(inherited(paragraphStyle, find));
  }

  Set<Runs.Look> looks(Xml own, String paragraphStyle, Set<Runs.Look> outer) {
    Set<Runs.Look> looks = new HashSet<>(outer);
    String position = ofRun(own, paragraphStyle, "vertAlign").get("val");
    Map.of(
            Runs.Look.HIDDEN,
            ofRun(own, paragraphStyle, "vanish").isOn(),
            Runs.Look.STRUCK,
            ofRun(own, paragraphStyle, "strike").isOn()
                || ofRun(own, paragraphStyle, "dstrike").isOn(),
            Runs.Look.RAISED,
            position.equals("superscript")
                || own.child("position").number("val", 0) >= Runs.RAISED_BY,
            Runs.Look.LOWERED,
            position.equals("subscript"))
        .forEach(
            (look, has) -> {
              if (has) {
                looks.add(look);
              }
            });
    return looks;
  }

  /** From 1; 0 for body text. */
  int heading(Xml properties) {
    String style = properties.child("pStyle").get("val");
    String name = styles.getOrDefault(style, Xml.NONE).child("name").get("val");
    int level =
        properties
                .child("outlineLvl")
                .or(inherited(style, each -> each.child("pPr").child("outlineLvl")))
                .number("val", 9)
            + 1;
    return name.matches("(?i)heading [1-9]")
        ? name.charAt(name.length() - 1) - '0'
        : name.equalsIgnoreCase("title") ? 1 : level > 9 ? 0 : level;
  }

  /** Counts the paragraph, and gives its number; empty if it has none. */
  String number(Xml properties) {
    String style = properties.child("pStyle").get("val");
    Function<String, Xml> setting =
        name ->
            properties
                .child("numPr")
                .child(name)
                .or(inherited(style, each -> each.child("pPr").child("numPr").child(name)));
    Xml list = lists.getOrDefault(setting.apply("numId").get("val"), Xml.NONE);
    Xml named = definitionOf(list);
    Xml definition =
        named.child("numStyleLink").exists()
            ? definitionOf(
                lists.getOrDefault(
                    inherited(
                            named.child("numStyleLink").get("val"),
                            each -> each.child("pPr").child("numPr").child("numId"))
                        .get("val"),
                    Xml.NONE))
            : named;
    if (!definition.exists()) {
      return "";
    }
    int byStyle =
        definition.all("lvl").stream()
            .filter(level -> !style.isEmpty() && level.child("pStyle").get("val").equals(style))
            .mapToInt(level -> level.number("ilvl", 0))
            .findFirst()
            .orElse(0);
    int depth = Math.min(8, setting.apply("ilvl").number("val", byStyle));
    // Lists of one definition count on from each other, unless one says where to start.
    Numbering counter =
        counters.computeIfAbsent(definition.get("abstractNumId"), unused -> new Numbering());
    Xml start = atLevel(list, "lvlOverride", depth).child("startOverride");
    if (start.exists() && restarted.add(list.get("numId") + "/" + depth)) {
      counter.restart(depth, start.number("val", 1));
    }
    return counter.next(
        depth,
        at -> {
          Xml override = atLevel(list, "lvlOverride", at);
          Xml level = override.child("lvl").or(atLevel(definition, "lvl", at));
          return new Numbering.Level(
              level.find("numFmt").stream()
                  .reduce(Xml.NONE, (choice, fallback) -> fallback)
                  .get("val"),
              level.child("lvlText").get("val"),
              override.child("startOverride").or(level.child("start")).number("val", 0),
              level.child("lvlRestart").number("val", Numbering.LEVELS),
              level.child("isLgl").isOn());
        });
  }

  private Xml definitionOf(Xml list) {
    return definitions.getOrDefault(list.child("abstractNumId").get("val"), Xml.NONE);
  }

  private static Xml atLevel(Xml parent, String name, int depth) {
    return parent.all(name).stream()
        .filter(each -> each.number("ilvl", -1) == depth)
        .findFirst()
        .orElse(Xml.NONE);
  }
}
