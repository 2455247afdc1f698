package dev.deputy.tools.files;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Answers a second Read of a file with what has changed, as long as the history still holds the
 * first.
 */
public final class Rereads {
  private static final int WORTH_SHORTENING = 600;
  private static final String WHOLE = " For the whole text, pass offset 1.]";

  /** A page as the model knows it, and the results that it knows it from, by their calls. */
  private record Known(Page page, long bytes, Map<String, String> results) {}

  private final Map<Path, Known> known = new ConcurrentHashMap<>();
  private final BiPredicate<String, String> isInHistory;

  /**
   * @param isInHistory whether the call of this id has a result that starts with this text
   */
  public Rereads(BiPredicate<String, String> isInHistory) {
    this.isInHistory = isInHistory;
  }

  /** For a page from the file's start, which no range was asked for. */
  String describe(Path file, Page page, String callId) {
    String whole = page.describe();
    long bytes = file.toFile().length();
    Known last = known.get(file);
    boolean knows =
        last != null
            && last.results.entrySet().stream()
                .allMatch(result -> isInHistory.test(result.getKey(), result.getValue()));
    if (last != null && knows && whole.length() > WORTH_SHORTENING) {
      if (last.page.equals(page) && last.bytes != bytes && !page.more()) {
        known.put(file, new Known(page, bytes, last.results));
        return "[Its text is as you last read it, but it now has "
            + bytes
            + " bytes in place of "
            + last.bytes
            + ". Its line endings, encoding or formatting have changed."
            + WHOLE;
      }
      if (last.page.equals(page)) {
        return "["
            + (page.more() ? "Lines 1 to " + page.last() + " are" : "It is")
            + " unchanged since you last read it."
            + (page.more() ? " More follows from offset " + (page.last() + 1) + "." : "")
            + WHOLE;
      }
      String changes = page.more() || last.page.more() ? whole : changes(last.page, page);
      if (changes.length() * 3 < whole.length()) {
        Map<String, String> results = new HashMap<>(last.results);
        results.put(callId, changes);
        known.put(file, new Known(page, bytes, results));
        return changes;
      }
    }
    known.put(file, new Known(page, bytes, Map.of(callId, whole)));
    return whole;
  }

  void forget(Path file) {
    known.remove(file);
  }

  private static String changes(Page before, Page after) {
    var text =
        new StringBuilder(
            "[Only what has changed since you last read it, with today's line numbers. A line after - is gone, and one after + is new. It now has "
                + Text.count(after.last(), "line")
                + "."
                + WHOLE);
    int lines = 0;
    for (JsonNode hunk : Patch.between(unnumbered(before), unnumbered(after))) {
      long number = hunk.path("newStart").asLong();
      text.append("\n…");
      for (String line : Json.texts(hunk.path("lines"))) {
        text.append('\n')
            .append(line.startsWith("-") ? "-" : line.substring(0, 1).strip() + number++)
            .append('\t')
            .append(line, 1, line.length());
        lines++;
      }
    }
    return lines >= Patch.MAX_LINES ? after.describe() : text.toString();
  }

  private static String unnumbered(Page page) {
    return Stream.of(page.text().split("\n"))
        .map(line -> line.substring(line.indexOf('\t') + 1) + "\n")
        .collect(joining());
  }
}
