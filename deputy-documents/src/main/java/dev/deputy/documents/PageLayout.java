package dev.deputy.documents;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pdfbox.text.PDFTextStripper;
import org.apache.pdfbox.text.TextPosition;

/**
 * A page's text with its wide gaps kept, so that a debit stays under Debit and two columns do not
 * run into one sentence.
 */
final class PageLayout extends PDFTextStripper {
  private static final float POINTS_PER_COLUMN = 5;
  private static final int MAX_COLUMN = 250;

  private int column;
  private float endOfLast;
  private boolean wordEnded;

  PageLayout() {
    setSortByPosition(true);
  }

  @Override
  protected void writeString(String text, List<TextPosition> letters) throws IOException {
    if (IntStream.range(1, letters.size())
        .noneMatch(i -> isWide(letters.get(i - 1).getEndX(), letters.get(i)))) {
      place(text, letters.getFirst(), letters.getLast());
      return;
    }
    for (TextPosition letter : letters) {
      place(letter.getUnicode(), letter, letter);
    }
  }

  private static boolean isWide(float from, TextPosition next) {
    return next.getXDirAdj() - from > Math.max(6, next.getFontSizeInPt());
  }

  private void place(String text, TextPosition first, TextPosition last) throws IOException {
    int wanted = Math.min(MAX_COLUMN, (int) (first.getXDirAdj() / POINTS_PER_COLUMN)) - column;
    String spaced =
        " "
                .repeat(
                    column == 0
                        ? Math.max(0, wanted)
                        : isWide(endOfLast, first) ? Math.max(3, wanted) : wordEnded ? 1 : 0)
            + text;
    output.write(spaced);
    column += spaced.chars().map(c -> c >= 0x2E80 ? 2 : 1).sum();
    endOfLast = last.getXDirAdj() + last.getWidthDirAdj();
    wordEnded = false;
  }

  @Override
  protected void writeWordSeparator() {
    wordEnded = true;
  }

  @Override
  protected void writeLineSeparator() throws IOException {
    column = 0;
    super.writeLineSeparator();
  }
}
