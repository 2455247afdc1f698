package dev.deputy.tools.files;

import dev.deputy.base.Disk;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.nio.file.Path;

/** Creates or replaces a file. */
public record WriteTool(SeenFiles seen) implements BuiltInTool<WriteTool.Input> {
  record Input(String file_path, String content) {}

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "Write",
          "Creates or replaces a file, and any missing folders. Read an existing file first. Prefer Edit for a small change. A new .docx is made from Markdown, an .xlsx from CSV or Markdown tables.",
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
    Path target = Disk.real(context.resolve(input.file_path));
    if (!OfficeWrite.applies(target)) {
      return FileChange.apply(input.file_path, context, seen, editor(input));
    }
    ToolResult result =
        FileChange.carryOut(
            input.file_path,
            context,
            seen,
            file -> {
              OfficeWrite.check(file, seen);
              return new FileChange.Change(
                  OfficeWrite.bytes(file, input.content), "", input.content);
            });
    if (!result.error()) {
      seen.noteOwnWork(target);
    }
    return result;
  }

  @Override
  public void rehearse(Input input, ToolContext context) throws IOException {
    Path file = Disk.real(context.resolve(input.file_path));
    if (OfficeWrite.applies(file)) {
      OfficeWrite.check(file, seen);
    } else {
      FileChange.changed(file, seen, editor(input));
    }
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
