package dev.deputy.tools.files;

import dev.deputy.base.Disk;
import dev.deputy.tables.TypedRows;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** What Write makes of a name that promises an Office file. */
final class OfficeWrite {
  private static final Pattern NAME =
      Pattern.compile("(?is).*\\.(doc[xm]?|xls[xmb]?|pptx?|od[tsp]|pdf|msg)");

  private OfficeWrite() {}

  /** A bank's ".xls" that is really text is edited as text. */
  static boolean applies(Path file) throws IOException {
    return NAME.matcher(Disk.name(file)).matches()
        && !(file.toFile().length() > 0 && FileKind.of(file) == FileKind.TEXT);
  }

  /** Throws unless such a file can be made there, and nothing is lost by it. */
  static void check(Path file, SeenFiles seen) throws IOException {
    if (!Disk.name(file).matches("(?is).*\\.(docx|xlsx)")) {
      throw new IOException(
          Disk.name(file)
              + " cannot be written in that format. Write a .docx from Markdown, or an .xlsx from Markdown tables or CSV.");
    }
    if (file.toFile().length() > 0 && !seen.isOwnWork(file)) {
      throw new IOException(
          file
              + " exists, and rewriting it would lose its formatting and whatever else it holds. Nothing was changed. Write to a new name.");
    }
  }

  static byte[] bytes(Path file, String content) throws IOException {
    var out = new ByteArrayOutputStream();
    if (Disk.name(file).matches("(?is).*\\.docx")) {
      DocumentModule.neededBy(file).writeWord(content, out);
    } else {
      DocumentModule.neededBy(file).writeWorkbook(new TypedRows(content), out);
    }
    return out.toByteArray();
  }
}
