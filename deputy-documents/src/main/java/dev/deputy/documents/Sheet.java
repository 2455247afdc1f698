package dev.deputy.documents;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Markup;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Locale;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.poi.openxml4j.exceptions.OpenXML4JException;
import org.apache.poi.openxml4j.opc.OPCPackage;
import org.apache.poi.openxml4j.opc.PackageAccess;
import org.apache.poi.ss.usermodel.DataFormatter;
import org.apache.poi.ss.usermodel.DateUtil;
import org.apache.poi.ss.util.CellReference;
import org.apache.poi.ss.util.NumberToTextConverter;
import org.apache.poi.util.XMLHelper;
import org.apache.poi.xssf.eventusermodel.ReadOnlySharedStringsTable;
import org.apache.poi.xssf.eventusermodel.XSSFReader;
import org.apache.poi.xssf.eventusermodel.XSSFSheetXMLHandler;
import org.apache.poi.xssf.usermodel.XSSFComment;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.XMLReader;
import org.xml.sax.helpers.XMLFilterImpl;

/**
 * An .xlsx sheet as a table of its stored values. Tika gives them as displayed, so 7.5% would come
 * as 8%.
 */
final class Sheet extends XMLFilterImpl implements XSSFSheetXMLHandler.SheetContentsHandler {
  private final Markup markup;
  private final StringBuilder formula = new StringBuilder();
  private boolean inFormula;
  private boolean hasFormula;
  private boolean hiddenRow;
  private @Nullable String reference;
  private int columns;

  private Sheet(XMLReader parser, Markup markup) {
    super(parser);
    this.markup = markup;
  }

  static void readAll(Path file, Markup markup) throws IOException, SAXException {
    try {
      OPCPackage zip = OPCPackage.open(file.toFile(), PackageAccess.READ);
      try {
        readAll(zip, markup);
      } finally {
        zip.revert();
      }
    } catch (OpenXML4JException | ParserConfigurationException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static void readAll(OPCPackage zip, Markup markup)
      throws IOException, SAXException, OpenXML4JException, ParserConfigurationException {
    var workbook = new XSSFReader(zip);
    Element layout =
        Jsoup.parse(workbook.getWorkbookData(), null, "", org.jsoup.parser.Parser.xmlParser());
    List<String> hidden = layout.select("*|sheet[state~=(?i)hidden]").eachAttr("name");
    var values = new Values(layout.select("*|workbookPr").attr("date1904").matches("1|true"));
    var strings = new ReadOnlySharedStringsTable(zip, false);
    var styles = workbook.getStylesTable();
    for (XSSFReader.SheetIterator sheets = workbook.getSheetIterator(); sheets.hasNext(); ) {
      try (InputStream in = sheets.next()) {
        markup.open("h1", "");
        markup.text(
            sheets.getSheetName()
                + (hidden.contains(sheets.getSheetName()) ? " (a hidden sheet)" : ""));
        markup.close("h1");
        var sheet = new Sheet(XMLHelper.newXMLReader(), markup);
        sheet.setContentHandler(
            new XSSFSheetXMLHandler(
                styles, sheets.getSheetComments(), strings, sheet, values, false));
        sheet.parse(new InputSource(in));
      }
    }
  }

  @Override
  public void startElement(String namespace, String tag, String qualified, Attributes attributes)
      throws SAXException {
    if (tag.equals("row")) {
      OfficeFiles.checkRoom(markup);
      hiddenRow = String.valueOf(attributes.getValue("hidden")).matches("1|true");
    } else if (tag.equals("c")) {
      reference = attributes.getValue("r");
      formula.setLength(0);
    }
    inFormula = tag.equals("f");
    hasFormula |= inFormula;
    super.startElement(namespace, tag, qualified, attributes);
  }

  @Override
  public void characters(char[] text, int start, int length) throws SAXException {
    if (inFormula) {
      formula.append(text, start, length);
    }
    super.characters(text, start, length);
  }

  @Override
  public void endElement(String namespace, String tag, String qualified) throws SAXException {
    inFormula = false;
    super.endElement(namespace, tag, qualified);
    if (tag.equals("c") && hasFormula) {
      cell(reference, "", null);
    }
  }

  @Override
  public void startRow(int row) {
    columns = 0;
  }

  @Override
  public void cell(@Nullable String at, @Nullable String value, @Nullable XSSFComment comment) {
    String text =
        (value == null || value.isEmpty()) && hasFormula
            ? "(no saved value for =" + formula + ")"
            : requireNonNullElse(value, "");
    text +=
        comment == null || comment.getString() == null
            ? ""
            : " [comment: " + comment.getString().getString() + "]";
    hasFormula = false;
    if (text.isEmpty()) {
      return;
    }
    if (columns == 0) {
      markup.open("tr", "");
    }
    for (int column = at == null ? columns : new CellReference(at).getCol();
        columns <= column;
        columns++) {
      markup.open("td", "");
      markup.text(columns == column ? text : "");
      markup.close("td");
    }
  }

  @Override
  public void endRow(int row) {
    markup.text(hiddenRow && columns > 0 ? "(a hidden row)" : "");
    markup.close("tr");
  }

  /** Numbers in full, and dates in one spelling. A format only says which of the two a value is. */
  private static final class Values extends DataFormatter {
    private final boolean from1904;

    Values(boolean from1904) {
      super(Locale.ROOT);
      this.from1904 = from1904;
    }

    @Override
    public String formatRawCellContents(double value, int index, String format) {
      if (format.matches("(?i)\\[[hms]+].*")) {
        long seconds = Math.round(Math.abs(value) * 86_400);
        return "%s%d:%02d:%02d"
            .formatted(value < 0 ? "-" : "", seconds / 3600, seconds / 60 % 60, seconds % 60);
      }
      boolean eastAsianDate = (index >= 27 && index <= 36) || (index >= 50 && index <= 58);
      if (value >= 0 && (eastAsianDate || DateUtil.isADateFormat(index, format))) {
        LocalDateTime moment = DateUtil.getLocalDateTime(value, from1904, true);
        return value < 1
            ? moment.toLocalTime().toString()
            : moment.toString().replaceFirst("T00:00$", "").replace('T', ' ');
      }
      String number = new BigDecimal(NumberToTextConverter.toText(value)).toPlainString();
      // Leading zeros belong to a code, such as a postcode.
      return format.matches("0[0 \\\\-]+") && value == Math.rint(value)
          ? super.formatRawCellContents(value, index, format)
          : format.endsWith("%")
              ? new BigDecimal(number).movePointRight(2).toPlainString() + "%"
              : number;
    }
  }
}
