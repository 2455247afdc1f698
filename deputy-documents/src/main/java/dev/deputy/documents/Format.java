package dev.deputy.documents;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.poi.poifs.filesystem.DirectoryNode;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;

/** What a document is, by its content. */
enum Format {
  DOCX,
  DOC,
  ODT,
  RTF,
  XLSX,
  XLS,
  ODS,
  EML,
  MSG,
  /** HTML or XML that is named as a workbook. */
  MARKUP,
  ENCRYPTED,
  ARCHIVE,
  OTHER;

  static Format of(Path file) throws IOException {
    String start;
    try (InputStream in = Files.newInputStream(file)) {
      start = new String(in.readNBytes(8), ISO_8859_1);
    }
    return start.startsWith("PK")
        ? ofZip(file)
        : start.startsWith("\320\317")
            ? ofCompound(file)
            : start.startsWith("{\\rtf")
                ? RTF
                : Disk.name(file).matches("(?is).*\\.eml") ? EML : MARKUP;
  }

  private static Format ofZip(Path file) throws IOException {
    try (var zip = new ZipFile(file.toFile(), ISO_8859_1)) {
      if (zip.getEntry("content.xml") != null) {
        return part(zip, "META-INF/manifest.xml").contains("encryption-data")
            ? ENCRYPTED
            : part(zip, "mimetype").contains("spreadsheet") ? ODS : ODT;
      }
      String types = part(zip, "[Content_Types].xml");
      Function<String, Boolean> has =
          folder ->
              zip.stream()
                  .anyMatch(
                      entry ->
                          entry.getName().startsWith(folder) && entry.getName().endsWith(".xml"));
      return types.isEmpty()
          ? ARCHIVE
          : has.apply("word/")
              ? DOCX
              : has.apply("xl/") && zip.getEntry("xl/workbook.bin") == null ? XLSX : OTHER;
    }
  }

  private static String part(ZipFile zip, String name) throws IOException {
    ZipEntry entry = zip.getEntry(name);
    try (InputStream in =
        entry == null ? InputStream.nullInputStream() : zip.getInputStream(entry)) {
      return new String(in.readNBytes(1 << 16), UTF_8);
    }
  }

  private static Format ofCompound(Path file) throws IOException {
    try (var container = new POIFSFileSystem(file.toFile(), true)) {
      DirectoryNode root = container.getRoot();
      return root.hasEntryCaseInsensitive("EncryptedPackage")
          ? ENCRYPTED
          : root.hasEntryCaseInsensitive("Workbook")
              ? XLS
              : root.hasEntry("__properties_version1.0")
                  ? MSG
                  : root.hasEntry("0Table") || root.hasEntry("1Table") ? DOC : OTHER;
    }
  }
}
