package dev.deputy.documents;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.documents.Runs.Look;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.poi.hwpf.HWPFDocument;
import org.apache.poi.hwpf.model.NilPICFAndBinData;
import org.apache.poi.hwpf.usermodel.CharacterRun;
import org.apache.poi.hwpf.usermodel.HWPFList;
import org.apache.poi.hwpf.usermodel.Paragraph;
import org.apache.poi.hwpf.usermodel.Range;
import org.apache.poi.hwpf.usermodel.TableCell;

/** A .doc of Word 97 to 2003. */
final class DocText {
  private static final Map<Integer, String> NUMBER_FORMATS =
      Map.ofEntries(
          Map.entry(1, "upperRoman"),
          Map.entry(2, "lowerRoman"),
          Map.entry(3, "upperLetter"),
          Map.entry(4, "lowerLetter"),
          Map.entry(11, "japaneseCounting"),
          Map.entry(18, "decimalEnclosedCircle"),
          Map.entry(22, "decimalZero"),
          Map.entry(23, "bullet"),
          Map.entry(30, "ideographTraditional"),
          Map.entry(37, "chineseCounting"),
          Map.entry(38, "chineseLegalSimplified"),
          Map.entry(39, "chineseCounting"),
          Map.entry(255, "none"));
  private static final int TICK_BOX = 1;
  private static final int UNSET = 25;

  private final HWPFDocument document;
  private final Map<Integer, Numbering> counters = new HashMap<>();
  private final Set<String> restarted = new HashSet<>();

  /** For each open field, whether its code is still being read. */
  private final Deque<Boolean> fields = new ArrayDeque<>();

  private DocText(HWPFDocument document) {
    this.document = document;
  }

  static String read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file);
        var document = new HWPFDocument(in)) {
      var reader = new DocText(document);
      var lines = new Lines();
      reader.blocks(document.getRange(), true, lines);
      lines.aside("Text boxes", reader.inner(document.getMainTextboxRange(), lines));
      lines.aside(
          "Comments, not part of the text", reader.inner(document.getCommentsRange(), lines));
      lines.aside("Page headers and footers", reader.inner(document.getHeaderStoryRange(), lines));
      if (document.getOfficeDrawingsHeaders() != null
          && !document.getOfficeDrawingsHeaders().getOfficeDrawings().isEmpty()) {
        lines.aside("Not read", "a drawing in the header, perhaps a watermark");
      }
      return lines.text();
    }
  }

  private String inner(Range range, Lines outer) {
    Lines lines = outer.inner();
    if (range.getEndOffset() > range.getStartOffset()) {
      blocks(range, false, lines);
    }
    return lines.text();
  }

  private void blocks(Range range, boolean withTables, Lines lines) {
    for (int at = 0; at < range.numParagraphs(); at++) {
      Paragraph paragraph = range.getParagraph(at);
      if (withTables && paragraph.isInTable()) {
        var table = range.getTable(paragraph);
        rows(
            IntStream.range(0, table.numRows())
                .mapToObj(table::getRow)
                .map(row -> IntStream.range(0, row.numCells()).mapToObj(row::getCell).toList())
                .toList(),
            lines);
        at += table.numParagraphs() - 1;
      } else {
        var runs = new Runs();
        for (int i = 0; i < paragraph.numCharacterRuns(); i++) {
          add(paragraph.getCharacterRun(i), runs, lines);
        }
        lines.paragraph(
            paragraph.getStyleIndex() <= 9 ? paragraph.getStyleIndex() : 0,
            number(paragraph),
            runs.take());
      }
    }
  }

  private void rows(List<List<TableCell>> rows, Lines lines) {
    var table = new EdgedRows();
    rows.forEach(
        row ->
            table.add(
                row.stream()
                    .map(
                        cell ->
                            new EdgedRows.Cell(
                                cell.isVerticallyMerged() && !cell.isFirstVerticallyMerged()
                                    ? Lines.MERGED_UP
                                    : cell.isMerged() && !cell.isFirstMerged()
                                        ? Lines.MERGED_LEFT
                                        : inner(cell, lines),
                                cell.getLeftEdge() + cell.getWidth()))
                    .toList()));
    table.endIn(lines);
  }

  private String number(Paragraph paragraph) {
    if (!paragraph.isInList()
        || paragraph.getCharacterRun(paragraph.numCharacterRuns() - 1).isMarkedDeleted()) {
      return "";
    }
    HWPFList list = paragraph.getList();
    char depth = (char) paragraph.getIlvl();
    Numbering counter = counters.computeIfAbsent(list.getLsid(), unused -> new Numbering());
    if (list.isStartAtOverriden(depth)
        && restarted.add(paragraph.getIlfo() + "/" + paragraph.getIlvl())) {
      counter.restart(depth, list.getStartAt(depth));
    }
    return counter.next(
        depth,
        at -> {
          char level = (char) Math.min(at, list.getListData().numLevels() - 1);
          return new Numbering.Level(
              NUMBER_FORMATS.getOrDefault(list.getNumberFormat(level), "decimal"),
              list.getNumberText(level)
                  .chars()
                  .mapToObj(c -> c < 9 ? "%" + (c + 1) : Character.toString(c))
                  .collect(joining()),
              list.getStartAt(level));
        });
  }

  private void add(CharacterRun run, Runs runs, Lines lines) {
    Set<Look> looks = new HashSet<>();
    Map.of(
            Look.HIDDEN,
            run.isVanished(),
            Look.STRUCK,
            run.isStrikeThrough() || run.isDoubleStrikeThrough(),
            Look.RAISED,
            run.getSubSuperScriptIndex() == 1 || (short) run.getVerticalOffset() >= Runs.RAISED_BY,
            Look.LOWERED,
            run.getSubSuperScriptIndex() == 2 || (short) run.getVerticalOffset() <= -Runs.RAISED_BY,
            Look.INSERTED,
            run.isMarkedInserted(),
            Look.DELETED,
            run.isMarkedDeleted())
        .forEach(
            (look, has) -> {
              if (has) {
                looks.add(look);
              }
            });
    if (run.isSymbol()) {
      runs.add(
          Runs.inFont(
              Character.toString(run.getSymbolCharacter()),
              run.getSymbolFont() == null ? "" : run.getSymbolFont().getMainFontName()),
          looks);
      return;
    }
    String text = run.text();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case 0x13 -> fields.push(true);
        case 0x14 -> {
          fields.poll();
          fields.push(false);
        }
        case 0x15 -> fields.poll();
        case 1 ->
            runs.add(
                fields.contains(true)
                    ? formField(run)
                    : "[a picture or an embedded file, not read]",
                Set.of());
        case 2 -> runs.add(note(run.getStartOffset() + i, lines), Set.of());
        case 0x1E -> runs.add("-", looks);
        case 0x0B, 0x0C -> runs.add("\n", looks);
        default ->
            runs.add(
                fields.contains(true) || (c < ' ' && c != '\t')
                    ? ""
                    : c >= 0xF000 && c <= 0xF0FF
                        ? Runs.inFont(
                            Character.toString(c), requireNonNullElse(run.getFontName(), ""))
                        : Character.toString(c),
                looks);
      }
    }
  }

  /** POI does not give a tick box's state, so it is read from the field's data: MS-DOC, 2.9.78. */
  private String formField(CharacterRun run) {
    byte[] data =
        run.isData()
            ? new NilPICFAndBinData(document.getDataStream(), run.getPicOffset()).getBinData()
            : null;
    if (data == null || data.length < 16 || data[0] != -1 || (data[4] & 3) != TICK_BOX) {
      return "";
    }
    int state = (data[4] >> 2) & 31;
    return Runs.tickBox((state == UNSET ? data[14 + 2 * data[10]] : state) == 1);
  }

  private String note(int position, Lines lines) {
    for (boolean foot : List.of(true, false)) {
      var notes = foot ? document.getFootnotes() : document.getEndnotes();
      int index = notes.getNoteIndexByAnchorPosition(position);
      if (index >= 0) {
        int start =
            (foot ? document.getFootnoteRange() : document.getEndnoteRange()).getStartOffset();
        return lines.note(
            inner(
                new Range(
                    start + notes.getNoteTextStartOffset(index),
                    start + notes.getNoteTextEndOffset(index),
                    document),
                lines));
      }
    }
    return "";
  }
}
