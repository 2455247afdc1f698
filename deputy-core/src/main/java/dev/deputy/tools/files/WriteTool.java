package dev.deputy.tools.files;

import dev.deputy.model.ToolSpec;
import dev.deputy.tool.Effect;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.io.IOException;

/** Creates or replaces a file. */
public record WriteTool(SeenFiles seen) implements Tool<WriteTool.Input> {
  record Input(String file_path, String content) {}

  private static final ToolSpec SPEC =
      ToolSpec.of(
          "Write",
          "Creates or replaces a text file, and any missing folders. Read an existing file first. Prefer Edit for a small change.",
          Input.class);

  @Override
  public ToolSpec spec() {
    return SPEC;
  }

  @Override
  public Class<Input> input() {
    return Input.class;
  }

  @Override
  public Effect effect(Input input, ToolContext context) {
    return new Effect.Writes(context.resolve(input.file_path));
  }

  @Override
  public ToolResult run(Input input, ToolContext context) throws IOException {
    return FileChange.apply(
        input.file_path,
        context,
        seen,
        (file, old) -> {
          if (old == null) {
            return input.content;
          }
          if (!old.text().isEmpty()) {
            seen.requireCurrent(file);
          }
          return old.withLineEndings(input.content);
        });
  }
}
