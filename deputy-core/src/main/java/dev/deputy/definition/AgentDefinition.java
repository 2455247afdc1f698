package dev.deputy.definition;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.model.Effort;
import dev.deputy.tool.PermissionMode;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An agent as its file, flag or code defines it. The manual's page on writing agents explains each
 * field.
 *
 * @param prompt the body: the agent's system prompt
 * @param tools as written; null to inherit, empty for none
 * @param mcpServers each server by name: its inline entry, or null for a shared one
 * @param writes null for no limit, empty for read-only
 */
public record AgentDefinition(
    String name,
    String description,
    String prompt,
    Origin origin,
    @Nullable List<String> tools,
    List<String> disallowedTools,
    @Nullable String model,
    @Nullable Effort effort,
    @Nullable PermissionMode permissionMode,
    @Nullable Integer maxTurns,
    List<String> skills,
    JsonNode mcpServers,
    JsonNode hooks,
    @Nullable Memory memory,
    boolean background,
    boolean worktree,
    @Nullable String color,
    @Nullable String initialPrompt,
    boolean omitClaudeMd,
    boolean omitGitStatus,
    boolean resumable,
    @Nullable List<String> writes,
    @Nullable Budget budget,
    @Nullable JsonNode outputSchema,
    int maxReportTokens,
    @Nullable Integer autoCompactWindow,
    @Nullable String verify) {
  /** Where an agent keeps its notes. */
  public enum Memory {
    USER,
    PROJECT,
    LOCAL
  }

  /** Starts a definition in code. It takes the same fields as a file. */
  public static Builder builder(String name, String description, String prompt) {
    return new Builder(name, description, prompt);
  }

  /** Collects fields, and checks them as a file's are checked. */
  public static final class Builder {
    private final String name;
    private final ObjectNode fields;

    private Builder(String name, String description, String prompt) {
      this.name = name;
      this.fields = Json.object("description", description, "prompt", prompt);
    }

    public Builder tools(String... tools) {
      return set("tools", List.of(tools));
    }

    public Builder model(String model) {
      return set("model", model);
    }

    public Builder writes(String... patterns) {
      return set("writes", List.of(patterns));
    }

    public Builder budget(Budget budget) {
      return set("budget", budget);
    }

    /** Sets any front matter field, to text, a number, a list, a map or a record. */
    public Builder set(String field, Object value) {
      fields.set(field, Json.tree(value));
      return this;
    }

    /** The definition; any problem, even an unknown field, throws. */
    public AgentDefinition build() {
      AgentFile file = AgentFile.of(name, fields, new Origin(Origin.Source.FLAG, "code", null));
      if (!file.problems().isEmpty()) {
        throw new DeputyException(
            "The agent " + name + ": " + file.problems().getFirst().message());
      }
      return requireNonNull(file.definition());
    }
  }
}
