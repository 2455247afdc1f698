package dev.deputy.documents;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.deputy.base.Text;
import dev.deputy.spi.Sheets;
import dev.deputy.spi.Sheets.Cell;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.poi.hssf.record.BOFRecord;
import org.apache.poi.hssf.record.BoolErrRecord;
import org.apache.poi.hssf.record.BoundSheetRecord;
import org.apache.poi.hssf.record.CellValueRecordInterface;
import org.apache.poi.hssf.record.ColumnInfoRecord;
import org.apache.poi.hssf.record.CommonObjectDataSubRecord;
import org.apache.poi.hssf.record.DateWindow1904Record;
import org.apache.poi.hssf.record.EOFRecord;
import org.apache.poi.hssf.record.ExtendedFormatRecord;
import org.apache.poi.hssf.record.FontRecord;
import org.apache.poi.hssf.record.FormatRecord;
import org.apache.poi.hssf.record.FormulaRecord;
import org.apache.poi.hssf.record.LabelRecord;
import org.apache.poi.hssf.record.LabelSSTRecord;
import org.apache.poi.hssf.record.MergeCellsRecord;
import org.apache.poi.hssf.record.NoteRecord;
import org.apache.poi.hssf.record.NumberRecord;
import org.apache.poi.hssf.record.ObjRecord;
import org.apache.poi.hssf.record.Record;
import org.apache.poi.hssf.record.RecordFactory;
import org.apache.poi.hssf.record.RowRecord;
import org.apache.poi.hssf.record.SSTRecord;
import org.apache.poi.hssf.record.StringRecord;
import org.apache.poi.hssf.record.TextObjectRecord;
import org.apache.poi.hssf.record.common.FormatRun;
import org.apache.poi.hssf.record.common.UnicodeString;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;
import org.apache.poi.ss.formula.ptg.AbstractFunctionPtg;
import org.apache.poi.ss.formula.ptg.AreaPtg;
import org.apache.poi.ss.formula.ptg.AttrPtg;
import org.apache.poi.ss.formula.ptg.Ptg;
import org.apache.poi.ss.usermodel.FormulaError;
import org.apache.poi.ss.util.CellReference;

/**
 * An .xls of Excel 97 to 2003, from POI's records. Its object model refuses files that LibreOffice
 * and report writers make.
 */
final class XlsSheets {

  private static final int LIST_BOX = 20;

  private final List<BoundSheetRecord> names = new ArrayList<>();
  private final List<FontRecord> fonts = new ArrayList<>();
  private final List<ExtendedFormatRecord> styles = new ArrayList<>();
  private final Map<Integer, String> patterns = new HashMap<>();
  private final Map<Integer, CellFormat> formats = new HashMap<>();
  private SSTRecord strings = new SSTRecord();
  private boolean from1904;

  private XlsSheets(List<Record> globals) {
    for (Record record : globals) {
      switch (record) {
        case BoundSheetRecord sheet -> names.add(sheet);
        case FontRecord font -> fonts.add(font);
        case ExtendedFormatRecord style -> styles.add(style);
        case FormatRecord format -> patterns.put(format.getIndexCode(), format.getFormatString());
        case SSTRecord table -> strings = table;
        case DateWindow1904Record window -> from1904 = window.getWindowing() == 1;
        default -> {}
      }
    }
  }

  static void read(Path file, Sheets sheets) throws IOException {
    List<List<Record>> parts = new ArrayList<>();
    try (var container = new POIFSFileSystem(file.toFile(), true);
        InputStream in =
            container
                .getRoot()
                .createDocumentInputStream(
                    container.getRoot().getEntryCaseInsensitive("Workbook"))) {
      // A chart inside a sheet is a part within its part.
      int depth = 0;
      for (Record record : RecordFactory.createRecords(in)) {
        if (record instanceof BOFRecord && depth++ == 0) {
          parts.add(new ArrayList<>());
        }
        if (depth == 1) {
          parts.getLast().add(record);
        }
        depth -= record instanceof EOFRecord ? 1 : 0;
      }
    }
    var reader = new XlsSheets(parts.getFirst());
    BoundSheetRecord[] inOrder = BoundSheetRecord.orderByBofPosition(reader.names);
    for (int i = 0; i < inOrder.length; i++) {
      if (sheets.sheet(
          inOrder[i].getSheetname(), inOrder[i].isHidden() || inOrder[i].isVeryHidden())) {
        reader.sheet(parts.get(i + 1), sheets);
      }
    }
  }

  private static <T> Stream<T> all(List<Record> records, Class<T> type) {
    return records.stream().filter(type::isInstance).map(type::cast);
  }

  private void sheet(List<Record> records, Sheets sheets) throws IOException {
    var grid =
        new Grid(
            sheets,
            all(records, MergeCellsRecord.class)
                .flatMap(
                    merges -> IntStream.range(0, merges.getNumAreas()).mapToObj(merges::getAreaAt))
                .toList());
    all(records, ColumnInfoRecord.class)
        .filter(ColumnInfoRecord::getHidden)
        .forEach(
            columns -> grid.hideColumns(columns.getFirstColumn(), columns.getLastColumn() + 1));
    Set<Integer> hiddenRows =
        all(records, RowRecord.class)
            .filter(RowRecord::getZeroHeight)
            .map(RowRecord::getRowNumber)
            .collect(toSet());
    Map<Integer, String> shapes = shapes(records);
    Map<String, String> comments = new TreeMap<>();
    all(records, NoteRecord.class)
        .forEach(
            note ->
                comments.put(
                    new CellReference(note.getRow(), note.getColumn()).formatAsString(),
                    requireNonNullElse(shapes.remove(note.getShapeId()), "")));
    SortedMap<Integer, List<Integer>> placesByRow =
        IntStream.range(0, records.size())
            .filter(at -> records.get(at) instanceof CellValueRecordInterface)
            .boxed()
            .collect(
                Collectors.groupingBy(
                    at -> ((CellValueRecordInterface) records.get(at)).getRow(),
                    TreeMap::new,
                    Collectors.toList()));
    for (var row : placesByRow.entrySet()) {
      for (int at : row.getValue()) {
        var cell = (CellValueRecordInterface) records.get(at);
        ExtendedFormatRecord style =
            cell.getXFIndex() < styles.size()
                ? styles.get(cell.getXFIndex())
                : new ExtendedFormatRecord();
        grid.put(
            cell.getColumn(),
            cell(cell, style, records.subList(at, Math.min(records.size(), at + 3))),
            font(style.getFontIndex()).isStruckout(),
            comments.isEmpty()
                ? ""
                : requireNonNullElse(
                    comments.remove(
                        new CellReference(row.getKey(), cell.getColumn()).formatAsString()),
                    ""));
      }
      if (!grid.endRow(row.getKey(), hiddenRows.contains(row.getKey()))) {
        return;
      }
    }
    grid.endSheet();
    comments.forEach((place, text) -> sheets.remark("Comment at " + place + ": " + text));
    shapes.values().stream()
        .distinct()
        .forEach(
            text ->
                sheets.remark(
                    text.isBlank() ? "A picture or chart, not read" : "Text box: " + text));
  }

  /** Each shape's text, by its id. A filter's arrows are shapes too, and are left out. */
  private static Map<Integer, String> shapes(List<Record> records) {
    SequencedMap<Integer, String> shapes = new LinkedHashMap<>();
    for (Record record : records) {
      if (record instanceof ObjRecord object
          && object.getSubRecords().getFirst() instanceof CommonObjectDataSubRecord shape
          && shape.getObjectType() != LIST_BOX) {
        shapes.put(shape.getObjectId(), "");
      } else if (record instanceof TextObjectRecord text && !shapes.isEmpty()) {
        shapes.put(shapes.lastEntry().getKey(), text.getStr().getString());
      }
    }
    return shapes;
  }

  /** The format has no font 4. */
  private FontRecord font(int index) {
    int place = index > 4 ? index - 1 : index;
    return place >= 0 && place < fonts.size() ? fonts.get(place) : new FontRecord();
  }

  /** A formula's text result is in one of the records that follow it. */
  private Cell cell(
      CellValueRecordInterface cell, ExtendedFormatRecord style, List<Record> following) {
    CellFormat format =
        formats.computeIfAbsent(
            (int) style.getFormatIndex(), id -> new CellFormat(id, patterns.get(id), from1904));
    return switch (cell) {
      case NumberRecord number -> format.cell(number.getValue());
      case LabelSSTRecord label -> text(strings.getString(label.getSSTIndex()));
      case LabelRecord label -> Cell.of(label.getValue());
      case BoolErrRecord value ->
          Cell.of(
              value.isBoolean()
                  ? (value.getBooleanValue() ? "TRUE" : "FALSE")
                  : FormulaError.forInt(value.getErrorValue()).getString());
      case FormulaRecord formula ->
          switch (formula.getCachedResultTypeEnum()) {
            case NUMERIC ->
                CellFormat.withFormula(
                    format.cell(formula.getValue()),
                    sumIn(formula.getParsedExpression()),
                    cell.getColumn());
            case BOOLEAN -> Cell.of(formula.getCachedBooleanValue() ? "TRUE" : "FALSE");
            case ERROR -> Cell.of(FormulaError.forInt(formula.getCachedErrorValue()).getString());
            default ->
                Cell.of(
                    formula.hasCachedResultString()
                        ? all(following, StringRecord.class)
                            .findFirst()
                            .map(StringRecord::getString)
                            .orElse("")
                        : "");
          };
      default -> Cell.EMPTY;
    };
  }

  /** The formula as text, if it is a sum of one area. */
  private static String sumIn(Ptg[] tokens) {
    return tokens.length > 1
            && tokens.length < 4
            && tokens[tokens.length - 2] instanceof AreaPtg area
            && ((tokens[tokens.length - 1] instanceof AttrPtg last && last.isSum())
                || (tokens[tokens.length - 1] instanceof AbstractFunctionPtg function
                    && function.getName().matches("SUM|SUBTOTAL")))
        ? "SUM(" + area.toFormulaString() + ")"
        : "";
  }

  private Cell text(UnicodeString string) {
    String whole = string.getString();
    if (string.getFormatRunCount() == 0) {
      return Cell.of(whole);
    }
    var runs = new Runs();
    runs.add(Text.first(whole, string.getFormatRun(0).getCharacterPos()), Set.of());
    for (int i = 0; i < string.getFormatRunCount(); i++) {
      FormatRun run = string.getFormatRun(i);
      FontRecord font = font(run.getFontIndex());
      Set<Runs.Look> looks =
          font.getSuperSubScript() == FontRecord.SS_SUPER
              ? Set.of(Runs.Look.RAISED)
              : font.getSuperSubScript() == FontRecord.SS_SUB
                  ? Set.of(Runs.Look.LOWERED)
                  : Set.of();
      String upToEnd =
          i + 1 < string.getFormatRunCount()
              ? Text.first(whole, string.getFormatRun(i + 1).getCharacterPos())
              : whole;
      runs.add(
          upToEnd.substring(Math.min(upToEnd.length(), run.getCharacterPos())),
          font.isStruckout() ? Runs.Look.STRUCK.onTopOf(looks) : looks);
    }
    return Cell.of(runs.take());
  }
}
