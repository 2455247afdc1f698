package dev.deputy.tool;

import dev.deputy.base.Json;
import dev.deputy.model.ToolSpec;
import java.util.function.BiFunction;

/** A tool made from a function. A result that is not text goes to the model as JSON. */
record FunctionTool<I>(
    ToolSpec spec, Class<I> input, BiFunction<I, ToolContext, Object> body, boolean concurrent)
    implements Tool<I> {
  @Override
  public Effect effect(I value, ToolContext context) {
    return concurrent ? Effect.NONE : new Effect.External("", false);
  }

  @Override
  public ToolResult run(I value, ToolContext context) {
    Object result = body.apply(value, context);
    return result instanceof ToolResult whole
        ? whole
        : ToolResult.ok(result instanceof String text ? text : Json.write(result));
  }
}
