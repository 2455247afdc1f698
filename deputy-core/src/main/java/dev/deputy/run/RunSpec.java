package dev.deputy.run;

import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.Budget;
import dev.deputy.definition.Setting;
import dev.deputy.hook.Hook;
import dev.deputy.model.Effort;
import dev.deputy.permission.ToolList;
import dev.deputy.permission.WriteScope;
import dev.deputy.provider.ModelRef;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Everything that governs one agent, as the {@link Resolver} settled it.
 *
 * @param mode the mode that it asks for, before its parent's has its say
 * @param hooks its own, and its ancestors' guards
 * @param outsideTools under {@code writes}, the tool lists that must each name a tool that Deputy
 *     cannot see into
 * @param trusted whether its file may run and grant things
 * @param sources each value with where it came from, for {@code agents explain}
 */
public record RunSpec(
    AgentDefinition agent,
    int depth,
    ModelRef model,
    @Nullable Effort effort,
    @Nullable PermissionMode mode,
    ToolList tools,
    List<String> builtInTools,
    List<WriteScope> scopes,
    List<Hook> hooks,
    List<RunSpec.Named> outsideTools,
    @Nullable Path memory,
    @Nullable Integer maxTurns,
    @Nullable Budget budget,
    @Nullable JsonNode outputSchema,
    boolean background,
    boolean worktree,
    boolean fork,
    boolean trusted,
    List<Setting> sources) {
  /** The tools and servers that one file spells out. */
  public record Named(ToolList tools, JsonNode servers) {}

  /** Read, Write and Edit, where the agent has them only because it has a memory. */
  Set<String> memoryOnly() {
    return memory == null
        ? Set.of()
        : Resolver.MEMORY_TOOLS.stream()
            .filter(tool -> !tools.has(tool))
            .collect(Collectors.toSet());
  }
}
