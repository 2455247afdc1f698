package dev.deputy.documents;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.deputy.base.DeputyException;
import dev.deputy.model.Block;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Iterator;
import java.util.Locale;
import javax.imageio.ImageIO;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.stream.FileImageInputStream;
import javax.imageio.stream.ImageInputStream;

/**
 * Pictures at a size that models take. A damaged one is caught here: in a history, it would fail
 * every later request.
 */
final class Pictures {
  private static final int MAX_SIDE = 1568;
  private static final int MAX_BYTES = 3_700_000;

  private Pictures() {}

  static Block.Image read(Path file) throws IOException {
    try (ImageInputStream in = new FileImageInputStream(file.toFile())) {
      Iterator<ImageReader> readers = ImageIO.getImageReaders(in);
      if (!readers.hasNext()) {
        if (Files.size(file) > MAX_BYTES
            || !new String(Files.readAllBytes(file), ISO_8859_1).startsWith("WEBP", 8)) {
          throw new IOException("it is damaged, or a WebP over 3.7 MB");
        }
        return encoded("webp", Files.readAllBytes(file));
      }
      ImageReader reader = readers.next();
      reader.setInput(in);
      int side = Math.max(reader.getWidth(0), reader.getHeight(0));
      // Skipping pixels while decoding keeps a huge picture out of memory.
      ImageReadParam sparse = reader.getDefaultReadParam();
      int step = Math.max(1, side / (2 * MAX_SIDE));
      sparse.setSourceSubsampling(step, step, 0, 0);
      BufferedImage image = reader.read(0, sparse);
      String format = reader.getFormatName().toLowerCase(Locale.ROOT);
      reader.dispose();
      return side <= MAX_SIDE && Files.size(file) <= MAX_BYTES && format.matches("png|jpeg|gif")
          ? encoded(format, Files.readAllBytes(file))
          : encoded("jpeg", shrunk(image));
    } catch (IOException | RuntimeException e) {
      throw new IOException(
          file
              + " cannot be read as a picture ("
              + DeputyException.describe(e)
              + "). Save it as PNG or JPEG.",
          e);
    }
  }

  private static byte[] shrunk(BufferedImage image) throws IOException {
    double scale = Math.min(1, (double) MAX_SIDE / Math.max(image.getWidth(), image.getHeight()));
    var small =
        new BufferedImage(
            Math.max(1, (int) (image.getWidth() * scale)),
            Math.max(1, (int) (image.getHeight() * scale)),
            BufferedImage.TYPE_INT_RGB);
    Graphics2D canvas = small.createGraphics();
    canvas.setRenderingHint(
        java.awt.RenderingHints.KEY_INTERPOLATION,
        java.awt.RenderingHints.VALUE_INTERPOLATION_BICUBIC);
    canvas.drawImage(image, 0, 0, small.getWidth(), small.getHeight(), Color.WHITE, null);
    canvas.dispose();
    var bytes = new ByteArrayOutputStream();
    ImageIO.write(small, "jpeg", bytes);
    return bytes.toByteArray();
  }

  private static Block.Image encoded(String format, byte[] bytes) {
    return new Block.Image("image/" + format, Base64.getEncoder().encodeToString(bytes));
  }
}
