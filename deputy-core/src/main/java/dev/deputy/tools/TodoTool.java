package dev.deputy.tools;

import dev.deputy.ports.BuiltInTool;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A checklist. The history holds it, and a front end shows it from the call. */
record TodoTool() implements BuiltInTool<TodoTool.Input> {
  enum Status {
    PENDING,
    IN_PROGRESS,
    COMPLETED
  }

  record Item(String content, Status status, @Nullable String activeForm) {}

  record Input(List<Item> todos) {}

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "TodoWrite",
          "Replaces your checklist, which the user sees. For work of many steps.",
          Input.class);

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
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
