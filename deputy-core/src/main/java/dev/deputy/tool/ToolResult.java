package dev.deputy.tool;

import dev.deputy.model.Block;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a call gives back.
 *
 * @param content what the model sees
 * @param error whether the call failed
 * @param data the same in the shape that hooks and programs expect, if the tool has one
 */
public record ToolResult(List<Block> content, boolean error, @Nullable JsonNode data) {
  public static ToolResult ok(String text) {
    return of(text, false);
  }

  public static ToolResult error(String text) {
    return of(text, true);
  }

  public static ToolResult of(String text, boolean error) {
    return new ToolResult(
        List.of(new Block.Words(text.isBlank() ? "(no output)" : text)), error, null);
  }

  public ToolResult withData(JsonNode value) {
    return new ToolResult(content, error, value);
  }

  /** This result with a note after it; unchanged if the note is empty. */
  public ToolResult and(String note) {
    return note.isBlank()
        ? this
        : new ToolResult(
            Stream.concat(content.stream(), Stream.of(new Block.Words(note))).toList(),
            error,
            data);
  }

  public String text() {
    return Block.textOf(content);
  }
}
