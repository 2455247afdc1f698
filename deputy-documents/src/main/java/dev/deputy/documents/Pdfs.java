package dev.deputy.documents;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.files.Documents;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.pdfbox.Loader;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.encryption.InvalidPasswordException;
import org.apache.pdfbox.text.PDFTextStripper;

/** PDF text, from the library under Tika's parser: Tika itself cannot start at a given page. */
final class Pdfs {
  private Pdfs() {}

  static Documents.Pages read(Path file, int first, int last, int maxTokens) throws IOException {
    try (PDDocument document = Loader.loadPDF(file.toFile())) {
      var stripper = new PDFTextStripper();
      // Statements draw their tables column by column; position keeps each amount in its row.
      stripper.setSortByPosition(true);
      List<String> texts = new ArrayList<>();
      long tokens = 0;
      for (int page = first;
          page <= Math.min(last, document.getNumberOfPages())
              && !Thread.currentThread().isInterrupted();
          page++) {
        stripper.setStartPage(page);
        stripper.setEndPage(page);
        String text = stripper.getText(document);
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
}
