package dev.deputy.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.Text;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/** A job's output file, of which only the two ends are ever held in memory. */
public final class Output {
  private Output() {}

  /** The whole output if it fits in this many bytes, else its two ends. */
  public static String ends(Path file, int maxBytes) throws IOException {
    if (!Files.exists(file)) {
      return "";
    }
    try (var in = new RandomAccessFile(file.toFile(), "r")) {
      long size = in.length();
      return size <= maxBytes
          ? read(in, 0, (int) size)
          : read(in, 0, maxBytes / 3)
              + "\n["
              + Text.grouped(size - maxBytes)
              + " bytes left out]\n"
              + read(in, size - maxBytes + maxBytes / 3, maxBytes - maxBytes / 3);
    }
  }

  private static String read(RandomAccessFile in, long from, int length) throws IOException {
    byte[] bytes = new byte[length];
    in.seek(from);
    in.readFully(bytes);
    return new String(bytes, UTF_8);
  }
}
