package dev.deputy.documents;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Markup;
import dev.deputy.base.Text;
import java.io.IOException;
import java.nio.CharBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import org.apache.tika.exception.EncryptedDocumentException;
import org.apache.tika.exception.TikaException;
import org.apache.tika.io.TikaInputStream;
import org.apache.tika.metadata.Metadata;
import org.apache.tika.metadata.TikaCoreProperties;
import org.apache.tika.parser.AutoDetectParser;
import org.apache.tika.parser.ParseContext;
import org.apache.tika.parser.microsoft.OfficeParser;
import org.apache.tika.parser.microsoft.OfficeParserConfig;
import org.apache.tika.parser.microsoft.ooxml.OOXMLParser;
import org.apache.tika.parser.microsoft.rtf.RTFParser;
import org.xml.sax.Attributes;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** Word, Excel and PowerPoint files as Markdown, through Tika. */
final class OfficeFiles extends DefaultHandler {
  private static final int MAX_CHARS = 50_000_000;

  private final Markup markup = new Markup();
  private final Deque<Boolean> comments = new ArrayDeque<>();
  private int cellsInRow;
  private int widestRow;
  private boolean inBody;

  private OfficeFiles() {}

  static String read(Path file) throws IOException {
    var config = new OfficeParserConfig();
    // A cell's own format may be 10/2/26, which means another day in Warsaw than in New York.
    config.setDateOverrideFormat("yyyy-mm-dd hh:mm:ss");
    config.setIncludeMissingRows(false);
    var context = new ParseContext();
    context.set(OfficeParserConfig.class, config);
    context.set(Locale.class, Locale.ROOT);
    context.set(org.apache.tika.parser.Parser.class, org.apache.tika.parser.EmptyParser.INSTANCE);
    var metadata = new Metadata();
    var handler = new OfficeFiles();
    try (TikaInputStream in = TikaInputStream.get(file, metadata)) {
      var parser = new AutoDetectParser(new OOXMLParser(), new OfficeParser(), new RTFParser());
      if (parser
          .getDetector()
          .detect(in, metadata, context)
          .getSubtype()
          .matches(".*spreadsheetml.*|vnd.ms-excel.sheet.macroenabled.12")) {
        Sheet.readAll(file, handler.markup);
      } else {
        parser.parse(in, handler, metadata, context);
      }
    } catch (EncryptedDocumentException e) {
      throw new IOException(file + " is encrypted. Save a copy without the password.", e);
    } catch (IOException | TikaException | SAXException | RuntimeException e) {
      throw new IOException(
          file
              + (handler.markup.length() > MAX_CHARS
                  ? " holds over 50 million characters. Split it."
                  : " is damaged ("
                      + DeputyException.describe(e)
                      + "). Save or download it again."),
          e);
    }
    String text = handler.markup.toString().replace(" 00:00:00|", "|").replace("|1899-12-31 ", "|");
    if (text.isBlank()) {
      throw new IOException(
          file
              + " has no text that can be read. It is empty, damaged, a scan, or not a Word, Excel or PowerPoint file.");
    }
    // Tika goes on past a damaged part, and only notes it.
    String warning = metadata.get(TikaCoreProperties.TIKA_META_EXCEPTION_WARNING);
    return warning == null
        ? text
        : "[Part of this file is damaged, so text may be missing: "
            + Text.line(warning, 160)
            + "]\n"
            + text;
  }

  @Override
  public void startElement(String namespace, String tag, String qualified, Attributes attributes) {
    inBody |= tag.equals("body");
    widestRow = tag.equals("table") ? 0 : widestRow;
    cellsInRow = tag.equals("tr") ? 0 : cellsInRow + (tag.equals("td") ? 1 : 0);
    if (tag.equals("div")) {
      comments.push("comment".equals(attributes.getValue("class")));
      markup.text(comments.element() ? "[A reviewer's comment, not part of the text:" : "");
    }
    markup.open(
        tag,
        tag.equals("img")
            ? "not read"
            : requireNonNullElse(attributes.getValue("href"), "").replaceFirst("^#.*", ""));
  }

  @Override
  public void endElement(String namespace, String tag, String qualified) {
    if (tag.equals("div") && comments.pop()) {
      markup.text("]");
    }
    if (tag.equals("tr")) {
      // Tika does not say which cells are merged.
      markup.text(cellsInRow < widestRow ? "(fewer cells than above: some may be merged)" : "");
      widestRow = Math.max(widestRow, cellsInRow);
    }
    markup.close(tag);
  }

  static void checkRoom(Markup markup) throws SAXException {
    if (markup.length() > MAX_CHARS || Thread.currentThread().isInterrupted()) {
      throw new SAXException("stopped");
    }
  }

  @Override
  public void characters(char[] text, int start, int length) throws SAXException {
    checkRoom(markup);
    if (inBody) {
      markup.text(CharBuffer.wrap(text, start, length));
    }
  }

  @Override
  public void ignorableWhitespace(char[] text, int start, int length) throws SAXException {
    characters(text, start, length);
  }
}
