package dev.deputy.cli.terminal;

import static java.util.Objects.requireNonNullElse;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.TextFile;
import dev.deputy.model.Block;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jline.utils.AttributedString;
import tools.jackson.databind.JsonNode;

/** What a call would do, for the person who approves it: the whole command, or the diff. */
final class CallPreview {
  /**
   * Finding the shortest diff takes time by the square of the size. Past this, the new text is
   * shown whole.
   */
  private static final int MAX_LINES_COMPARED = 10_000;

  private CallPreview() {}

  static List<AttributedString> of(Block.Call call, Path cwd) {
    JsonNode input = call.input();
    return switch (call.name()) {
      case "Bash" -> Styled.lines(Json.text(input, "command").replace("\r", "␍"), Styled.ACCENT);
      case "Edit" ->
          diff(input, cwd, Json.text(input, "old_string"), Json.text(input, "new_string"));
      case "Write" ->
          diff(
              input,
              cwd,
              current(Path.of(Json.text(input, "file_path"))),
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

  private static String current(Path file) {
    try {
      return Files.exists(file) ? TextFile.read(file, 64 << 20).text() : "";
    } catch (IOException e) {
      return "(" + DeputyException.describe(e) + ")";
    }
  }

  private static List<AttributedString> diff(
      JsonNode input, Path cwd, String before, String after) {
    List<String> fresh = after.lines().toList();
    List<String> old =
        before.lines().count() + fresh.size() > MAX_LINES_COMPARED && !before.isEmpty()
            ? List.of("(all of the old text)")
            : before.lines().toList();
    AttributedString title =
        Styled.of(
            Disk.shown(cwd, Path.of(Json.text(input, "file_path")))
                + (input.path("replace_all").asBoolean(false) ? ", at every place" : ""),
            Styled.ACCENT);
    Stream<String> hunks =
        old.isEmpty()
            ? fresh.stream().map(line -> "+" + line)
            : UnifiedDiffUtils.generateUnifiedDiff("", "", old, DiffUtils.diff(old, fresh), 3)
                .stream()
                .skip(3)
                .map(line -> line.startsWith("@@") ? "…" : line);
    return Stream.concat(
            Stream.of(title),
            hunks.map(
                line ->
                    Styled.of(
                        line.charAt(0) + " " + line.substring(1),
                        line.startsWith("+")
                            ? Styled.GOOD
                            : line.startsWith("-") ? Styled.BAD : Styled.DIM)))
        .toList();
  }
}
