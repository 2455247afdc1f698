package dev.deputy.tools.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.Json;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.jgit.diff.HistogramDiff;
import org.eclipse.jgit.diff.RawText;
import org.eclipse.jgit.diff.RawTextComparator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** A change as numbered hunks, in the shape that hooks know as {@code structuredPatch}. */
final class Patch {
  private static final int CONTEXT = 3;
  static final int MAX_LINES = 2000;

  private Patch() {}

  static JsonNode between(String before, String after) {
    var old = new RawText(before.getBytes(UTF_8));
    var fresh = new RawText(after.getBytes(UTF_8));
    List<org.eclipse.jgit.diff.Edit> edits =
        new HistogramDiff().diff(RawTextComparator.DEFAULT, old, fresh);
    ArrayNode hunks = Json.array();
    int room = MAX_LINES;
    for (int next = 0; next < edits.size() && room > 0; ) {
      int oldStart = Math.max(0, edits.get(next).getBeginA() - CONTEXT);
      int newStart = edits.get(next).getBeginB() - (edits.get(next).getBeginA() - oldStart);
      List<String> lines = new ArrayList<>();
      int at = oldStart;
      int growth = 0;
      do {
        var edit = edits.get(next++);
        add(" ", old, at, edit.getBeginA(), lines);
        add("-", old, edit.getBeginA(), edit.getEndA(), lines);
        add("+", fresh, edit.getBeginB(), edit.getEndB(), lines);
        at = edit.getEndA();
        growth += edit.getLengthB() - edit.getLengthA();
      } while (next < edits.size() && edits.get(next).getBeginA() - at <= 2 * CONTEXT);
      int end = Math.min(old.size(), at + CONTEXT);
      add(" ", old, at, end, lines);
      hunks.add(
          Json.object(
              "oldStart",
              oldStart + 1,
              "oldLines",
              end - oldStart,
              "newStart",
              newStart + 1,
              "newLines",
              end - oldStart + growth,
              "lines",
              lines.subList(0, Math.min(room, lines.size()))));
      room -= lines.size();
    }
    return hunks;
  }

  private static void add(String sign, RawText text, int from, int to, List<String> lines) {
    for (int line = from; line < to; line++) {
      lines.add(sign + text.getString(line).replace("\r", ""));
    }
  }
}
