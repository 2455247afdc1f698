package dev.deputy.tools.mcp;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.Doc;
import dev.deputy.base.Json;
import dev.deputy.model.ToolSpec;
import dev.deputy.tool.Effect;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolNames;
import dev.deputy.tool.ToolResult;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Gives the schemas of tools that are only named up front. They are called through {@link #CALLER},
 * so the list of tools, and with it the prompt cache, stays as it is on any provider.
 */
public record ToolSearchTool(List<McpTool> deferred) implements Tool<ToolSearchTool.Input> {
  record Input(@Doc("Keywords, or select:NAME,NAME") String query, @Nullable Integer max_results) {}

  /**
   * The engine unwraps a call of this into a call of the tool that it names, ahead of the gates.
   */
  public record Wrapped(String name, ObjectNode input) {}

  public static final String CALLER = "McpCall";

  public static ToolSpec caller() {
    return ToolSpec.of(
        CALLER, "Calls an MCP tool. Get its input schema with ToolSearch first.", Wrapped.class);
  }

  @Override
  public ToolSpec spec() {
    return ToolSpec.of(
        "ToolSearch",
        "Finds MCP tools, and gives their descriptions and input schemas.",
        Input.class);
  }

  @Override
  public Class<Input> input() {
    return Input.class;
  }

  @Override
  public boolean concurrent() {
    return true;
  }

  @Override
  public Effect effect(Input input, ToolContext context) {
    return Effect.NONE;
  }

  @Override
  public ToolResult run(Input input, ToolContext context) {
    boolean exact = input.query.startsWith("select:");
    List<String> words =
        ToolNames.split(
            input.query.replaceFirst("^select:", "").replace("+", "").toLowerCase(Locale.ROOT));
    ToIntFunction<ToolSpec> score =
        tool -> {
          String name = tool.name().toLowerCase(Locale.ROOT);
          String description = tool.description().toLowerCase(Locale.ROOT);
          return words.stream()
              .mapToInt(
                  word ->
                      name.equals(word) || name.endsWith("__" + word)
                          ? 10
                          : exact
                              ? 0
                              : name.contains(word) ? 3 : description.contains(word) ? 1 : 0)
              .sum();
        };
    String found =
        deferred.stream()
            .map(McpTool::spec)
            .filter(tool -> score.applyAsInt(tool) > 0)
            .sorted(Comparator.comparingInt(score).reversed())
            .limit(exact ? 50 : Math.clamp(requireNonNullElse(input.max_results, 5), 1, 50))
            .map(Json::write)
            .collect(joining("\n"));
    return ToolResult.ok(found.isEmpty() ? "No tool matches." : found);
  }
}
