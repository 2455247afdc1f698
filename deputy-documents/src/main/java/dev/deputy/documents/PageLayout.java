package dev.deputy.documents;

import java.io.IOException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.pdfbox.contentstream.operator.Operator;
import org.apache.pdfbox.cos.COSBase;
import org.apache.pdfbox.cos.COSName;
import org.apache.pdfbox.pdmodel.graphics.state.RenderingMode;
import org.apache.pdfbox.text.PDFTextStripper;
import org.apache.pdfbox.text.TextPosition;
import org.apache.pdfbox.util.Matrix;

/**
 * A page's text with its wide gaps kept, so that a debit stays under Debit. Letters that were drawn
 * together stay together: sorting them one by one would mix a number with what overlaps it.
 */
final class PageLayout extends PDFTextStripper {
  private static final float POINTS_PER_COLUMN = 5;
  private static final int MAX_COLUMN = 250;
  private static final Set<String> PAINTING = Set.of("f", "F", "f*", "B", "B*", "S", "s", "sh");

  /** Letters of one size, drawn one after another on one line. */
  private static final class Stretch {
    final StringBuilder text = new StringBuilder();
    final float x;
    final float y;
    final float size;
    final float direction;
    float end;
    float lastX;

    Stretch(TextPosition first) {
      x = first.getXDirAdj();
      y = first.getYDirAdj();
      size = sizeOf(first);
      direction = first.getDir();
      end = x;
      lastX = x;
    }

    boolean isContinuedBy(TextPosition next) {
      return next.getDir() == direction
          && Math.abs(next.getYDirAdj() - y) < size * 0.15
          && Math.abs(sizeOf(next) - size) < size * 0.15
          && next.getXDirAdj() >= lastX
          && next.getXDirAdj() - end > -size * 0.4
          && !isWide(next.getXDirAdj() - end, size);
    }

    void add(TextPosition next) {
      boolean spaced =
          next.getXDirAdj() - end > size * 0.17
              && !text.isEmpty()
              && text.charAt(text.length() - 1) != ' '
              && next.getUnicode().charAt(0) != ' ';
      text.append(spaced ? " " : "").append(letters(next));
      lastX = next.getXDirAdj();
      end = lastX + next.getWidthDirAdj();
    }
  }

  private final StringBuilder slanted = new StringBuilder();
  private double pictureArea;
  private int visibleLetters;
  private int shapes;
  private boolean undecodable;

  private static float sizeOf(TextPosition letter) {
    Matrix matrix = letter.getTextMatrix();
    return Math.max(
        1,
        Math.max(
            letter.getHeightDir(), (float) Math.hypot(matrix.getShearX(), matrix.getScaleY())));
  }

  private static boolean isWide(float gap, float size) {
    return gap > Math.max(6, size);
  }

  /** Ligatures and the look-alike radicals of Chinese fonts become ordinary letters. */
  private static String letters(TextPosition letter) {
    String text = letter.getUnicode();
    char c = text.charAt(0);
    return (c >= 0xFB00 && c <= 0xFDFF) || (c >= 0x2F00 && c <= 0x2FDF)
        ? Normalizer.normalize(text, Normalizer.Form.NFKC)
        : text;
  }

  @Override
  protected void processOperator(Operator operator, List<COSBase> operands) throws IOException {
    boolean named =
        operator.getName().equals("Do")
            && !operands.isEmpty()
            && operands.getFirst() instanceof COSName name
            && getResources().isImageXObject(name);
    if (named || operator.getName().equals("BI")) {
      Matrix matrix = getGraphicsState().getCurrentTransformationMatrix();
      pictureArea +=
          Math.abs(
              matrix.getScaleX() * matrix.getScaleY() - matrix.getShearX() * matrix.getShearY());
      undecodable |=
          named
              && getResources()
                  .getXObject((COSName) operands.getFirst())
                  .getStream()
                  .getFilters()
                  .contains(COSName.JPX_DECODE);
    }
    shapes += PAINTING.contains(operator.getName()) ? 1 : 0;
    super.processOperator(operator, operands);
  }

  @Override
  protected void processTextPosition(TextPosition letter) {
    if (letter.getUnicode().isEmpty()) {
      return;
    }
    visibleLetters +=
        getGraphicsState().getTextState().getRenderingMode() == RenderingMode.NEITHER ? 0 : 1;
    double angle =
        Math.toDegrees(
            Math.atan2(letter.getTextMatrix().getShearY(), letter.getTextMatrix().getScaleX()));
    if (Math.abs(Math.IEEEremainder(angle, 90)) > 8) {
      slanted.append(letters(letter));
    } else {
      super.processTextPosition(letter);
    }
  }

  @Override
  protected void writePage() throws IOException {
    List<TextPosition> all = getCharactersByArticle().stream().flatMap(List::stream).toList();
    if (all.stream()
                .filter(
                    letter ->
                        java.text.Bidi.requiresBidi(
                            letter.getUnicode().toCharArray(), 0, letter.getUnicode().length()))
                .count()
            * 10
        > all.size()) {
      setSortByPosition(true); // PDFBox knows the order of Arabic and Hebrew
      super.writePage();
      return;
    }
    List<Stretch> stretches = new ArrayList<>();
    for (TextPosition letter : all) {
      if (stretches.isEmpty() || !stretches.getLast().isContinuedBy(letter)) {
        stretches.add(new Stretch(letter));
      }
      stretches.getLast().add(letter);
    }
    stretches.removeIf(stretch -> stretch.text.toString().isBlank());
    stretches.sort(
        Comparator.<Stretch>comparingDouble(stretch -> stretch.direction)
            .thenComparingDouble(stretch -> stretch.y));
    List<Stretch> line = new ArrayList<>();
    Stretch main = null;
    for (Stretch next : stretches) {
      if (main != null
          && (next.direction != main.direction
              || next.y - main.y
                  > Math.min(
                      0.55 * Math.max(next.size, main.size),
                      0.85 * Math.min(next.size, main.size)))) {
        write(line);
        main = null;
      }
      line.add(next);
      main = main == null || next.size > main.size ? next : main;
    }
    write(line);
    output.write(
        slanted.isEmpty()
            ? ""
            : "[Written at a slant, like a stamp or a watermark: "
                + slanted.toString().strip()
                + "]\n");
  }

  private void write(List<Stretch> line) throws IOException {
    line.sort(Comparator.comparingDouble(stretch -> stretch.x));
    int column = 0;
    Stretch last = null;
    for (Stretch next : line) {
      String text = next.text.toString().stripTrailing();
      float gap = last == null ? 0 : next.x - last.end;
      int wanted = Math.min(MAX_COLUMN, (int) (next.x / POINTS_PER_COLUMN)) - column;
      boolean touches = last != null && !isWide(gap, last.size);
      if (last != null
          && touches
          && next.size < last.size * 0.9
          && Math.abs(next.y - last.y) > last.size * 0.1) {
        text = (next.y < last.y ? Runs.Look.RAISED : Runs.Look.LOWERED).mark(text.strip());
      } else if (last != null && touches) {
        // Two things that overlap, or stand on different lines, are not one word.
        text =
            (gap > last.size * 0.17
                        || gap < -last.size * 0.1
                        || Math.abs(next.y - last.y) > last.size * 0.15
                        || last.text.charAt(last.text.length() - 1) == ' '
                        || (Math.abs(next.size - last.size) > last.size * 0.15
                            && Character.isDigit(text.charAt(0)))
                    ? " "
                    : "")
                + text.stripLeading();
      } else {
        text = " ".repeat(Math.max(last == null ? 0 : 3, wanted)) + text;
      }
      output.write(text);
      column += text.chars().map(c -> c >= 0x2E80 ? 2 : 1).sum();
      last = next;
    }
    output.write('\n');
    line.clear();
  }

  /** The share of a page of this area that pictures cover. */
  double pictureShare(double area) {
    return pictureArea / area;
  }

  /**
   * Whether it shows more than its text: a picture with few real letters, or letters drawn as
   * shapes.
   */
  boolean isScanned(double area) {
    return (pictureShare(area) > 0.4 && visibleLetters < 600)
        || (visibleLetters == 0 && (pictureArea > 0 || shapes > 20));
  }

  boolean hasUndecodablePicture() {
    return undecodable;
  }
}
