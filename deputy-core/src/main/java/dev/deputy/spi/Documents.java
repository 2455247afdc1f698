package dev.deputy.spi;

import dev.deputy.model.Block;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads what is not plain UTF-8 text. The deputy-documents module provides it, and loads on first
 * use.
 */
public interface Documents {
  /** Some pages of a PDF, and how many it has in all. */
  record Pages(List<String> texts, int total) {}

  /** The pages from first to last, counted from 1, or fewer once they pass this many tokens. */
  Pages pdf(Path file, int first, int last, int maxTokens) throws IOException;

  /** A Word, Excel or PowerPoint file as Markdown. */
  String office(Path file) throws IOException;

  /** The picture, or each page of a TIFF, at a size that models take. */
  List<Block> image(Path file) throws IOException;

  /** The likeliest encoding of a text file. */
  Charset encoding(Path file) throws IOException;
}
