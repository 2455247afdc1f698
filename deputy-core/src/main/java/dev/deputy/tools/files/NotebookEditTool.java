package dev.deputy.tools.files;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Replaces, inserts or deletes one cell of a notebook. */
public record NotebookEditTool(SeenFiles seen) implements BuiltInTool<NotebookEditTool.Input> {
  enum CellType {
    CODE,
    MARKDOWN
  }

  enum Mode {
    REPLACE,
    INSERT,
    DELETE
  }

  record Input(
      String notebook_path,
      @Nullable String new_source,
      @Nullable String cell_id,
      @Nullable CellType cell_type,
      @Nullable Mode edit_mode) {}

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "NotebookEdit",
          "Replaces or deletes a Jupyter cell, or inserts one after cell_id (without it, first).",
          Input.class);

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  @Override
  public Effect effect(Input input, ToolContext context) {
    return new Effect.Writes(context.resolve(input.notebook_path));
  }

  @Override
  public ToolResult run(Input input, ToolContext context) throws IOException {
    return FileChange.apply(
        input.notebook_path,
        context,
        seen,
        (file, old) -> {
          if (old == null) {
            throw new NoSuchFileException(file.toString());
          }
          seen.requireCurrent(file);
          Notebook notebook = Notebook.parse(old.text(), file);
          int index =
              input.cell_id == null && input.edit_mode == Mode.INSERT
                  ? -1
                  : notebook.indexOf(requireNonNullElse(input.cell_id, ""));
          switch (requireNonNullElse(input.edit_mode, Mode.REPLACE)) {
            case DELETE -> notebook.cells().remove(index);
            case REPLACE -> fill((ObjectNode) notebook.cells().path(index), input);
            case INSERT -> {
              ObjectNode cell =
                  Json.object(
                      "cell_type",
                      "code",
                      "id",
                      notebook.json().path("nbformat_minor").asInt(0) >= 5 ? Disk.randomId() : null,
                      "metadata",
                      Json.object());
              notebook.cells().insert(index + 1, cell);
              fill(cell, input);
            }
          }
          return old.withLineEndings(notebook.save());
        });
  }

  /** The old outputs belong to the old source, so they go. */
  private static void fill(ObjectNode cell, Input input) throws IOException {
    if (input.new_source == null) {
      throw new IOException("new_source is required.");
    }
    if (input.cell_type != null) {
      cell.put("cell_type", Json.name(input.cell_type));
    }
    cell.set("source", Json.tree(List.of(input.new_source.split("(?<=\n)"))));
    if (Json.text(cell, "cell_type").equals("code")) {
      cell.putNull("execution_count").putArray("outputs");
    } else {
      cell.remove(List.of("execution_count", "outputs"));
    }
  }
}
