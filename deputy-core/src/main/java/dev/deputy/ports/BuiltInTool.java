package dev.deputy.ports;

import dev.deputy.model.ToolSpec;
import dev.deputy.tool.Effect;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolContext;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One of Deputy's own tools. Its declaration says all that never changes about it. */
public interface BuiltInTool<I> extends Tool<I> {
  /** What the loop and the gates must know of a tool beyond a call's effect. */
  enum Trait {
    /** It may run beside the other calls of its turn. */
    CONCURRENT,
    /** It may wait for a subagent, so its caller gives up its slot meanwhile. */
    DELEGATES,
    /** It must not run twice after a crash, though it changes no file. */
    NOT_REPEATABLE,
    /** It shows the model a file. */
    SHOWS_FILE,
    MAIN_ONLY;

    public boolean isOf(@Nullable Tool<?> tool) {
      return tool instanceof BuiltInTool<?> own && own.declaration().traits().contains(this);
    }
  }

  /** A tool's spec, input type and traits. */
  record Declaration<I>(ToolSpec spec, Class<I> input, Set<Trait> traits) {
    public static <I extends Record> Declaration<I> of(
        String name, String description, Class<I> input, Trait... traits) {
      return new Declaration<>(ToolSpec.of(name, description, input), input, Set.of(traits));
    }

    /** These inputs are still taken, from models that know them, but cost no tokens. */
    public Declaration<I> hiding(String... inputs) {
      JsonNode schema = spec.schema().deepCopy();
      schema.withObject("properties").remove(List.of(inputs));
      return new Declaration<>(
          new ToolSpec(spec.name(), spec.description(), schema), input, traits);
    }
  }

  Declaration<I> declaration();

  /**
   * Throws what the call would, as far as that can be told without doing it, so that nobody is
   * asked in vain.
   */
  default void rehearse(I input, ToolContext context) throws IOException {}

  @Override
  default ToolSpec spec() {
    return declaration().spec();
  }

  @Override
  default Class<I> input() {
    return declaration().input();
  }

  @Override
  default boolean concurrent() {
    return declaration().traits().contains(Trait.CONCURRENT);
  }

  @Override
  default Effect effect(I input, ToolContext context) {
    return Effect.NONE;
  }
}
