package dev.deputy.documents;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.model.Block;
import dev.deputy.spi.Documents;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.pdfbox.Loader;
import org.apache.pdfbox.cos.COSDictionary;
import org.apache.pdfbox.cos.COSName;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;
import org.apache.pdfbox.pdmodel.encryption.InvalidPasswordException;
import org.apache.pdfbox.pdmodel.interactive.annotation.PDAnnotation;
import org.apache.pdfbox.pdmodel.interactive.annotation.PDAnnotationMarkup;
import org.apache.pdfbox.rendering.PDFRenderer;

/** A PDF's pages, as text or as pictures. */
final class Pdfs {
  static {
    OneFont.useIfPrivate();
  }

  private interface Reading<T> {
    T from(PDDocument document) throws IOException;
  }

  private Pdfs() {}

  static Documents.Pages read(Path file, int first, int last, int maxTokens) throws IOException {
    return open(
        file,
        document -> {
          List<Documents.PdfPage> pages = new ArrayList<>();
          long tokens = 0;
          for (int number = first;
              number <= Math.min(last, document.getNumberOfPages());
              number++) {
            if (Thread.currentThread().isInterrupted()) {
              throw new InterruptedIOException("interrupted");
            }
            Documents.PdfPage page = page(document, number);
            tokens += Text.tokens(page.text());
            if (tokens > maxTokens && !pages.isEmpty()) {
              break;
            }
            pages.add(page);
          }
          return new Documents.Pages(pages, document.getNumberOfPages());
        });
  }

  private static Documents.PdfPage page(PDDocument document, int number) throws IOException {
    var layout = new PageLayout();
    layout.setStartPage(number);
    layout.setEndPage(number);
    PDPage page = document.getPage(number - 1);
    String text = layout.getText(document).stripTrailing().stripIndent() + annotations(page);
    double area = Math.max(1, page.getCropBox().getWidth() * page.getCropBox().getHeight());
    // Without a map to Unicode, a font's letters come out as control codes.
    boolean scanned =
        layout.isScanned(area)
            || text.chars().filter(c -> (c < ' ' && c != '\n') || c == '\uFFFD').count() * 10
                > text.length();
    return new Documents.PdfPage(
        text
            + (layout.hasUndecodablePicture()
                ? "\n[A picture here is in JPEG 2000, which cannot be shown. Print the file to a new PDF.]"
                : !scanned && layout.pictureShare(area) > 0.08
                    ? "\n[A picture is not read. To see this page, pass picture.]"
                    : ""),
        scanned);
  }

  static Block.Image picture(Path file, int number, int pixels) throws IOException {
    return open(
        file,
        document -> {
          var box = document.getPage(number - 1).getCropBox();
          var renderer = new PDFRenderer(document);
          renderer.setSubsamplingAllowed(true);
          Pictures.findPlugins();
          return Pictures.jpeg(
              renderer.renderImage(
                  number - 1, pixels / Math.max(1, Math.max(box.getWidth(), box.getHeight()))));
        });
  }

  private static <T> T open(Path file, Reading<T> reading) throws IOException {
    try (PDDocument document = Loader.loadPDF(file.toFile())) {
      return reading.from(document);
    } catch (InterruptedIOException e) {
      throw e;
    } catch (InvalidPasswordException | NoClassDefFoundError needsCertificate) {
      throw new IOException(
          file + " is encrypted. Save a copy without the password.", needsCertificate);
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw new IOException(
          file
              + " is damaged or not a PDF ("
              + DeputyException.describe(e)
              + "). Save or download it again.",
          e);
    }
  }

  /**
   * What a page holds outside its text: filled-in fields, comments, and lines struck by a reviewer.
   */
  private static String annotations(PDPage page) throws IOException {
    var notes = new StringBuilder();
    for (PDAnnotation annotation : page.getAnnotations()) {
      COSDictionary own = annotation.getCOSObject();
      COSDictionary field =
          own.containsKey(COSName.V)
              ? own
              : requireNonNullElse(own.getCOSDictionary(COSName.PARENT), own);
      String value = requireNonNullElse(field.getNameAsString(COSName.V), "");
      if (!value.isBlank()) {
        notes
            .append("\n[Form field ")
            .append(
                requireNonNullElse(
                    field.getString(COSName.TU),
                    requireNonNullElse(field.getString(COSName.T), "")))
            .append(": ")
            .append(value)
            .append(']');
      } else if (annotation instanceof PDAnnotationMarkup && annotation.getContents() != null) {
        notes.append("\n[Comment: ").append(annotation.getContents()).append(']');
      }
      if (Set.of("StrikeOut", "Ink", "Stamp").contains(String.valueOf(annotation.getSubtype()))
          && notes.indexOf("[Somebody") < 0) {
        notes.append(
            "\n[Somebody has struck, drawn or stamped on this page. To see it, pass picture.]");
      }
    }
    return notes.toString();
  }
}
