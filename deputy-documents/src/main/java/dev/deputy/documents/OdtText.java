package dev.deputy.documents;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Text;
import dev.deputy.documents.Runs.Look;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import javax.xml.stream.XMLStreamException;

/** OpenDocument text: a whole document, a presentation, or what stands in a cell. */
final class OdtText {
  private static final Map<String, String> NUMBER_FORMATS =
      Map.of(
          "",
          "none",
          "a",
          "lowerLetter",
          "A",
          "upperLetter",
          "i",
          "lowerRoman",
          "I",
          "upperRoman",
          "一",
          "chineseCounting",
          "壹",
          "chineseLegalSimplified",
          "甲",
          "ideographTraditional",
          "①",
          "decimalEnclosedCircle",
          "0",
          "decimalZero");

  private final OdfPackage file;
  private final Map<String, Xml> changes;
  private final Map<String, Xml> tickBoxes;
  private final Set<String> openInsertions = new HashSet<>();

  /** By a list's id, and by its style for the latest of that style. */
  private final Map<String, Numbering> counters = new HashMap<>();

  /** The number of the list item whose first paragraph comes next. */
  private String itemNumber = "";

  OdtText(OdfPackage file, Xml body) {
    this.file = file;
    changes = body.by("changed-region", "id");
    tickBoxes = body.by("checkbox", "id");
  }

  static String read(Path path) throws IOException, XMLStreamException {
    try (var file = new OdfPackage(path)) {
      Xml content = Xml.parse(file.content());
      file.addStyles(content.child("automatic-styles"));
      var reader = new OdtText(file, content.child("body"));
      var lines = new Lines();
      reader.blocks(content.child("body"), Set.of(), lines);
      for (String kind :
          List.of(
              "header", "header-first", "header-left", "footer", "footer-first", "footer-left")) {
        file.common
            .child("master-styles")
            .find(kind)
            .forEach(
                part ->
                    lines.aside(
                        "Page " + kind.substring(0, 6), reader.inner(part, Set.of(), lines)));
      }
      return lines.text();
    }
  }

  String inner(Xml parent, Set<Look> looks, Lines outer) {
    Lines lines = outer.inner();
    blocks(parent, looks, lines);
    return lines.text();
  }

  private void blocks(Xml parent, Set<Look> looks, Lines lines) {
    for (Xml block : parent.children()) {
      switch (block.name()) {
        case "tracked-changes", "forms", "change-info", "annotation" -> {}
        case "p", "h" -> paragraph(block, looks, lines);
        case "list" -> list(block, 0, block.get("style-name"), counterOf(block), looks, lines);
        case "table-row" -> row(block, looks, lines);
        case "change", "change-start", "change-end" -> lines.paragraph(0, "", change(block, lines));
        default ->
            blocks(
                block,
                block.get("display").equals("none") ? Look.HIDDEN.onTopOf(looks) : looks,
                lines);
      }
    }
  }

  private void row(Xml row, Set<Look> looks, Lines lines) {
    List<String> cells = new ArrayList<>();
    int spannedUntil = 0;
    for (Xml cell :
        row.children().stream().filter(child -> child.name().endsWith("table-cell")).toList()) {
      for (int copy = 0; copy < Math.min(64, cell.number("number-columns-repeated", 1)); copy++) {
        boolean covered = cell.name().startsWith("covered");
        spannedUntil =
            covered ? spannedUntil : cells.size() + cell.number("number-columns-spanned", 1);
        cells.add(
            !covered
                ? inner(cell, looks, lines)
                : cells.size() < spannedUntil ? Lines.MERGED_LEFT : Lines.MERGED_UP);
      }
    }
    lines.row(cells);
  }

  private Numbering counterOf(Xml list) {
    Numbering counter =
        counters.getOrDefault(
            !list.get("continue-list").isEmpty()
                ? list.get("continue-list")
                : list.isTrue("continue-numbering") ? list.get("style-name") : "?",
            new Numbering());
    counters.put(list.get("id"), counter);
    counters.put(list.get("style-name"), counter);
    return counter;
  }

  private void list(
      Xml list, int depth, String style, Numbering counter, Set<Look> looks, Lines lines) {
    for (Xml item : list.children()) {
      boolean numbered = item.name().equals("list-item");
      for (Xml block : item.children()) {
        if (block.name().equals("list")) {
          list(
              block,
              Math.min(depth + 1, 8),
              block.get("style-name").isEmpty() ? style : block.get("style-name"),
              counter,
              looks,
              lines);
        } else if (block.name().matches("[ph]")) {
          if (numbered && !item.get("start-value").isEmpty()) {
            counter.restart(depth, item.number("start-value", 1));
          }
          Xml listStyle =
              file.style(
                  style.isEmpty()
                      ? file.inherited(block.get("style-name"), each -> each.get("list-style-name"))
                      : style);
          itemNumber = numbered ? counter.next(depth, at -> level(listStyle, at)) : " ";
          paragraph(block, looks, lines);
        }
        numbered &= !block.name().matches("[ph]|list");
      }
    }
  }

  private static Numbering.Level level(Xml style, int depth) {
    Xml level =
        style.children().stream()
            .filter(each -> each.number("level", 0) == depth + 1)
            .findFirst()
            .orElse(Xml.NONE);
    String places =
        IntStream.rangeClosed(Math.max(1, depth + 2 - level.number("display-levels", 1)), depth + 1)
            .mapToObj(at -> "%" + at)
            .collect(joining("."));
    String template =
        level.get("num-list-format").isEmpty()
            ? level.get("num-prefix") + places + level.get("num-suffix")
            : level.get("num-list-format").replaceAll("%(\\d)%", "%$1");
    return new Numbering.Level(
        level.name().matches(".*(bullet|image)")
            ? "bullet"
            : NUMBER_FORMATS.getOrDefault(Text.first(level.get("num-format"), 1), "decimal"),
        template,
        level.number("start-value", 1));
  }

  private void paragraph(Xml paragraph, Set<Look> looks, Lines lines) {
    int heading =
        paragraph.name().equals("h") ? Math.clamp(paragraph.number("outline-level", 1), 1, 9) : 0;
    String number = itemNumber;
    itemNumber = "";
    boolean unlisted =
        file.inherited(
                paragraph.get("style-name"),
                each ->
                    each.attributes().contains("list-style-name")
                        ? "=" + each.get("list-style-name")
                        : "")
            .equals("=");
    if (number.isEmpty() && heading > 0 && !paragraph.isTrue("is-list-header") && !unlisted) {
      Numbering outline = counters.computeIfAbsent("Outline", unused -> new Numbering());
      if (paragraph.isTrue("restart-numbering")) {
        outline.restart(heading - 1, paragraph.number("start-value", 1));
      }
      number =
          outline.next(
              heading - 1, at -> level(file.common.child("styles").child("outline-style"), at));
    }
    var runs = new Runs();
    inline(paragraph, file.looks(paragraph.get("style-name"), looks), runs, lines);
    lines.paragraph(heading, number.isBlank() ? "" : number, runs.take());
  }

  private void inline(Xml parent, Set<Look> outer, Runs runs, Lines lines) {
    for (Xml part : parent.children()) {
      Set<Look> looks = openInsertions.isEmpty() ? outer : Look.INSERTED.onTopOf(outer);
      switch (part.name()) {
        case "" ->
            runs.add(
                Runs.inFont(
                    part.own().replaceAll("[ \t\r\n]+", " "),
                    file.ofText(parent.get("style-name"), "font-name")),
                looks);
        case "number", "annotation-end" -> {}
        case "s" -> runs.add(" ", looks);
        case "tab" -> runs.add("\t", looks);
        case "line-break" -> runs.add("\n", looks);
        case "change", "change-start", "change-end" -> runs.add(change(part, lines), Set.of());
        case "note" ->
            runs.add(lines.note(inner(part.child("note-body"), Set.of(), lines)), Set.of());
        case "annotation" ->
            runs.add(
                Lines.comment(part.child("creator").text(), inner(part, Set.of(), lines)),
                Set.of());
        case "hidden-text" -> runs.add(part.get("string-value"), Look.HIDDEN.onTopOf(looks));
        case "control" ->
            runs.add(
                tickBoxes.containsKey(part.get("control"))
                    ? Runs.tickBox(
                        tickBoxes.get(part.get("control")).get("current-state").equals("checked"))
                    : "[a form field, not read]",
                looks);
        case "fieldmark" ->
            runs.add(
                part.get("type").endsWith("FORMCHECKBOX")
                    ? Runs.tickBox(
                        part.all("param").stream()
                            .anyMatch(
                                param ->
                                    param.get("name").equals("Checkbox_Checked")
                                        && param.isTrue("value")))
                    : "",
                looks);
        case "frame", "custom-shape", "g", "rect" -> {
          String words = inner(part, Set.of(), lines);
          runs.add(
              !words.isEmpty()
                  ? "[text box: " + words + "]"
                  : part.name().equals("frame") ? "[a picture or an embedded file, not read]" : "",
              looks);
        }
        default -> inline(part, file.looks(part.get("style-name"), outer), runs, lines);
      }
    }
  }

  /** Deleted text is kept apart from the body, and only its place is marked. */
  private String change(Xml mark, Lines lines) {
    String id = mark.get("change-id");
    Xml region = changes.getOrDefault(id, Xml.NONE);
    if (mark.name().equals("change-end")) {
      openInsertions.remove(id);
    } else if (region.child("insertion").exists()) {
      openInsertions.add(id);
    } else if (region.child("deletion").exists()) {
      changes.remove(id);
      String text = inner(region.child("deletion"), Set.of(), lines);
      return text.isBlank() ? "" : Look.DELETED.mark(text);
    }
    return "";
  }
}
