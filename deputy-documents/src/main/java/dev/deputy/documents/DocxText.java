package dev.deputy.documents;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.deputy.documents.Runs.Look;
import dev.deputy.spi.Documents;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamException;
import org.apache.poi.openxml4j.exceptions.InvalidFormatException;
import org.apache.poi.openxml4j.opc.PackagePart;
import org.apache.poi.openxml4j.opc.PackageRelationship;

/**
 * A .docx as Word shows it with all markup. POI opens it; its object model has neither numbers nor
 * inherited looks, so the parts are walked.
 */
final class DocxText {
  private final PackagePart main;
  private final DocxStyles styles;
  private final Map<String, Map<String, Xml>> notes = new HashMap<>();

  private DocxText(PackagePart main)
      throws IOException, XMLStreamException, InvalidFormatException {
    this.main = main;
    styles = new DocxStyles(Parts.first(main, "styles"), Parts.first(main, "numbering"));
    for (String kind : List.of("footnote", "endnote", "comment")) {
      notes.put(kind + "Reference", Parts.first(main, kind + "s").by(kind, "id"));
    }
  }

  static Documents.Content read(Path file)
      throws IOException, XMLStreamException, InvalidFormatException {
    try (Parts parts = Parts.open(file)) {
      PackagePart main = parts.main();
      var reader = new DocxText(main);
      var lines = new Lines();
      reader.blocks(Xml.parse(main.getInputStream()), Set.of(), lines);
      for (String kind : List.of("header", "footer")) {
        for (PackagePart part : Parts.related(main, kind).values()) {
          lines.aside(
              "Page " + kind, reader.inner(Xml.parse(part.getInputStream()), Set.of(), lines));
        }
      }
      List<Documents.Attachment> embedded = new ArrayList<>();
      for (String kind : List.of("package", "aFChunk", "oleObject")) {
        for (PackagePart part :
            Parts.related(main, kind).values().stream()
                .filter(each -> !each.getPartName().getExtension().equals("bin"))
                .toList()) {
          try (InputStream in = part.getInputStream()) {
            embedded.add(
                new Documents.Attachment(
                    part.getPartName().getName().replaceFirst(".*/", ""),
                    ByteBuffer.wrap(in.readAllBytes())));
          }
        }
      }
      return new Documents.Content(lines.text(), embedded);
    }
  }

  private String inner(Xml parent, Set<Look> looks, Lines outer) {
    Lines lines = outer.inner();
    blocks(parent, looks, lines);
    return lines.text();
  }

  private void blocks(Xml parent, Set<Look> looks, Lines lines) {
    for (Xml block : parent.children()) {
      switch (block.name()) {
        case "p" -> paragraph(block, looks, lines);
        case "tr" -> row(block, looks, lines);
        case "altChunk" -> lines.paragraph(0, "", "[an embedded file]");
        case "AlternateContent" -> blocks(block.child("Choice"), looks, lines);
        default -> blocks(block, within(block, looks), lines);
      }
    }
  }

  /** What a wrapper, such as a tracked change, gives to all inside it. */
  private static Set<Look> within(Xml wrapper, Set<Look> looks) {
    return switch (wrapper.name()) {
      case "ins", "moveTo" -> Look.INSERTED.onTopOf(looks);
      case "del", "moveFrom" -> Look.DELETED.onTopOf(looks);
      case "sup" -> Look.RAISED.onTopOf(looks);
      case "sub" -> Look.LOWERED.onTopOf(looks);
      case "sdt" ->
          wrapper.child("sdtPr").child("showingPlcHdr").isOn() ? Look.BLANK.onTopOf(looks) : looks;
      default -> looks;
    };
  }

  private void row(Xml row, Set<Look> outer, Lines lines) {
    Xml properties = row.child("trPr");
    Set<Look> looks = within(properties.child("del").or(properties.child("ins")), outer);
    List<String> cells =
        new ArrayList<>(
            Collections.nCopies(Math.min(64, properties.child("gridBefore").number("val", 0)), ""));
    for (Xml cell : row.find("tc")) {
      Predicate<String> continues =
          merge ->
              cell.child("tcPr").child(merge).exists()
                  && !cell.child("tcPr").child(merge).get("val").equals("restart");
      cells.add(
          continues.test("vMerge")
              ? Lines.MERGED_UP
              : continues.test("hMerge") ? Lines.MERGED_LEFT : inner(cell, looks, lines));
      cells.addAll(
          Collections.nCopies(
              Math.clamp(cell.child("tcPr").child("gridSpan").number("val", 1), 1, 64) - 1,
              Lines.MERGED_LEFT));
    }
    lines.row(cells);
  }

  private void paragraph(Xml paragraph, Set<Look> looks, Lines lines) {
    Xml properties = paragraph.child("pPr");
    Xml ending = properties.child("rPr");
    var runs = new Runs();
    inline(paragraph, properties.child("pStyle").get("val"), looks, runs, lines);
    // A paragraph that is deleted or hidden takes no number from those that stay.
    boolean gone =
        ending.child("del").or(ending.child("moveFrom")).exists()
            || (ending.child("vanish").isOn() && !ending.child("specVanish").exists());
    lines.paragraph(styles.heading(properties), gone ? "" : styles.number(properties), runs.take());
  }

  private void inline(Xml parent, String style, Set<Look> looks, Runs runs, Lines lines) {
    for (Xml part : parent.children()) {
      switch (part.name()) {
        case "pPr", "rPr", "sdtPr", "instrText", "delInstrText", "" -> {}
        case "r" -> inline(part, style, styles.looks(part.child("rPr"), style, looks), runs, lines);
        case "t", "delText" ->
            runs.add(
                Runs.inFont(part.text(), parent.child("rPr").child("rFonts").get("ascii")), looks);
        case "tab", "ptab" -> runs.add("\t", looks);
        case "br", "cr" -> runs.add("\n", looks);
        case "noBreakHyphen" -> runs.add("-", looks);
        case "sym" ->
            runs.add(
                Runs.inFont(
                    Character.toString(Integer.parseInt("0" + part.get("char"), 16)),
                    part.get("font")),
                looks);
        case "checkBox" ->
            runs.add(Runs.tickBox(part.child("checked").or(part.child("default")).isOn()), looks);
        case "ddList" ->
            runs.add(
                part.all("listEntry").stream()
                    .skip(part.child("result").or(part.child("default")).number("val", 0))
                    .findFirst()
                    .orElse(Xml.NONE)
                    .get("val"),
                looks);
        case "footnoteReference", "endnoteReference", "commentReference" -> {
          // Taken out, so that a note which refers to itself ends.
          Xml note =
              requireNonNullElse(
                  requireNonNull(notes.get(part.name())).remove(part.get("id")), Xml.NONE);
          String text = inner(note, Set.of(), lines);
          runs.add(
              part.name().startsWith("comment")
                  ? Lines.comment(note.get("author"), text)
                  : lines.note(text),
              looks.stream().filter(look -> look != Look.RAISED).collect(toSet()));
        }
        case "AlternateContent" -> inline(part.child("Choice"), style, looks, runs, lines);
        case "drawing", "pict", "object" -> runs.add(figure(part, lines), looks);
        case "hyperlink" -> {
          inline(part, style, looks, runs, lines);
          PackageRelationship link =
              part.get("id").isEmpty() ? null : main.getRelationship(part.get("id"));
          runs.add(
              link == null
                      || !link.getTargetURI().isAbsolute()
                      || link.getTargetURI().toString().contains(part.text())
                  ? ""
                  : " (" + link.getTargetURI() + ")",
              looks);
        }
        case "num", "den", "rt", "rad" -> {
          runs.add(
              part.name().equals("den") ? "/(" : part.name().equals("rad") ? "√(" : "(", looks);
          inline(part, style, looks, runs, lines);
          runs.add(")", looks);
        }
        default -> inline(part, style, within(part, looks), runs, lines);
      }
    }
  }

  private String figure(Xml figure, Lines lines) {
    String words =
        Stream.concat(
                figure.find("txbxContent").stream().map(box -> inner(box, Set.of(), lines)),
                figure.find("textpath").stream().map(path -> path.get("string")))
            .filter(text -> !text.isBlank())
            .collect(joining(" ¶ "));
    boolean picture =
        Stream.of("blip", "imagedata", "chart", "relIds")
            .anyMatch(name -> !figure.find(name).isEmpty());
    return !words.isEmpty()
        ? "[text box: " + words + "]"
        : figure.name().equals("object")
            ? "[an embedded file]"
            : picture ? "[a picture, not read]" : "";
  }
}
