package dev.deputy.tools.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.base.TextFile;
import dev.deputy.spi.Documents;
import dev.deputy.spi.Modules;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The encoding of a text file: the one that it declares, else UTF-8 if it fits, else the
 * detector's.
 */
public final class Encoding {
  private static final int DECLARATION_BYTES = 1024;

  private Encoding() {}

  /**
   * It throws if that stays unclear, and shows the choices.
   *
   * @param howToChoose the words for giving one, such as "Pass encoding"
   */
  public static Charset of(Path file, String howToChoose) throws IOException {
    Charset declared;
    try (InputStream in = Files.newInputStream(file)) {
      declared = TextFile.declared(in.readNBytes(DECLARATION_BYTES));
    }
    if (declared != null || isUtf8(file)) {
      return requireNonNullElse(declared, UTF_8);
    }
    List<Charset> choices =
        Modules.find(Documents.class)
            .orElseThrow(
                () ->
                    new IOException(
                        file
                            + " is not UTF-8. "
                            + howToChoose
                            + ", or add the deputy-documents module."))
            .encodings(file);
    if (choices.size() == 1) {
      return choices.getFirst();
    }
    List<String> readings = new ArrayList<>();
    for (Charset choice : choices) {
      readings.add("\n" + choice + ": " + sample(file, choice));
    }
    throw new IOException(
        choices.isEmpty()
            ? file
                + " is not a text file, or has bytes that fit no one encoding. "
                + howToChoose
                + ", if you know it."
            : file
                + " is not UTF-8, and its encoding is unclear. "
                + howToChoose
                + " with the one that reads right:"
                + String.join("", readings));
  }

  public static Charset named(String name) {
    Charset charset = TextFile.labelled(name);
    if (charset == null) {
      throw new DeputyException(
          "'" + name + "' is not an encoding. Use one such as windows-1250, GBK or UTF-16LE.");
    }
    return charset;
  }

  private static boolean isUtf8(Path file) throws IOException {
    try (Reader text = Files.newBufferedReader(file)) {
      var block = new char[1 << 14];
      for (int size = text.read(block); size >= 0; size = text.read(block)) {
        if (new String(block, 0, size).indexOf(0) >= 0) {
          return false;
        }
      }
      return true;
    } catch (CharacterCodingException e) {
      return false;
    }
  }

  /** A word for each letter outside ASCII, so that the choices differ. */
  private static String sample(Path file, Charset charset) throws IOException {
    Set<Integer> letters = new HashSet<>();
    try (var words =
        new java.util.Scanner(new InputStreamReader(Files.newInputStream(file), charset))
            .useDelimiter("[\\x00-\\x40]+")) {
      return words
          .tokens()
          .filter(word -> word.chars().anyMatch(c -> c > 127))
          .limit(2000)
          .filter(word -> letters.addAll(word.chars().filter(c -> c > 127).boxed().toList()))
          .limit(14)
          .map(word -> Text.first(word, 16))
          .collect(joining(" "));
    }
  }
}
