package dev.deputy.run;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.model.ToolSpec;
import dev.deputy.tool.Effect;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Asks the user to choose. The front end answers by approving the call with {@code answers} added
 * to its input.
 */
record AskUserTool() implements Tool<JsonNode> {
  record Option(String label, @Nullable String description) {}

  record Question(
      String question,
      @Nullable String header,
      List<Option> options,
      @Nullable Boolean multiSelect) {}

  record Input(List<Question> questions) {}

  private static final ToolSpec SPEC =
      ToolSpec.of(
          "AskUserQuestion",
          "Asks the user up to 4 questions of 2 to 4 options each. Only for choices that are theirs to make.",
          Input.class);

  @Override
  public ToolSpec spec() {
    return SPEC;
  }

  @Override
  public Class<JsonNode> input() {
    return JsonNode.class;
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
