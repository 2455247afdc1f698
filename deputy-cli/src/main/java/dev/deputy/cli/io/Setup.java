package dev.deputy.cli.io;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.SettingSource;
import dev.deputy.base.TextFile;
import dev.deputy.definition.Budget;
import dev.deputy.model.Effort;
import dev.deputy.spi.Modules;
import dev.deputy.spi.Tracer;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.ToolNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Turns flags into a {@link Deputy} and a {@link Session}. */
public final class Setup {
  /** The flags that shape what agents get, wherever they run. */
  public static final Set<Flag> FLAGS =
      Collections.unmodifiableSet(EnumSet.range(Flag.MAX_BUDGET, Flag.ADD_DIR));

  private Setup() {}

  public static DeputyBuilder builder(Arguments arguments, Stdio io) {
    Path cwd = io.cwd();
    DeputyBuilder builder =
        Deputy.builder()
            .host(io.host())
            .singleUser(true)
            .project(cwd)
            .trust(arguments.has(Flag.TRUST))
            .keepSessions(!arguments.has(Flag.NO_PERSISTENCE));
    // Only the process's own environment counts, so no project's settings can turn traces on.
    if (io.host().variable("OTEL_EXPORTER_OTLP_ENDPOINT") != null
        || io.host().variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != null) {
      Modules.find(Tracer.Factory.class)
          .ifPresent(factory -> builder.tracer(factory.exporting(io.host(), io::warn)));
    }
    arguments.get(Flag.MODEL).ifPresent(builder::model);
    arguments
        .all(Flag.FALLBACK_MODEL)
        .forEach(list -> ToolNames.split(list).forEach(builder::fallbackModel));
    arguments.choice(Flag.EFFORT, Effort.class).ifPresent(builder::effort);
    arguments.get(Flag.AGENT).ifPresent(builder::mainAgent);
    arguments
        .all(Flag.AGENTS)
        .reversed()
        .forEach(value -> builder.agents(Json.inlineOrFile(value, cwd, "--agents")));
    text(arguments, Flag.SYSTEM_PROMPT, Flag.SYSTEM_PROMPT_FILE, cwd)
        .ifPresent(builder::systemPrompt);
    text(arguments, Flag.APPEND_PROMPT, Flag.APPEND_PROMPT_FILE, cwd)
        .ifPresent(builder::appendSystemPrompt);
    text(arguments, Flag.APPEND_SUBAGENT_PROMPT, Flag.APPEND_SUBAGENT_PROMPT_FILE, cwd)
        .ifPresent(builder::appendSubagentPrompt);
    if (arguments.has(Flag.TOOLS) && !arguments.all(Flag.TOOLS).contains("default")) {
      builder.builtInTools(rules(arguments, Flag.TOOLS));
    }
    rules(arguments, Flag.ALLOW).forEach(builder::allow);
    rules(arguments, Flag.DENY).forEach(builder::deny);
    if (arguments.has(Flag.BYPASS)) {
      builder.permissionMode(PermissionMode.BYPASS_PERMISSIONS);
    }
    arguments
        .get(Flag.PERMISSION_MODE)
        .map(PermissionMode::parse)
        .ifPresent(builder::permissionMode);
    arguments.all(Flag.SETTINGS).forEach(builder::settings);
    arguments
        .get(Flag.SETTING_SOURCES)
        .ifPresent(
            list ->
                builder.settingSources(
                    ToolNames.split(list).stream()
                        .map(
                            name ->
                                Arguments.choice(Flag.SETTING_SOURCES, name, SettingSource.class))
                        .collect(Collectors.toSet())));
    arguments
        .all(Flag.ADD_DIR)
        .forEach(folder -> builder.addFolder(io.host().resolve(cwd, folder)));
    mcpServers(arguments, io).forEach(builder::mcpServers);
    arguments
        .all(Flag.PLUGIN_DIR)
        .forEach(folder -> builder.plugin(io.host().resolve(cwd, folder)));
    builder
        .onlyGivenMcpServers(arguments.has(Flag.STRICT_MCP))
        .skills(!arguments.has(Flag.NO_SKILLS));
    arguments.count(Flag.MAX_TURNS).ifPresent(builder::maxTurns);
    arguments.amount(Flag.MAX_BUDGET).map(Budget::ofUsd).ifPresent(builder::budget);
    arguments
        .get(Flag.JSON_SCHEMA)
        .ifPresent(value -> builder.outputSchema(Json.inlineOrFile(value, cwd, "--json-schema")));
    return builder;
  }

  /** Each {@code --mcp-config}, as an object from names to entries. */
  public static Stream<JsonNode> mcpServers(Arguments arguments, Stdio io) {
    return arguments.all(Flag.MCP_CONFIG).stream()
        .map(value -> Json.inlineOrFile(value, io.cwd(), "--mcp-config"))
        .map(config -> config.has("mcpServers") ? config.path("mcpServers") : config);
  }

  public static Session session(Deputy deputy, Arguments arguments) {
    if (arguments.has(Flag.RESUME) && arguments.get(Flag.RESUME).isEmpty()) {
      throw new UsageException("--resume needs an id here. See deputy sessions.");
    }
    Optional<String> earlier =
        arguments.has(Flag.CONTINUE) && !arguments.has(Flag.RESUME)
            ? Optional.of(
                deputy
                    .sessions()
                    .list(deputy.folder())
                    .findFirst()
                    .orElseThrow(
                        () -> new DeputyException("This folder has no session to continue."))
                    .id())
            : arguments.get(Flag.RESUME).map(prefix -> deputy.sessions().find(prefix).id());
    return earlier.isPresent()
        ? resume(deputy, arguments, earlier.get())
        : arguments.get(Flag.SESSION_ID).map(deputy::newSession).orElseGet(deputy::newSession);
  }

  public static Session resume(Deputy deputy, Arguments arguments, String earlier) {
    Optional<String> id = arguments.get(Flag.SESSION_ID);
    if (arguments.has(Flag.FORK_SESSION)) {
      return deputy.branch(earlier, id.orElse(null));
    }
    if (id.isPresent()) {
      throw new UsageException(
          "--session-id names a new session. With --resume or --continue, add --fork-session.");
    }
    return deputy.resume(earlier);
  }

  private static List<String> rules(Arguments arguments, Flag flag) {
    return arguments.all(flag).stream().flatMap(list -> ToolNames.split(list).stream()).toList();
  }

  private static Optional<String> text(Arguments arguments, Flag inline, Flag file, Path cwd) {
    return arguments
        .get(inline)
        .or(
            () ->
                arguments
                    .get(file)
                    .map(
                        path -> {
                          try {
                            return TextFile.read(cwd.resolve(path), 10 << 20).text();
                          } catch (IOException e) {
                            throw new DeputyException(
                                file.longName() + ": " + DeputyException.describe(e), e);
                          }
                        }));
  }
}
