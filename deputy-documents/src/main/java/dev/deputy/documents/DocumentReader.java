package dev.deputy.documents;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.files.Documents;
import dev.deputy.model.Block;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.tika.detect.EncodingResult;
import org.apache.tika.ml.chardetect.MojibusterEncodingDetector;

/** Each format has a class of its own, so that only its library loads. */
public final class DocumentReader implements Documents {
  @Override
  public Pages pdf(Path file, int first, int last, int maxTokens) throws IOException {
    return Pdfs.read(file, first, last, maxTokens);
  }

  @Override
  public String office(Path file) throws IOException {
    return OfficeFiles.read(file);
  }

  @Override
  public Block.Image image(Path file) throws IOException {
    return Pictures.read(file);
  }

  @Override
  public Charset encoding(Path file) throws IOException {
    return new MojibusterEncodingDetector()
        .detect(sample(file)).stream().map(EncodingResult::getDecodeAs).findFirst().orElse(UTF_8);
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
