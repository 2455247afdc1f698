package dev.deputy.tools.files;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.util.Walk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What Grep finds in one file, or in the text of a document.
 *
 * @param places for a document, where each page or sheet starts
 * @param skipped why some of it went unsearched, or null
 */
record FileMatches(
    int count,
    List<FileSearch.Line> lines,
    NavigableMap<Long, String> places,
    @Nullable String skipped) {

  private static final Pattern DOCUMENT =
      Pattern.compile("(?i)pdf|doc[xm]?|xls[xm]?|pptx?|od[tsp]|rtf|eml|msg");

  static FileMatches of(Walk.Found file, FileSearch.Query query, TextCache cache, byte[] scratch) {
    String name = file.path().toString();
    boolean document = DOCUMENT.matcher(name.substring(name.lastIndexOf('.') + 1)).matches();
    FileSearch plain =
        document ? null : new FileSearch(query, file.path(), file.attributes().size(), scratch);
    if (plain != null && !FileSearch.NOT_UTF8.equals(plain.skipped)) {
      return new FileMatches(
          plain.matches, plain.lines, Collections.emptyNavigableMap(), plain.skipped);
    }
    try {
      Path copy = cache.copyOf(file.path());
      var search = new FileSearch(query.keepingALine(), copy, Files.size(copy), scratch);
      NavigableMap<Long, String> places =
          document ? TextCache.places(copy) : Collections.emptyNavigableMap();
      return new FileMatches(
          search.matches,
          search.lines,
          places,
          places.values().stream().anyMatch(place -> place.endsWith(", a scan"))
              ? "its scanned pages"
              : search.skipped);
    } catch (IOException | DeputyException e) {
      return new FileMatches(
          plain == null ? 0 : plain.matches,
          List.of(),
          Collections.emptyNavigableMap(),
          Text.line(
              DeputyException.describe(e).replace(name, "it").replaceFirst("(?s)\\. .*", ""), 80));
    }
  }

  /** Such as "[Page 3] "; empty in a plain file. */
  String placeOf(FileSearch.Line line) {
    var place = places.floorEntry(line.number());
    return place == null ? "" : "[" + place.getValue() + "] ";
  }
}
