package dev.deputy.tools.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Breaks endless lines, so that one-line XML or JSON can be read in parts. It breaks between
 * elements where it can.
 */
final class Reflowed extends Reader {
  static final String NOTE =
      "[This file has almost no line breaks. These lines are cut for reading, and the breaks are not in the file.]";

  private static final int SAMPLE = 1 << 16;
  private static final int TOO_LONG = 8000;
  private static final int WIDTH = 1000;

  private final Reader source;
  private int length;
  private int held = -1;

  Reflowed(Reader source) {
    this.source = new BufferedReader(source);
  }

  /** By its start alone, so that every Read of it numbers the lines alike. */
  static boolean suits(Path file, long size) throws IOException {
    if (size < TOO_LONG) {
      return false;
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] start = in.readNBytes(SAMPLE);
      return Lines.count(start, 0, start.length) <= 3
          && new String(start, ISO_8859_1).lines().anyMatch(line -> line.length() >= TOO_LONG);
    }
  }

  @Override
  public int read(char[] buffer, int offset, int room) throws IOException {
    int size = 0;
    for (int c; size < room && (c = held >= 0 ? held : source.read()) >= 0; ) {
      buffer[offset + size++] = (char) c;
      length = c == '\n' ? 0 : length + 1;
      held =
          (length > WIDTH && (c == '>' || c == '}'))
                  || (length > 2 * WIDTH && (c == ',' || c == ' '))
                  || (length > 3 * WIDTH && !Character.isHighSurrogate((char) c))
              ? '\n'
              : -1;
    }
    return size == 0 ? -1 : size;
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
