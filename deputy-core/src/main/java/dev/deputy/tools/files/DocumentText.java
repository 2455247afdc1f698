package dev.deputy.tools.files;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.base.TextFile;
import dev.deputy.spi.Documents;
import dev.deputy.tables.SheetText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A document other than a PDF as text, with that of its attachments.
 *
 * @param sheets null unless it is a workbook
 */
public record DocumentText(String text, @Nullable SheetText sheets) {
  static final long MAX_BYTES = 200L << 20;
  private static final int MAX_NESTING = 3;
  private static final int ATTACHMENT_TOKENS = 20_000;

  /**
   * @param folder where attachments are saved
   * @param kept whether they stay there, so that the text can point to them
   */
  static DocumentText of(Path file, Path folder, boolean kept) throws IOException {
    return of(file, folder, kept, 0);
  }

  private static DocumentText of(Path file, Path folder, boolean kept, int depth)
      throws IOException {
    var sheets = SheetText.whole();
    if (DocumentModule.neededBy(file).workbook(file, sheets)) {
      return new DocumentText(sheets.text(), sheets);
    }
    Documents.Content content = DocumentModule.neededBy(file).content(file);
    var text = new StringBuilder(content.text());
    int number = 0;
    for (Documents.Attachment attachment : content.attachments()) {
      String name = attachment.name().replaceAll("[^\\p{L}\\p{N}._-]+", "_");
      Path saved =
          Files.createDirectories(folder)
              .resolve(++number + "-" + name.substring(Math.max(0, name.length() - 60)));
      Files.write(saved, okio.ByteString.of(attachment.content()).toByteArray());
      text.append("\n[Attachment: ")
          .append(Text.line(attachment.name(), 200))
          .append(kept ? ", saved as " + saved : "")
          .append("]\n")
          .append(
              depth < MAX_NESTING
                  ? attached(saved, kept, depth + 1)
                  : "[Not read: it lies too deep.]");
    }
    return new DocumentText(text.toString().strip(), null);
  }

  /** Any file's text, as Read gives it but in one piece. */
  public static String whole(Path file) throws IOException {
    Path scratch = Files.createTempDirectory("deputy-attachments");
    try {
      return whole(file, scratch, false, 0);
    } finally {
      Disk.deleteTree(scratch);
    }
  }

  static String whole(Path file, Path folder, boolean kept, int depth) throws IOException {
    if (Files.size(file) > MAX_BYTES) {
      throw new IOException(file + " is over the limit of 200 MB for a document. Split it.");
    }
    return switch (FileKind.of(file)) {
      case PDF -> PdfPages.allText(file);
      case OFFICE -> of(file, folder, kept, depth).text;
      case IMAGE -> "[A picture.]";
      case TEXT, NOTEBOOK ->
          TextFile.unmarked(
              new String(
                  Files.readAllBytes(file), Encoding.of(file, "Read it, and pass encoding")));
    };
  }

  /** One that cannot be read does not spoil the rest. */
  private static String attached(Path file, boolean kept, int depth) {
    try {
      String text = whole(file, file.resolveSibling(Disk.name(file) + ".parts"), kept, depth);
      String shown = kept ? Text.firstTokens(text, ATTACHMENT_TOKENS) : text;
      return shown.length() < text.length()
          ? shown + "\n[Cut. Read the saved file for the rest.]"
          : text;
    } catch (IOException | DeputyException e) {
      return "[Not read: " + DeputyException.describe(e) + "]";
    }
  }
}
