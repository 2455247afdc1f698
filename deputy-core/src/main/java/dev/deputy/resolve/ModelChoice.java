package dev.deputy.resolve;

import static dev.deputy.resolve.Choices.definition;
import static dev.deputy.resolve.Choices.given;
import static dev.deputy.resolve.Choices.variable;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.Origin;
import dev.deputy.model.Effort;
import dev.deputy.project.Project;
import dev.deputy.provider.ModelRef;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Settles an agent's model and effort. */
record ModelChoice(
    Project project,
    AgentDefinition agent,
    @Nullable RunSpec parent,
    Overrides call,
    Choices choices) {
  ModelRef model() {
    if (call.pinned() != null) {
      return call.pinned();
    }
    ModelRef model = parent == null ? forMain() : forSubagent(parent.model());
    choices.settle(model);
    return model;
  }

  private ModelRef forMain() {
    Host host = project.host;
    String name =
        choices.first(
            "model",
            "sonnet",
            given("--model", project.options.model),
            definition("inherit".equals(agent.model()) ? null : agent.model()),
            variable(host, "DEPUTY_MODEL"),
            variable(host, "ANTHROPIC_MODEL"),
            given("the model setting", project.settings.model()),
            variable(host, "ANTHROPIC_DEFAULT_MODEL"));
    // An alias in a file must not move a session off the provider that the user chose.
    ModelRef usual =
        Stream.<@Nullable String>of(
                host.variable("DEPUTY_MODEL"),
                host.variable("ANTHROPIC_MODEL"),
                project.settings.usersOwnModel())
            .flatMap(Stream::ofNullable)
            .filter(chosen -> project.options.model == null)
            .findFirst()
            .map(chosen -> project.modelNames.resolve(chosen, null))
            .filter(chosen -> !chosen.provider().equals(ModelRef.ANTHROPIC))
            .orElse(null);
    return project.modelNames.resolve(requireNonNullElse(name, "sonnet"), usual);
  }

  private ModelRef forSubagent(ModelRef parents) {
    boolean researcher = agent.origin().source() == Origin.Source.BUILT_IN && !agent.resumable();
    Choices.Choice<String> variable = variable(project.host, "CLAUDE_CODE_SUBAGENT_MODEL");
    String wanted = "inherit".equals(variable.value()) ? null : variable.value();
    String name =
        choices.first(
            "model",
            "",
            given(variable.source(), project.variables.subagentModelIsForced() ? wanted : null),
            given("the call", call.model()),
            definition(agent.model()),
            given(variable.source(), researcher ? null : wanted),
            given("the parent", "inherit"));
    ModelRef model = project.modelNames.resolve(requireNonNull(name), parents);
    return researcher
            && agent.name().equals("Explore")
            && project.modelNames.outranks(model, "opus")
        ? project.modelNames.resolve("opus", model)
        : model;
  }

  @Nullable Effort effort() {
    return choices.first(
        "effort",
        "medium, or the nearest that the model takes",
        level(variable(project.host, "CLAUDE_CODE_EFFORT_LEVEL")),
        given("the call", call.effort()),
        given("--effort", parent == null ? project.options.effort : null),
        definition(agent.effort()),
        parent == null
            ? level(given("the effortLevel setting", project.settings.effortLevel()))
            : given("the parent", parent.effort()));
  }

  private static Choices.Choice<Effort> level(Choices.Choice<String> choice) {
    String written = choice.value();
    Effort effort = written == null ? null : Json.constant(Effort.class, written);
    if (effort == null && written != null && !written.matches("auto|unset")) {
      throw new DeputyException(
          choice.source()
              + " is '"
              + written
              + "'. Use one of "
              + String.join(", ", Json.names(Effort.class))
              + ".");
    }
    return given(choice.source(), effort);
  }
}
