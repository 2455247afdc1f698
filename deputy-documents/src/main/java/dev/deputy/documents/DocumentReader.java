package dev.deputy.documents;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.model.Block;
import dev.deputy.spi.Documents;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.tika.detect.EncodingResult;
import org.apache.tika.ml.chardetect.MojibusterEncodingDetector;
import org.jspecify.annotations.Nullable;

/** Each format has a class of its own, so that only its library loads. */
public final class DocumentReader implements Documents {
  private static final Pattern LONE_BYTE =
      Pattern.compile("(?<![\\x80-\\xFF])[\\x80-\\xFF](?![\\x80-\\xFF])");
  private static @Nullable MojibusterEncodingDetector detector;

  /** Its model takes a while to load, so there is one. */
  private static synchronized List<EncodingResult> candidates(byte[] sample) throws IOException {
    if (detector == null) {
      detector = new MojibusterEncodingDetector();
    }
    return detector.detect(sample);
  }

  @Override
  public Pages pdf(Path file, int first, int last, int maxTokens) throws IOException {
    return Pdfs.read(file, first, last, maxTokens);
  }

  @Override
  public String office(Path file) throws IOException {
    return OfficeFiles.read(file);
  }

  @Override
  public List<Block> image(Path file) throws IOException {
    return Pictures.read(file);
  }

  @Override
  public Charset encoding(Path file) throws IOException {
    byte[] sample = sample(file);
    String bytes = new String(sample, ISO_8859_1);
    String asUtf8 = new String(sample, UTF_8);
    long broken = asUtf8.chars().filter(c -> c == '\uFFFD').count();
    if (bytes.indexOf(0) < 0 && broken * 4 < asUtf8.chars().filter(c -> c > 127).count()) {
      return UTF_8;
    }
    // The detector takes a few Polish letters for Chinese, whose bytes seldom stand alone.
    boolean alphabet =
        bytes.indexOf(0) < 0
            && LONE_BYTE.matcher(bytes).results().count() * 2
                > bytes.chars().filter(c -> c > 127).count();
    return candidates(sample).stream()
        .map(EncodingResult::getDecodeAs)
        .filter(
            charset ->
                !alphabet || (charset.canEncode() && charset.newEncoder().maxBytesPerChar() == 1))
        .findFirst()
        .orElse(alphabet ? Charset.forName("windows-1250") : UTF_8);
  }

  /**
   * The stretches that are not plain ASCII. The detector looks only at a file's start, which may
   * have none.
   */
  private static byte[] sample(Path file) throws IOException {
    var sample = new ByteArrayOutputStream();
    try (var in = new BufferedInputStream(Files.newInputStream(file))) {
      for (byte[] stretch = in.readNBytes(256);
          stretch.length > 0 && sample.size() < 16_384;
          stretch = in.readNBytes(256)) {
        if (new String(stretch, ISO_8859_1).chars().anyMatch(c -> c == 0 || c > 127)) {
          sample.write(stretch);
        }
      }
    }
    return sample.toByteArray();
  }
}
