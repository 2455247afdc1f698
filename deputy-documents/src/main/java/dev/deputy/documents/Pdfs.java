package dev.deputy.documents;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.spi.Documents;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.pdfbox.Loader;
import org.apache.pdfbox.cos.COSDictionary;
import org.apache.pdfbox.cos.COSName;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.encryption.InvalidPasswordException;
import org.apache.pdfbox.pdmodel.interactive.annotation.PDAnnotation;
import org.apache.pdfbox.pdmodel.interactive.annotation.PDAnnotationMarkup;

/** PDF text, from the library under Tika's parser: Tika itself cannot start at a given page. */
final class Pdfs {
  static {
    OneFont.useIfPrivate();
  }

  private Pdfs() {}

  static Documents.Pages read(Path file, int first, int last, int maxTokens) throws IOException {
    try (PDDocument document = Loader.loadPDF(file.toFile())) {

      List<String> texts = new ArrayList<>();
      long tokens = 0;
      for (int page = first;
          page <= Math.min(last, document.getNumberOfPages())
              && !Thread.currentThread().isInterrupted();
          page++) {
        var stripper = new PageLayout();
        stripper.setStartPage(page);
        stripper.setEndPage(page);
        String text = stripper.getText(document).stripTrailing().stripIndent();
        text += besides(document.getPage(page - 1), text);
        tokens += Text.tokens(text);
        if (tokens > maxTokens && !texts.isEmpty()) {
          break;
        }
        texts.add(text);
      }
      return new Documents.Pages(texts, document.getNumberOfPages());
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
   * What a page holds outside its text: filled-in fields, comments, and a picture that may be the
   * real page.
   */
  private static String besides(org.apache.pdfbox.pdmodel.PDPage page, String text)
      throws IOException {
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
    }
    int letters = text.replaceAll("\\s", "").length();
    for (COSName name :
        letters > 0 && letters < 200 && page.getResources() != null
            ? page.getResources().getXObjectNames()
            : List.<COSName>of()) {
      if (page.getResources().isImageXObject(name)
          && page.getResources().getXObject(name).getCOSObject().getInt(COSName.HEIGHT) > 500) {
        return notes + "\n[This page is mostly a picture, perhaps a scan, which was not read.]";
      }
    }
    return notes.toString();
  }
}
