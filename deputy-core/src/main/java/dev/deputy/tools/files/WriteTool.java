package dev.deputy.tools.files;

import dev.deputy.base.Disk;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.io.IOException;

/** Creates or replaces a file. */
public record WriteTool(SeenFiles seen) implements BuiltInTool<WriteTool.Input> {
  record Input(String file_path, String content) {}

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "Write",
          "Creates or replaces a text file, and any missing folders. Read an existing file first. Prefer Edit for a small change.",
          Input.class);

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  @Override
  public Effect effect(Input input, ToolContext context) {
    return new Effect.Writes(context.resolve(input.file_path));
  }

  @Override
  public ToolResult run(Input input, ToolContext context) throws IOException {
    return FileChange.apply(input.file_path, context, seen, editor(input));
  }

  @Override
  public void rehearse(Input input, ToolContext context) throws IOException {
    FileChange.changed(Disk.real(context.resolve(input.file_path)), editor(input));
  }

  private FileChange.Editor editor(Input input) {
    return (file, old) -> {
      if (old == null) {
        return input.content;
      }
      if (!old.text().isEmpty()) {
        seen.requireCurrent(file);
      }
      return old.withLineEndings(input.content);
    };
  }
}
