package dev.deputy.run;

import dev.deputy.model.ToolSpec;
import dev.deputy.tool.Effect;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A checklist. The history holds it, and a front end shows it from the call. */
record TodoTool() implements Tool<TodoTool.Input> {
  enum Status {
    PENDING,
    IN_PROGRESS,
    COMPLETED
  }

  record Item(String content, Status status, @Nullable String activeForm) {}

  record Input(List<Item> todos) {}

  private static final ToolSpec SPEC =
      ToolSpec.of(
          "TodoWrite",
          "Replaces your checklist, which the user sees. For work of many steps.",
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
    return Effect.NONE;
  }

  @Override
  public ToolResult run(Input input, ToolContext context) {
    return ToolResult.ok(
        input.todos.stream().filter(item -> item.status == Status.COMPLETED).count()
            + " of "
            + input.todos.size()
            + " done.");
  }
}
