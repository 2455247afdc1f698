package dev.deputy.cli.acp;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.cli.io.Describe;
import dev.deputy.model.Block;
import dev.deputy.tool.ToolResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** How a call and its result look in an editor. */
final class ToolCalls {
  private static final int SHOWN = 20_000;

  private ToolCalls() {}

  /**
   * @param subagent its name; empty for the main agent
   */
  static ObjectNode describe(Block.Call call, String subagent, Path cwd) {
    String file =
        Json.text(call.input(), call.input().has("notebook_path") ? "notebook_path" : "file_path");
    String kind =
        switch (call.name()) {
          case "Read" -> "read";
          case "Edit", "Write", "NotebookEdit" -> "edit";
          case "Glob", "Grep", "ToolSearch" -> "search";
          case "Bash" -> "execute";
          case "WebFetch", "WebSearch" -> "fetch";
          case "Agent", "TodoWrite" -> "think";
          case "EnterPlanMode", "ExitPlanMode" -> "switch_mode";
          default -> "other";
        };
    return Json.object(
        "title",
        (subagent.isEmpty() ? "" : subagent + " › ") + Describe.call(call, cwd),
        "kind",
        kind,
        "rawInput",
        call.input(),
        "locations",
        file.isEmpty() || file.indexOf(0) >= 0
            ? null
            : List.of(Json.object("path", cwd.resolve(file))));
  }

  /** What the person who approves it must see: the whole command, the plan or the diff. */
  static List<JsonNode> preview(Block.Call call) {
    JsonNode input = call.input();
    String file = Json.text(input, "file_path");
    return List.of(
        switch (call.name()) {
          case "Edit" -> diff(file, Json.text(input, "old_string"), Json.text(input, "new_string"));
          case "Write" ->
              diff(
                  file,
                  Files.exists(Path.of(file)) ? Describe.currentText(Path.of(file)) : null,
                  Json.text(input, "content"));
          case "ExitPlanMode" ->
              Json.object("type", "content", "content", Updates.text(Json.text(input, "plan")));
          default ->
              words(call.name().equals("Bash") ? Json.text(input, "command") : Json.write(input));
        });
  }

  static List<JsonNode> result(Block.Call call, ToolResult result) {
    JsonNode data = result.data();
    if (data == null || !data.has("originalFile") || !call.name().matches("Edit|Write")) {
      return List.of(words(Text.ends(result.text(), SHOWN)));
    }
    boolean edit = call.name().equals("Edit");
    return List.of(
        diff(
            Json.text(data, "filePath"),
            Json.text(edit ? call.input().path("old_string") : data.path("originalFile")),
            Json.text(call.input(), edit ? "new_string" : "content")));
  }

  static JsonNode words(String text) {
    return Json.object("type", "content", "content", Updates.text(Updates.verbatim(text)));
  }

  private static JsonNode diff(String file, @Nullable String before, String after) {
    return Json.object("type", "diff", "path", file, "oldText", before, "newText", after);
  }
}
