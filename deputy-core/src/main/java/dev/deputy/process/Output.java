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
    return Files.exists(file) ? ends(file, 0, file.toFile().length(), maxBytes) : "";
  }

  /** The same, for a part of it. */
  public static String ends(Path file, long from, long to, int maxBytes) throws IOException {
    try (var in = new RandomAccessFile(file.toFile(), "r")) {
      long size = to - from;
      return size <= maxBytes
          ? read(in, from, (int) size)
          : read(in, from, maxBytes / 3)
              + "\n["
              + Text.grouped(size - maxBytes)
              + " bytes left out]\n"
              + read(in, to - maxBytes + maxBytes / 3, maxBytes - maxBytes / 3);
    }
  }

  private static String read(RandomAccessFile in, long from, int length) throws IOException {
    byte[] bytes = new byte[length];
    in.seek(from);
    in.readFully(bytes);
    return new String(bytes, UTF_8);
  }
}
