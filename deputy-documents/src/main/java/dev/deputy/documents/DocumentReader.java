package dev.deputy.documents;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.model.Block;
import dev.deputy.spi.Documents;
import dev.deputy.spi.Sheets;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.stream.XMLStreamException;
import org.apache.poi.extractor.ExtractorFactory;
import org.apache.poi.extractor.POITextExtractor;
import org.apache.poi.openxml4j.exceptions.InvalidFormatException;

/** Each format has a class of its own, so that only its library loads. */
public final class DocumentReader implements Documents {
  private interface Reading<T> {
    T get() throws IOException, XMLStreamException, InvalidFormatException;
  }

  @Override
  public Pages pdf(Path file, int first, int last, int maxTokens) throws IOException {
    return Pdfs.read(file, first, last, maxTokens);
  }

  @Override
  public Block.Image pdfPicture(Path file, int page, int pixels) throws IOException {
    return Pdfs.picture(file, page, pixels);
  }

  @Override
  public boolean workbook(Path file, Sheets sheets) throws IOException {
    return explained(
        file,
        () -> {
          switch (Format.of(file)) {
            case XLSX -> XlsxSheets.read(file, sheets);
            case XLS -> XlsSheets.read(file, sheets);
            case ODS -> OdsSheets.read(file, sheets);
            case MARKUP -> MarkupSheets.read(file, sheets);
            default -> {
              return false;
            }
          }
          return true;
        });
  }

  @Override
  public Content content(Path file) throws IOException {
    return explained(
        file,
        () ->
            switch (Format.of(file)) {
              case DOCX -> DocxText.read(file);
              case DOC -> new Content(DocText.read(file), List.of());
              case ODT -> new Content(OdtText.read(file), List.of());
              case RTF -> new Content(RtfText.read(Files.readAllBytes(file)), List.of());
              case EML -> InternetMail.read(file);
              case MSG -> OutlookMail.read(file);
              case ENCRYPTED ->
                  throw new DeputyException(
                      file + " is encrypted. Save a copy without the password.");
              case ARCHIVE ->
                  throw new DeputyException(file + " is an archive, not a document. Unpack it.");
              default -> plain(file);
            });
  }

  /** Presentations, and formats as old as Word 95. */
  private static Content plain(Path file) throws IOException {
    try (POITextExtractor extractor = ExtractorFactory.createExtractor(file.toFile())) {
      if (extractor instanceof org.apache.poi.sl.extractor.SlideShowExtractor<?, ?> slides) {
        slides.setNotesByDefault(true);
        slides.setCommentsByDefault(true);
      }
      return new Content(
          "[Plain text only: struck, hidden and raised text is not marked in this format.]\n"
              + extractor.getText().strip(),
          List.of());
    }
  }

  private static <T> T explained(Path file, Reading<T> reading) throws IOException {
    try {
      return reading.get();
    } catch (DeputyException | InterruptedIOException e) {
      throw e;
    } catch (IOException
        | XMLStreamException
        | InvalidFormatException
        | RuntimeException
        | StackOverflowError e) {
      throw new IOException(
          file
              + (e.getClass().getSimpleName().contains("Encrypted")
                  ? " is encrypted. Save a copy without the password."
                  : " is damaged ("
                      + Text.line(DeputyException.describe(e), 200)
                      + "). Save or download it again."),
          e);
    }
  }

  @Override
  public List<Block> image(Path file) throws IOException {
    return Pictures.read(file);
  }

  @Override
  public List<Charset> encodings(Path file) throws IOException {
    return Encodings.of(file);
  }

  @Override
  public void writeWord(String markdown, OutputStream out) throws IOException {
    DocxWriter.write(markdown, out);
  }

  @Override
  public void writeWorkbook(Sheets.Source source, OutputStream out) throws IOException {
    XlsxWriter.write(source, out);
  }
}
