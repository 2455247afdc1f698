package dev.deputy.documents;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.drew.imaging.jpeg.JpegMetadataReader;
import com.drew.imaging.jpeg.JpegProcessingException;
import com.drew.metadata.exif.ExifIFD0Directory;
import com.drew.metadata.exif.ExifReader;
import dev.deputy.base.DeputyException;
import dev.deputy.model.Block;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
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

  private static final int MAX_PAGES = 20;

  private Pictures() {}

  static List<Block> read(Path file) throws IOException {
    try (ImageInputStream in = new FileImageInputStream(file.toFile())) {
      Iterator<ImageReader> readers = ImageIO.getImageReaders(in);
      if (!readers.hasNext()) {
        if (Files.size(file) > MAX_BYTES
            || !new String(Files.readAllBytes(file), ISO_8859_1).startsWith("WEBP", 8)) {
          throw new IOException("it is damaged, or a WebP over 3.7 MB");
        }
        return List.of(encoded("webp", Files.readAllBytes(file)));
      }
      ImageReader reader = readers.next();
      reader.setInput(in);
      String format = reader.getFormatName().toLowerCase(Locale.ROOT);
      int pages = format.startsWith("tif") ? reader.getNumImages(true) : 1;
      List<Block> blocks = new ArrayList<>();
      for (int page = 0; page < Math.min(pages, MAX_PAGES); page++) {
        int side = Math.max(reader.getWidth(page), reader.getHeight(page));
        // Skipping pixels while decoding keeps a huge picture out of memory.
        ImageReadParam sparse = reader.getDefaultReadParam();
        int step = Math.max(1, side / (2 * MAX_SIDE));
        sparse.setSourceSubsampling(step, step, 0, 0);
        BufferedImage image = reader.read(page, sparse);
        int turns = format.equals("jpeg") ? quarterTurns(file) : 0;
        boolean fit =
            side <= MAX_SIDE
                && turns == 0
                && Files.size(file) <= MAX_BYTES
                && format.matches("png|jpeg|gif");
        blocks.add(fit ? encoded(format, Files.readAllBytes(file)) : jpeg(redrawn(image, turns)));
      }
      reader.dispose();
      if (pages > MAX_PAGES) {
        blocks.add(
            new Block.Words(
                "[Only "
                    + MAX_PAGES
                    + " of its "
                    + pages
                    + " pages are shown. Split the file for the rest.]"));
      }
      return blocks;
    } catch (IOException | RuntimeException e) {
      throw new IOException(
          file
              + " cannot be read as a picture ("
              + DeputyException.describe(e)
              + "). Save it as PNG or JPEG.",
          e);
    }
  }

  /** A phone stores a photo as the sensor saw it, and notes how to turn it. */
  private static int quarterTurns(Path file) throws IOException {
    try {
      ExifIFD0Directory exif =
          JpegMetadataReader.readMetadata(file.toFile(), List.of(new ExifReader()))
              .getFirstDirectoryOfType(ExifIFD0Directory.class);
      return exif == null
          ? 0
          : Math.max(
              0,
              Arrays.asList(1, 6, 3, 8)
                  .indexOf(exif.getInteger(ExifIFD0Directory.TAG_ORIENTATION)));
    } catch (JpegProcessingException unknown) {
      return 0;
    }
  }

  /**
   * JBIG2, which office scanners write, has a reader that ImageIO would not find in a module's
   * loader.
   */
  static synchronized void findPlugins() {
    if (!ImageIO.getImageReadersByFormatName("JBIG2").hasNext()) {
      javax.imageio.spi.IIORegistry.getDefaultInstance()
          .registerServiceProvider(new org.apache.pdfbox.jbig2.JBIG2ImageReaderSpi());
    }
  }

  static Block.Image jpeg(BufferedImage image) throws IOException {
    var bytes = new ByteArrayOutputStream();
    ImageIO.write(image, "jpeg", bytes);
    return encoded("jpeg", bytes.toByteArray());
  }

  private static BufferedImage redrawn(BufferedImage image, int turns) {
    double scale = Math.min(1, (double) MAX_SIDE / Math.max(image.getWidth(), image.getHeight()));
    int width = Math.max(1, (int) (image.getWidth() * scale));
    int height = Math.max(1, (int) (image.getHeight() * scale));
    var small =
        new BufferedImage(
            turns % 2 == 0 ? width : height,
            turns % 2 == 0 ? height : width,
            BufferedImage.TYPE_INT_RGB);
    Graphics2D canvas = small.createGraphics();
    canvas.translate(small.getWidth() / 2.0, small.getHeight() / 2.0);
    canvas.rotate(turns * Math.PI / 2);
    canvas.translate(-width / 2.0, -height / 2.0);
    canvas.setRenderingHint(
        java.awt.RenderingHints.KEY_INTERPOLATION,
        java.awt.RenderingHints.VALUE_INTERPOLATION_BICUBIC);
    canvas.drawImage(image, 0, 0, width, height, Color.WHITE, null);
    canvas.dispose();
    return small;
  }

  private static Block.Image encoded(String format, byte[] bytes) {
    return new Block.Image("image/" + format, Base64.getEncoder().encodeToString(bytes));
  }
}
