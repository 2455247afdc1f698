package dev.deputy.guard;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.tool.ToolResult;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A result as hooks get it in {@code tool_response}, and as they give it back. */
final class ToolResponse {
  private static final Pattern NUMBERED = Pattern.compile("(?md)^\\d+\\t(.*)$");

  private ToolResponse() {}

  static JsonNode of(Block.Call call, ToolResult result, long millis) {
    JsonNode input = call.input();
    JsonNode data = requireNonNullElse(result.data(), Json.object("content", result.text()));
    if (!(data.deepCopy() instanceof ObjectNode response)) {
      return data;
    }
    return switch (call.name()) {
      case "Read" -> read(input, result.text());
      case "Edit" ->
          response
              .put("oldString", Json.text(input, "old_string"))
              .put("newString", Json.text(input, "new_string"))
              .put("replaceAll", input.path("replace_all").asBoolean(false))
              .put("userModified", false);
      case "Write" -> response.put("content", Json.text(input, "content"));
      case "Glob", "WebFetch" -> response.put("durationMs", millis);
      default -> response;
    };
  }

  private static JsonNode read(JsonNode input, String text) {
    List<String> lines = NUMBERED.matcher(text).results().map(line -> line.group(1)).toList();
    return Json.object(
        "type",
        "text",
        "file",
        Json.object(
            "filePath",
            input.path("file_path"),
            "content",
            lines.isEmpty() ? text : String.join("\n", lines),
            "numLines",
            lines.size(),
            "startLine",
            Math.max(1, input.path("offset").asLong(1))));
  }

  /** The text in a replacement, which has the shape of the response that it replaces. */
  static String textOf(JsonNode output) {
    if (output.isArray() && output.valueStream().allMatch(block -> block.has("text"))) {
      return output.valueStream().map(block -> Json.text(block, "text")).collect(joining("\n\n"));
    }
    return Stream.of("", "/content", "/stdout", "/file/content", "/result")
        .map(output::at)
        .filter(JsonNode::isString)
        .map(JsonNode::stringValue)
        .findFirst()
        .orElseGet(() -> Json.write(output));
  }
}
