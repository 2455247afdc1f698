package dev.deputy.documents;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.ibm.icu.text.CharsetDetector;
import com.ibm.icu.text.CharsetMatch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The encoding of a text that declares none, by ICU's detector. */
final class Encodings {
  /**
   * Of 100. Multi-byte encodings and running prose pass it; a table in one of several like
   * alphabets does not.
   */
  private static final int CONFIDENT = 50;

  private static final int SAMPLE_BYTES = 8000;

  /** Offered beside the detector's own, which knows no DOS page and names only one of two twins. */
  private static final List<String> ALSO_OFFERED =
      List.of("windows-1250", "ISO-8859-2", "IBM852", "GB18030", "windows-1252");

  private Encodings() {}

  static List<Charset> of(Path file) throws IOException {
    byte[] sample = sample(file);
    List<CharsetMatch> matches =
        Stream.of(new CharsetDetector().setText(sample).detectAll())
            .filter(match -> Charset.isSupported(match.getName()))
            .toList();
    boolean binary = new String(sample, ISO_8859_1).indexOf(0) >= 0;
    if (!matches.isEmpty()) {
      CharsetMatch best = matches.getFirst();
      Charset charset = Charset.forName(best.getName());
      String text = reading(sample, charset);
      boolean polish =
          "pl".equals(best.getLanguage())
              && text != null
              && text.equals(reading(sample, Charset.forName("windows-1250")));
      if (binary
          ? best.getConfidence() >= CONFIDENT && best.getName().matches("UTF-(16|32).*")
          : polish || (best.getConfidence() >= CONFIDENT && !"pl".equals(best.getLanguage()))) {
        return List.of(
            polish
                ? Charset.forName("windows-1250")
                : charset.equals(ISO_8859_1) ? Charset.forName("windows-1252") : charset);
      }
    }
    Map<String, Charset> byReading = new LinkedHashMap<>();
    for (String name :
        binary
            ? List.<String>of()
            : Stream.concat(
                    ALSO_OFFERED.stream(), matches.stream().limit(2).map(CharsetMatch::getName))
                .toList()) {
      String text = reading(sample, Charset.forName(name));
      if (text != null) {
        byReading.putIfAbsent(text, Charset.forName(name));
      }
    }
    return List.copyOf(byReading.values());
  }

  /** Null if the bytes do not fit. */
  private static @Nullable String reading(byte[] sample, Charset charset) {
    String text = new String(sample, charset);
    return text.chars().anyMatch(c -> c == '\uFFFD' || (c >= 0x80 && c < 0xA0)) ? null : text;
  }

  /** The lines that are not plain ASCII, since a file's start may have none. */
  private static byte[] sample(Path file) throws IOException {
    var sample = new ByteArrayOutputStream();
    var line = new ByteArrayOutputStream();
    boolean plain = true;
    try (InputStream in = Files.newInputStream(file)) {
      for (byte[] block = in.readNBytes(1 << 16);
          block.length > 0;
          block = in.readNBytes(1 << 16)) {
        for (byte b : block) {
          if (b == 0) {
            return Arrays.copyOf(block, Math.min(block.length, SAMPLE_BYTES));
          }
          line.write(b);
          plain &= b > 0;
          if (b == '\n' || (b == ' ' && line.size() > 1000) || line.size() > 1 << 16) {
            sample.writeBytes(plain ? new byte[0] : line.toByteArray());
            line.reset();
            plain = true;
            if (sample.size() > SAMPLE_BYTES) {
              return sample.toByteArray();
            }
          }
        }
      }
    }
    line.writeTo(sample);
    return sample.toByteArray();
  }
}
