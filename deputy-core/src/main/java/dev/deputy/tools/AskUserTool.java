package dev.deputy.tools;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.model.ToolSpec;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Asks the user to choose. The front end answers by approving the call with {@code answers} added
 * to its input.
 */
record AskUserTool() implements BuiltInTool<JsonNode> {
  record Option(String label, @Nullable String description) {}

  record Question(
      String question,
      @Nullable String header,
      List<Option> options,
      @Nullable Boolean multiSelect) {}

  record Input(List<Question> questions) {}

  private static final Declaration<JsonNode> DECLARATION =
      new Declaration<>(
          ToolSpec.of(
              "AskUserQuestion",
              "Asks the user up to 4 questions of 2 to 4 options each. Only for choices that are theirs to make.",
              Input.class),
          JsonNode.class,
          Set.of(Trait.MAIN_ONLY));

  @Override
  public Declaration<JsonNode> declaration() {
    return DECLARATION;
  }

  @Override
  public Effect effect(JsonNode input, ToolContext context) {
    if (Json.read(input, Input.class).questions.isEmpty()) {
      throw new DeputyException("Ask at least one question.");
    }
    return new Effect.Asks();
  }

  @Override
  public ToolResult run(JsonNode input, ToolContext context) {
    return input.path("answers").isEmpty()
        ? ToolResult.error("The user gave no answer.")
        : ToolResult.ok("The user answered: " + Json.write(input.path("answers")));
  }
}
