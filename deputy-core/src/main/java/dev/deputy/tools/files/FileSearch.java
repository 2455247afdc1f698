package dev.deputy.tools.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.Text;
import dev.deputy.base.TextFile;
import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Searches one file a block at a time, so that memory does not grow with the file. */
final class FileSearch {
  /**
   * What to look for and keep.
   *
   * @param maxLines how many lines of output to keep
   * @param maxMatches after how many matching lines to stop
   */
  record Query(
      SearchPattern pattern,
      boolean multiline,
      boolean onlyMatch,
      int before,
      int after,
      int maxLines,
      int maxMatches,
      BooleanSupplier giveUp) {
    /** One line tells the page, even where no lines are shown. */
    Query keepingALine() {
      return new Query(
          pattern, multiline, onlyMatch, before, after, Math.max(1, maxLines), maxMatches, giveUp);
    }
  }

  /** One line of output: a match, or context around one. */
  record Line(long number, String text, boolean match) {}

  static final String BINARY = "binary";
  static final String NOT_UTF8 = "not UTF-8";
  static final int BLOCK = 1 << 16;
  private static final int WHOLE = 64 << 20;
  private static final int MAX_LINE = 500;

  final List<Line> lines = new ArrayList<>();
  int matches;

  /** Why part of the file went unsearched, or null. */
  @Nullable String skipped;

  private final Query query;
  private final Deque<Line> recent = new ArrayDeque<>();
  private final BitSet spanned = new BitSet();
  private long number = 1;
  private int afterLeft;

  /** The block is scratch space, which the caller uses for file after file. */
  FileSearch(Query query, Path file, long size, byte[] block) {
    this.query = query;
    try (var in = new FileInputStream(file.toFile())) {
      search(
          in,
          size,
          query.multiline && size >= block.length
              ? new byte[(int) Math.min(size + 1, WHOLE)]
              : block);
    } catch (IOException e) {
      skipped = "unreadable";
    }
  }

  private void search(InputStream in, long size, byte[] scratch) throws IOException {
    byte[] block = scratch;
    int filled = in.readNBytes(block, 0, block.length);
    Charset charset = filled < 2 ? UTF_8 : TextFile.charsetOf(block);
    if (!charset.equals(UTF_8) && size < WHOLE) {
      var whole = new SequenceInputStream(new ByteArrayInputStream(block, 0, filled), in);
      byte[] utf8 = new String(whole.readAllBytes(), charset).getBytes(UTF_8);
      block = Arrays.copyOf(utf8, utf8.length + 1);
      filled = utf8.length;
    }
    for (int i = 0; i < Math.min(filled, 256); i++) {
      if (block[i] == 0 || (i == 4 && new String(block, 0, 5, ISO_8859_1).equals("%PDF-"))) {
        skipped = BINARY;
        return;
      }
    }
    while (filled > 0 && !isDone()) {
      boolean last = filled < block.length;
      int end = last ? filled : lineStart(block, filled, 0);
      if (end == 0 && block.length < WHOLE) {
        block = Arrays.copyOf(block, block.length * 2);
      } else if (end == 0 || (query.multiline && !last)) {
        skipped = "too large";
        return;
      } else {
        scan(block, end, last);
      }
      System.arraycopy(block, end, block, 0, filled - end);
      filled =
          last ? 0 : filled - end + in.readNBytes(block, filled - end, block.length - filled + end);
    }
  }

  private boolean isDone() {
    return (matches >= query.maxMatches && afterLeft == 0) || query.giveUp.getAsBoolean();
  }

  private void scan(byte[] block, int length, boolean last) {
    if (query.multiline) {
      markSpannedLines(TextFile.unmarked(new String(block, 0, length, UTF_8)));
    }
    // Letters outside ASCII have other bytes in another encoding, so a miss there would prove
    // nothing.
    if (!query.pattern.isAscii()
        && skipped == null
        && new String(block, 0, length, UTF_8).indexOf('\uFFFD') >= 0) {
      skipped = NOT_UTF8;
    }
    IntUnaryOperator candidates = query.pattern.candidates(block, length);
    int at = 0;
    while (at < length && (matches < query.maxMatches || afterLeft > 0)) {
      int candidate = candidates.applyAsInt(at);
      if (afterLeft == 0) {
        if (candidate == length && last) {
          return;
        }
        int skipTo = lineStart(block, candidate, at);
        for (int back = 0; back < query.before && skipTo > at; back++) {
          skipTo = lineStart(block, skipTo - 1, at);
        }
        number += query.maxLines > 0 ? Lines.count(block, at, skipTo) : 0;
        at = skipTo;
      }
      while (at < length && at <= candidate) {
        int end = at;
        while (end < length && block[end] != '\n') {
          end++;
        }
        take(
            new String(
                block,
                at,
                end
                    - at
                    - (end > at && block[end - 1] == '\r' && !query.pattern.seesReturns() ? 1 : 0),
                UTF_8),
            candidate <= end);
        at = end + 1;
        if (afterLeft == 0 && candidate > end && query.before == 0) {
          break;
        }
      }
    }
  }

  private void take(String line, boolean candidate) {
    String text = number == 1 ? TextFile.unmarked(line) : line;
    Matcher matcher = query.pattern.matcher(text, query.giveUp);
    if (query.multiline ? spanned.get((int) number) : (candidate && matcher.find())) {
      matches++;
      recent.forEach(this::keep);
      recent.clear();
      if (query.onlyMatch && !query.multiline) {
        matcher
            .reset()
            .results()
            .limit(query.maxLines)
            .forEach(found -> keep(new Line(number, around(found.group(), 0), true)));
      } else {
        keep(new Line(number, around(text, query.multiline ? 0 : matcher.start()), true));
      }
      afterLeft = query.after;
    } else if (afterLeft > 0) {
      afterLeft--;
      keep(new Line(number, around(text, 0), false));
    } else if (query.before > 0) {
      recent.add(new Line(number, around(text, 0), false));
      if (recent.size() > query.before) {
        recent.remove();
      }
    }
    number++;
  }

  private void keep(Line line) {
    if (lines.size() < query.maxLines) {
      lines.add(line);
      skipped = line.text.indexOf('\uFFFD') >= 0 ? NOT_UTF8 : skipped;
    }
  }

  private void markSpannedLines(String text) {
    Matcher matcher = query.pattern.matcher(text, query.giveUp);
    int line = 1;
    int at = 0;
    while (matcher.find()) {
      for (; at < Math.max(matcher.start(), matcher.end() - 1); at++) {
        if (at >= matcher.start()) {
          spanned.set(line);
        }
        line += text.charAt(at) == '\n' ? 1 : 0;
      }
      spanned.set(line);
    }
  }

  /** A long line is cut to the part around its match. */
  private static String around(String text, int match) {
    int start =
        text.length() <= MAX_LINE
            ? 0
            : text.offsetByCodePoints(
                match, -Math.min(MAX_LINE / 5, text.codePointCount(0, match)));
    return (start > 0 ? "…" : "")
        + Text.first(text.substring(start), MAX_LINE)
        + (text.length() - start > MAX_LINE ? "…" : "");
  }

  private static int lineStart(byte[] block, int from, int floor) {
    int at = from;
    while (at > floor && block[at - 1] != '\n') {
      at--;
    }
    return at;
  }
}
