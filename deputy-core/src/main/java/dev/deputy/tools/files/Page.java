package dev.deputy.tools.files;

import dev.deputy.base.Text;
import dev.deputy.base.TextFile;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Reader;

/**
 * A run of numbered lines, read without holding the rest of the file.
 *
 * @param text the lines, each after its number and a tab
 * @param last the number of the last line read
 * @param more whether lines follow
 */
record Page(String text, long last, boolean more) {
  /**
   * The reader may start somewhere in a later line than the first: {@code passed} lines have ended
   * before it.
   */
  static Page read(Reader reader, long passed, long first, long count, int maxTokens)
      throws IOException {
    var page = new StringBuilder();
    var line = new StringBuilder();
    char[] buffer = new char[2048];
    long number = passed + 1;
    int tokens = 0;
    boolean returnEnded = false;
    char previous = 0;
    // A lone carriage return ends a line only where a file has no line feeds, as Grep counts too.
    boolean feeds = passed > 0;
    for (int size = reader.read(buffer); ; size = reader.read(buffer)) {
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException("interrupted");
      }
      boolean ended = size < 0;
      if (ended && previous != '\n' && !returnEnded && previous != 0) {
        buffer[0] = '\n';
        size = 1;
      }
      for (int i = 0; i < size && !feeds; i++) {
        feeds = buffer[i] == '\n' && !ended;
      }
      for (int i = 0; i < size; i++) {
        char c = buffer[i];
        boolean passedOver = c == '\n' ? previous == '\r' && returnEnded : c == '\r' && feeds;
        returnEnded = c == '\r' && !feeds;
        previous = c;
        if (passedOver) {
          continue;
        }
        if (number - first >= count) {
          return new Page(page.toString(), number - 1, true);
        }
        if (c != '\n' && c != '\r') {
          if (number >= first && line.length() <= maxTokens * 4L) {
            line.append(c);
          }
          continue;
        }
        if (number >= first) {
          String whole = number == 1 ? TextFile.unmarked(line.toString()) : line.toString();
          tokens += Text.tokens(whole) + 2;
          if (tokens > maxTokens && !page.isEmpty()) {
            return new Page(page.toString(), number - 1, true);
          }
          String shown =
              tokens > maxTokens
                  ? Text.firstTokens(whole, maxTokens)
                      + " [the rest of this line is cut; Grep with -o finds things in it]"
                  : whole;
          page.append(number).append('\t').append(shown).append('\n');
          line.setLength(0);
        }
        number++;
      }
      if (ended) {
        return new Page(page.toString(), number - 1, false);
      }
    }
  }

  /** The lines, with a closing remark if they are not the whole story. */
  String describe() {
    if (text.isEmpty()) {
      return last == 0
          ? "The file is empty."
          : "The file has only " + Text.count(last, "line") + ".";
    }
    return more
        ? text + "[PARTIAL view: more follows. Go on with offset " + (last + 1) + ".]"
        : text;
  }

  boolean isGarbled() {
    return text.indexOf('\uFFFD') >= 0 || text.indexOf(0) >= 0;
  }
}
