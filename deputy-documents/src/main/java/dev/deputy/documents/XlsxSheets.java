package dev.deputy.documents;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Cell;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLStreamException;
import org.apache.poi.openxml4j.exceptions.InvalidFormatException;
import org.apache.poi.openxml4j.opc.PackagePart;
import org.apache.poi.ss.util.CellRangeAddress;

/**
 * An .xlsx, streamed a row at a time. POI's own streaming reader gives neither fonts nor merges.
 */
final class XlsxSheets {
  private record Style(CellFormat format, boolean struck) {}

  private static final Pattern MERGE =
      Pattern.compile("mergeCell\\s+ref=[\"']([A-Z]+\\d+:[A-Z]+\\d+)[\"']");

  private final List<Style> styles = new ArrayList<>();
  private final List<Cell> strings = new ArrayList<>();
  private final Style usual;

  /** What a group of cells with one formula has in its first. */
  private final Map<String, Boolean> sharedSums = new HashMap<>();

  private XlsxSheets(PackagePart book, boolean from1904)
      throws IOException, XMLStreamException, InvalidFormatException {
    Xml all = Parts.first(book, "styles");
    Map<String, Xml> formats = all.child("numFmts").by("numFmt", "numFmtId");
    List<Xml> fonts = all.child("fonts").find("font");
    usual = new Style(new CellFormat(0, null, from1904), false);
    for (Xml style : all.child("cellXfs").find("xf")) {
      Xml format = formats.get(style.get("numFmtId"));
      int font = style.number("fontId", 0);
      styles.add(
          new Style(
              new CellFormat(
                  style.number("numFmtId", 0),
                  format == null ? null : format.get("formatCode"),
                  from1904),
              font < fonts.size() && fonts.get(font).child("strike").isOn()));
    }
    for (PackagePart part : Parts.related(book, "sharedStrings").values()) {
      Xml.stream(
          part.getInputStream(),
          at -> !at.getLocalName().equals("si") || strings.add(text(Xml.read(at))));
    }
  }

  static void read(Path file, Sheets sheets)
      throws IOException, XMLStreamException, InvalidFormatException {
    try (Parts parts = Parts.open(file)) {
      PackagePart book = parts.main();
      Xml layout = Xml.parse(book.getInputStream());
      var reader = new XlsxSheets(book, layout.child("workbookPr").isTrue("date1904"));
      Map<String, PackagePart> byId = Parts.related(book, "worksheet");
      for (Xml sheet : layout.child("sheets").all("sheet")) {
        PackagePart part = byId.get(sheet.get("id"));
        if (part != null
            && sheets.sheet(sheet.get("name"), sheet.get("state").matches("(?i).*hidden"))) {
          reader.sheet(part, sheets);
        }
      }
    }
  }

  /** A string, in which stretches may be struck or raised. */
  private static Cell text(Xml string) {
    if (!string.child("r").exists()) {
      return Cell.of(unescaped(string.child("t").text()));
    }
    boolean allStruck =
        string.all("r").stream()
            .allMatch(
                run -> run.child("rPr").child("strike").isOn() || run.child("t").text().isBlank());
    var runs = new Runs();
    runs.add(string.child("t").text(), Set.of());
    for (Xml run : string.all("r")) {
      String position = run.child("rPr").child("vertAlign").get("val");
      Set<Runs.Look> looks =
          position.equals("superscript")
              ? Set.of(Runs.Look.RAISED)
              : position.equals("subscript") ? Set.of(Runs.Look.LOWERED) : Set.of();
      runs.add(
          unescaped(run.child("t").text()),
          !allStruck && run.child("rPr").child("strike").isOn()
              ? Runs.Look.STRUCK.onTopOf(looks)
              : looks);
    }
    return new Cell(runs.take(), Sheets.Kind.TEXT, allStruck, "");
  }

  private static String unescaped(String text) {
    return text.contains("_x")
        ? Pattern.compile("_x(\\p{XDigit}{4})_")
            .matcher(text)
            .replaceAll(
                code ->
                    Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(code.group(1), 16))))
        : text;
  }

  private void sheet(PackagePart part, Sheets sheets)
      throws IOException, XMLStreamException, InvalidFormatException {
    var grid = new Grid(sheets, merges(part));
    Map<String, Xml> comments = Parts.first(part, "comments").by("comment", "ref");
    var row = new AtomicInteger();
    sharedSums.clear();
    Xml.stream(
        part.getInputStream(),
        at -> {
          if (at.getLocalName().equals("col") && Xml.head(at).isTrue("hidden")) {
            grid.hideColumns(Xml.head(at).number("min", 1) - 1, Xml.head(at).number("max", 1));
          }
          if (!at.getLocalName().equals("row")) {
            return true;
          }
          Xml cells = Xml.read(at);
          row.set(cells.get("r").isEmpty() ? row.get() + 1 : Integer.parseInt(cells.get("r")));
          int column = -1;
          for (Xml cell : cells.children()) {
            if (cell.name().equals("c")) {
              column = cell.get("r").isEmpty() ? column + 1 : columnOf(cell.get("r"));
              int index = cell.get("s").isEmpty() ? 0 : Integer.parseInt(cell.get("s"));
              Style style = index < styles.size() ? styles.get(index) : usual;
              Xml comment = comments.remove(cell.get("r"));
              grid.put(
                  column,
                  cell(cell, style.format, column),
                  style.struck,
                  comment == null ? "" : comment.child("text").text());
            }
          }
          return grid.endRow(row.get() - 1, cells.isTrue("hidden"));
        });
    grid.endSheet();
    comments.forEach(
        (place, comment) ->
            sheets.remark("Comment at " + place + ": " + comment.child("text").text()));
    for (PackagePart drawing : Parts.related(part, "drawing").values()) {
      Xml shapes = Xml.parse(drawing.getInputStream());
      shapes.find("txBody").stream()
          .map(
              box ->
                  box.all("p").stream()
                      .map(line -> line.find("t").stream().map(Xml::text).collect(joining()))
                      .collect(joining(" "))
                      .strip())
          .filter(text -> !text.isEmpty())
          .distinct()
          .forEach(text -> sheets.remark("Text box: " + text));
      int pictures = shapes.find("pic").size() + shapes.find("graphicFrame").size();
      if (pictures > 0) {
        sheets.remark("Pictures or charts, not read: " + pictures);
      }
    }
  }

  private static int columnOf(String reference) {
    int column = 0;
    for (int i = 0; i < Math.min(3, reference.length()) && reference.charAt(i) >= 'A'; i++) {
      column = column * 26 + reference.charAt(i) - 'A' + 1;
    }
    return column - 1;
  }

  private Cell cell(Xml cell, CellFormat format, int column) {
    String value = cell.child("v").text();
    Xml formula = cell.child("f");
    if (value.isEmpty() && !cell.get("t").equals("inlineStr")) {
      return formula.exists() && !cell.get("t").equals("str")
          ? Cell.of("(no saved value for =" + formula.text() + ")")
          : Cell.EMPTY;
    }
    return switch (cell.get("t")) {
      case "s" -> strings.get(Integer.parseInt(value.strip()));
      case "inlineStr" -> text(cell.child("is"));
      case "b" -> Cell.of(value.equals("1") ? "TRUE" : "FALSE");
      case "d" -> CellFormat.date(value);
      case "str", "e" -> Cell.of(value);
      default -> {
        Cell number = format.cell(Double.parseDouble(value));
        if (!formula.exists()) {
          yield number;
        }
        Cell own = CellFormat.withFormula(number, formula.text(), column);
        boolean sum =
            formula.get("si").isEmpty()
                ? own.kind() == Sheets.Kind.SUM
                : sharedSums.computeIfAbsent(
                    formula.get("si"), unused -> own.kind() == Sheets.Kind.SUM);
        yield sum ? Cell.of(number.text(), Sheets.Kind.SUM) : number;
      }
    };
  }

  /** They stand after the rows, and a search for them is far quicker than a second parse. */
  private static List<CellRangeAddress> merges(PackagePart part) throws IOException {
    Set<String> ranges = new HashSet<>();
    try (InputStream in = part.getInputStream()) {
      String text = "";
      for (byte[] block = in.readNBytes(1 << 16);
          block.length > 0;
          block = in.readNBytes(1 << 16)) {
        text = text.substring(Math.max(0, text.length() - 100)) + new String(block, ISO_8859_1);
        if (text.contains("mergeCell")) {
          MERGE.matcher(text).results().forEach(found -> ranges.add(found.group(1)));
        }
      }
    }
    return ranges.stream().map(CellRangeAddress::valueOf).toList();
  }
}
