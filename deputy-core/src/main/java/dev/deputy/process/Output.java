package dev.deputy.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.Text;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** A job's output file, of which only the two ends are ever held in memory. */
public final class Output {
  private static final int SEARCHED_BYTES = 4 << 20;
  private static final int MAX_ERRORS = 20;
  private static final List<String> SIGNS_OF_ERROR =
      List.of("rror", "ERR", "FAIL", "ailed", "xception", "not ok", "tion fault", "panic", "atal");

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

  /**
   * The first lines that look like errors, among those that this text lacks. Only the start of a
   * huge output is searched.
   */
  public static String errorsMissingFrom(String shown, Path file) throws IOException {
    String text = ends(file, 0, Math.min(file.toFile().length(), SEARCHED_BYTES), SEARCHED_BYTES);
    SortedSet<Integer> starts = new TreeSet<>();
    for (String sign : SIGNS_OF_ERROR) {
      for (int at = text.indexOf(sign), found = 0;
          at >= 0 && found < 10 * MAX_ERRORS;
          at = text.indexOf(sign, at + 1), found++) {
        starts.add(text.lastIndexOf('\n', at) + 1);
      }
    }
    return starts.stream()
        .map(start -> text.substring(start, Math.min(text.length(), start + 300)).split("\n", 2)[0])
        .distinct()
        .filter(line -> !shown.contains(line))
        .limit(MAX_ERRORS)
        .collect(joining("\n"));
  }
}
