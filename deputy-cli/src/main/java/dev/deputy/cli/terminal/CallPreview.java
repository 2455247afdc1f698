package dev.deputy.cli.terminal;

import static java.util.Objects.requireNonNullElse;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.cli.io.Describe;
import dev.deputy.model.Block;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jline.utils.AttributedString;
import tools.jackson.databind.JsonNode;

/** What a call would do, for the person who approves it: the whole command, or the diff. */
final class CallPreview {
  /**
   * Finding the shortest diff takes time by the square of the size. Past this, the new text is
   * shown whole.
   */
  private static final int MAX_LINES_COMPARED = 10_000;

  private static final int CONTEXT = 3;

  private CallPreview() {}

  static List<AttributedString> of(Block.Call call, Path cwd) {
    JsonNode input = call.input();
    return switch (call.name()) {
      case "Bash" -> Styled.lines(Json.text(input, "command").replace("\r", "␍"), Styled.ACCENT);
      case "Edit" -> edit(input, cwd);
      case "Write" ->
          diff(
              input,
              cwd,
              Describe.currentText(Path.of(Json.text(input, "file_path"))),
              Json.text(input, "content"));
      default ->
          input
              .propertyStream()
              .flatMap(
                  member ->
                      Styled.lines(
                          member.getKey()
                              + ": "
                              + requireNonNullElse(
                                  Json.text(member.getValue()), Json.write(member.getValue())),
                          Styled.ACCENT)
                          .stream())
              .toList();
    };
  }

  /** In the file if the text is found there, for line numbers and context. */
  private static List<AttributedString> edit(JsonNode input, Path cwd) {
    String before =
        Describe.currentText(Path.of(Json.text(input, "file_path"))).replace("\r\n", "\n");
    String old = Json.text(input, "old_string");
    String fresh = Json.text(input, "new_string");
    return !old.isEmpty() && before.contains(old)
        ? diff(input, cwd, before, before.replace(old, fresh))
        : diff(input, cwd, old, fresh);
  }

  private static List<AttributedString> diff(
      JsonNode input, Path cwd, String before, String after) {
    List<String> allOld = before.lines().toList();
    List<String> allFresh = after.lines().toList();
    // Equal ends are left out but for their context, so that a small change in a long file is
    // quick.
    int start = Math.max(0, sharedLength(allOld, allFresh) - CONTEXT);
    int end =
        Math.max(
            0,
            sharedLength(
                    allOld.subList(start, allOld.size()).reversed(),
                    allFresh.subList(start, allFresh.size()).reversed())
                - 2 * CONTEXT);
    List<String> fresh = allFresh.subList(start, allFresh.size() - end);
    List<String> old =
        !before.isEmpty() && allOld.size() - start - end + fresh.size() > MAX_LINES_COMPARED
            ? List.of("(all of the old text)")
            : allOld.subList(start, allOld.size() - end);
    AttributedString title =
        Styled.of(
            Disk.shown(cwd, Path.of(Json.text(input, "file_path")))
                + (input.path("replace_all").asBoolean(false) ? ", at every place" : ""),
            Styled.ACCENT);
    List<AttributedString> lines = new ArrayList<>(List.of(title));
    lines.addAll(
        numbered(
            old.isEmpty()
                ? fresh.stream().map(text -> "+" + text).toList()
                : UnifiedDiffUtils.generateUnifiedDiff(
                        "", "", old, DiffUtils.diff(old, fresh), CONTEXT)
                    .stream()
                    .skip(2)
                    .toList(),
            start));
    return lines;
  }

  /** The hunks of a unified diff that begins after this many lines of its file. */
  static List<AttributedString> numbered(List<String> hunks, int start) {
    List<AttributedString> lines = new ArrayList<>();
    int oldNumber = start + 1;
    int newNumber = start + 1;
    for (String line : hunks) {
      if (line.startsWith("@@")) {
        String[] numbers = line.split("\\D+");
        oldNumber = start + Integer.parseInt(numbers[1]);
        newNumber = start + Integer.parseInt(numbers[3]);
        lines.addAll(lines.isEmpty() ? List.of() : List.of(Styled.of("   …", Styled.DIM)));
        continue;
      }
      char sign = line.charAt(0);
      lines.add(
          Styled.of(
              "%4d %c %s".formatted(sign == '-' ? oldNumber : newNumber, sign, line.substring(1)),
              sign == '+' ? Styled.GOOD : sign == '-' ? Styled.BAD : Styled.DIM));
      oldNumber += sign == '+' ? 0 : 1;
      newNumber += sign == '-' ? 0 : 1;
    }
    return lines;
  }

  private static int sharedLength(List<String> one, List<String> other) {
    int length = 0;
    while (length < Math.min(one.size(), other.size())
        && one.get(length).equals(other.get(length))) {
      length++;
    }
    return length;
  }
}
