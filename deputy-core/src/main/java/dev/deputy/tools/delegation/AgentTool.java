package dev.deputy.tools.delegation;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Doc;
import dev.deputy.definition.Catalog;
import dev.deputy.model.Effort;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.ports.SpawnRequest;
import dev.deputy.ports.Subagents;
import dev.deputy.resolve.Overrides;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands a task to a subagent. The list of agents is in the history, so that this description never
 * changes.
 */
public record AgentTool(
    Subagents subagents, Reports reports, Supplier<Catalog> catalog, Predicate<String> isModelAlias)
    implements BuiltInTool<AgentTool.Input> {
  enum Isolation {
    WORKTREE
  }

  record Input(
      @Doc("3 to 5 words, for the user") @Nullable String description,
      String prompt,
      @Doc(
              "A listed agent; default general-purpose. \"fork\" is a copy of you that knows this conversation")
          @Nullable String subagent_type,
      @Doc("sonnet, opus, haiku or fable; rarely needed") @Nullable String model,
      @Nullable Effort effort,
      @Doc("Default true: you go on, and the report arrives later. False waits for it")
          @Nullable Boolean run_in_background,
      @Doc("Work in a separate copy of the git repository") @Nullable Isolation isolation) {}

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "Agent",
          """
      Hands a task to a subagent with its own context window; only its report comes back. Delegate when an agent's description fits the task, \
      or when the work would fill your context with text that you need only the gist of: long logs, test runs, wide searches, many documents. \
      Do small lookups yourself. The subagent has not seen this conversation and cannot ask questions, so the brief must give the goal, the paths, \
      the constraints, whether to change files, and what to report. Start independent tasks in one turn: they run side by side. \
      The runtime adds a receipt after each report; where the two disagree, believe the receipt. The user sees neither, so pass on what matters.""",
          Input.class,
          Trait.DELEGATES);

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  /** Rules see the agent's real name, however the model spelt it. */
  @Override
  public Effect effect(Input input, ToolContext context) {
    return new Effect.Harmless(
        type(input).equals(SpawnRequest.FORK)
            ? SpawnRequest.FORK
            : catalog.get().get(type(input)).name());
  }

  @Override
  public ToolResult run(Input input, ToolContext context) throws InterruptedException {
    if (input.prompt.strip().equals("?") && !type(input).equals(SpawnRequest.FORK)) {
      return ToolResult.ok(catalog.get().get(type(input)).description());
    }
    String model = input.model == null || input.model.isBlank() ? null : input.model;
    if (model != null && !isModelAlias.test(model)) {
      return ToolResult.error("model must be sonnet, opus, haiku or fable, or be left out.");
    }
    var request =
        new SpawnRequest(
            type(input),
            requireNonNullElse(input.description, input.prompt),
            input.prompt,
            Overrides.asked(model, input.effort, input.run_in_background, input.isolation != null),
            context.callId(),
            SpawnRequest.Reporting.CALL,
            null);
    return reports.resultOf(subagents.start(request), context);
  }

  private static String type(Input input) {
    return input.subagent_type == null || input.subagent_type.isBlank()
        ? "general-purpose"
        : input.subagent_type;
  }
}
