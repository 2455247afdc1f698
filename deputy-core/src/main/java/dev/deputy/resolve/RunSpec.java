package dev.deputy.resolve;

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
 * Everything that governs one agent, as the resolver settled it.
 *
 * @param mode the mode that it asks for, before its parent's has its say
 * @param hooks its own, and its ancestors' guards
 * @param outsideTools under {@code writes}, the tool lists that must each name a tool that Deputy
 *     cannot see into
 * @param trusted whether its file may run and grant things
 * @param sources each value with where it came from, for {@code agents explain}
 * @param notices what the user should know of how it was settled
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
    List<Setting> sources,
    List<String> notices) {
  /** What an agent needs to use its memory. */
  static final List<String> MEMORY_TOOLS = List.of("Read", "Write", "Edit");

  /** The tools and servers that one file spells out. */
  public record Named(ToolList tools, JsonNode servers) {}

  /** Whether every file with {@code writes} above it spells out this tool. */
  public boolean namesOutsideTool(String name) {
    return outsideTools.stream().allMatch(named -> named.tools().names(name));
  }

  /** Read, Write and Edit, where the agent has them only because it has a memory. */
  public Set<String> memoryOnly() {
    return memory == null
        ? Set.of()
        : MEMORY_TOOLS.stream().filter(tool -> !tools.has(tool)).collect(Collectors.toSet());
  }
}
