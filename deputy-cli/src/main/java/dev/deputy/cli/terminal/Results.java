package dev.deputy.cli.terminal;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.model.Block;
import dev.deputy.tool.ToolResult;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jline.utils.AttributedString;
import tools.jackson.databind.JsonNode;

/** Shows what a call did in a few lines, and keeps the rest for Ctrl-O. */
final class Results {
  private static final int DIFF_LINES = 14;
  private static final int OUTPUT_LINES = 5;
  private static final int KEPT = 50;

  private final Deque<List<AttributedString>> folded = new ArrayDeque<>();

  /** An edit's diff or a command's output; nothing for other calls. */
  List<AttributedString> of(Block.Call call, ToolResult result, String title, int width) {
    JsonNode hunks = result.data() == null ? Json.array() : result.data().path("structuredPatch");
    if (result.data() != null && result.data().has("backgroundTaskId")) {
      return List.of(Styled.of("  in the background · /tasks shows its output", Styled.DIM));
    }
    if (call.name().equals("Bash")) {
      return output(title, result.text(), result.error(), width);
    }
    List<AttributedString> diff =
        CallPreview.numbered(
            hunks
                .valueStream()
                .flatMap(
                    hunk ->
                        Stream.concat(
                            Stream.of(
                                "@@ -"
                                    + hunk.path("oldStart").asInt()
                                    + ",0 +"
                                    + hunk.path("newStart").asInt()),
                            Json.texts(hunk.path("lines")).stream()))
                .toList(),
            0);
    return fold(title, diff, diff.subList(0, Math.min(DIFF_LINES, diff.size())), width);
  }

  /** Its end says most. */
  List<AttributedString> output(String title, String text, boolean failed, int width) {
    List<AttributedString> all =
        text.equals("(no output)") || text.isBlank()
            ? List.of()
            : Styled.lines(
                text.stripTrailing().replaceAll("\\e\\[[\\d;]*m", "").indent(2).stripTrailing(),
                failed ? Styled.BAD : Styled.DIM);
    return fold(title, all, all.subList(Math.max(0, all.size() - OUTPUT_LINES), all.size()), width);
  }

  private List<AttributedString> fold(
      String title, List<AttributedString> all, List<AttributedString> part, int width) {
    List<AttributedString> shown =
        new ArrayList<>(part.stream().map(line -> Styled.cut(line, width)).toList());
    if (!shown.equals(all)) {
      folded.push(Stream.concat(Stream.of(Styled.of(title, Styled.BOLD)), all.stream()).toList());
      shown.add(
          Styled.of(
              "  … " + Text.count(all.size(), "line") + " in all · Ctrl-O shows them", Styled.DIM));
    }
    if (folded.size() > KEPT) {
      folded.removeLast();
    }
    return shown;
  }

  /** The latest that was folded; each further call goes one back. */
  List<AttributedString> expand() {
    return requireNonNullElse(
        folded.poll(), List.of(Styled.of("Nothing more is folded.", Styled.DIM)));
  }
}
