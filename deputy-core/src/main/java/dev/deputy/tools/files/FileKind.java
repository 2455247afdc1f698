package dev.deputy.tools.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.deputy.base.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** What a file holds. Its first bytes decide, since banks name HTML and CSV files ".xls". */
public enum FileKind {
  TEXT,
  PDF,
  OFFICE,
  IMAGE,
  NOTEBOOK;

  private static final int SIGNATURE = 512;

  public static FileKind of(Path file) throws IOException {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(SIGNATURE);
    }
    return of(file, bytes);
  }

  public static FileKind of(Path file, byte[] bytes) {
    String start = new String(bytes, 0, Math.min(bytes.length, SIGNATURE), ISO_8859_1);
    String name = Disk.name(file).toLowerCase(Locale.ROOT);
    if (start.startsWith("%PDF-") || (name.endsWith(".pdf") && bytes.length > 0)) {
      return PDF;
    }
    if (start.startsWith("PK\3\4")
        || start.startsWith("\320\317\21\340")
        || start.startsWith("{\\rtf")
        || name.endsWith(".eml")
        || (name.endsWith(".xls") && start.matches("(?s)[\\s\357\273\277]*<.*"))) {
      return OFFICE;
    }
    if (start.startsWith("\211PNG")
        || start.startsWith("\377\330\377")
        || start.startsWith("GIF87a")
        || start.startsWith("GIF89a")
        || (start.startsWith("RIFF") && start.startsWith("WEBP", 8))
        || start.startsWith("II*\0")
        || start.startsWith("MM\0*")) {
      return IMAGE;
    }
    return name.endsWith(".ipynb") ? NOTEBOOK : TEXT;
  }
}
