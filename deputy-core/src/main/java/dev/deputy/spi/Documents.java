package dev.deputy.spi;

import dev.deputy.model.Block;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads and makes what is not plain UTF-8 text. The deputy-documents module provides it, and loads
 * on first use.
 */
public interface Documents {
  /** One page of a PDF. With {@code scanned}, its text is at most a part of what it shows. */
  record PdfPage(String text, boolean scanned) {}

  /** Some pages of a PDF, and how many it has in all. */
  record Pages(List<PdfPage> pages, int total) {}

  /** A file inside a mail or a document. */
  record Attachment(String name, ByteBuffer content) {}

  /** A document as Markdown, with marks for what it holds besides. */
  record Content(String text, List<Attachment> attachments) {}

  /** The pages from first to last, counted from 1, or fewer once they pass this many tokens. */
  Pages pdf(Path file, int first, int last, int maxTokens) throws IOException;

  /** A page of a PDF as a picture whose longer side has this many pixels. */
  Block.Image pdfPicture(Path file, int page, int pixels) throws IOException;

  /** Hands over a workbook's sheets. False if the file is another kind of document. */
  boolean workbook(Path file, Sheets sheets) throws IOException;

  /** A text document, a presentation or a mail. */
  Content content(Path file) throws IOException;

  /** The picture, or each page of a TIFF, at a size that models take. */
  List<Block> image(Path file) throws IOException;

  /**
   * The encodings that a text file may have, each of which reads it differently. One if it is
   * clear; none if it is not text.
   */
  List<Charset> encodings(Path file) throws IOException;

  /** Writes a .docx. */
  void writeWord(String markdown, OutputStream out) throws IOException;

  /** Writes an .xlsx of the sheets that the source hands over. */
  void writeWorkbook(Sheets.Source source, OutputStream out) throws IOException;
}
