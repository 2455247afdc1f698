package dev.deputy.tool;

import dev.deputy.model.ToolSpec;
import java.io.IOException;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Something that an agent can call. A tool declares its effect and never decides permission.
 *
 * @param <I> the input: a record, which also yields the schema, or {@code JsonNode}
 */
public interface Tool<I> {
  ToolSpec spec();

  Class<I> input();

  /** What running with this input would do. The gates judge it before {@link #run}. */
  Effect effect(I input, ToolContext context);

  /** Does the work. An exception's message goes back to the model as an error. */
  ToolResult run(I input, ToolContext context) throws IOException, InterruptedException;

  /** Whether calls may run beside the other calls of their turn. */
  default boolean concurrent() {
    return false;
  }

  /** A tool that changes something outside, so each call needs an allow rule or an approval. */
  static <I extends Record> Tool<I> of(
      String name, String description, Class<I> input, Function<I, Object> body) {
    return new FunctionTool<>(
        ToolSpec.of(name, description, input), input, (value, unused) -> body.apply(value), false);
  }

  /** As {@link #of}, for a body that needs its session or working folder. */
  static <I extends Record> Tool<I> withContext(
      String name, String description, Class<I> input, BiFunction<I, ToolContext, Object> body) {
    return new FunctionTool<>(ToolSpec.of(name, description, input), input, body, false);
  }

  /** A tool that only looks something up, and runs unasked. */
  static <I extends Record> Tool<I> readOnly(
      String name, String description, Class<I> input, Function<I, Object> body) {
    return new FunctionTool<>(
        ToolSpec.of(name, description, input), input, (value, unused) -> body.apply(value), true);
  }

  /** As {@link #readOnly}, for a body that needs its session or working folder. */
  static <I extends Record> Tool<I> readOnlyWithContext(
      String name, String description, Class<I> input, BiFunction<I, ToolContext, Object> body) {
    return new FunctionTool<>(ToolSpec.of(name, description, input), input, body, true);
  }
}
