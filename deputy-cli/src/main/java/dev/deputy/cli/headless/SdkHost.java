package dev.deputy.cli.headless;

import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.cli.io.Stdio;
import dev.deputy.event.Decision;
import dev.deputy.event.Event;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The program at the other end of the Agent SDK protocol, which answers approvals, hooks and its
 * own MCP servers.
 */
final class SdkHost {
  private final Stdio io;
  private final Map<String, CompletableFuture<JsonNode>> open = new ConcurrentHashMap<>();
  private volatile boolean gone;

  SdkHost(Stdio io) {
    this.io = io;
  }

  /** Brings in what the {@code initialize} request declares. */
  void configure(DeputyBuilder builder, JsonNode request) {
    builder.agents(request.path("agents"));
    // Newer hosts send these here instead of as flags.
    Stream.of(request.path("settings"), request.path("managedSettings"))
        .filter(value -> value.isObject() || value.isString())
        .forEach(
            value -> builder.settings(value.isString() ? value.stringValue() : Json.write(value)));
    Json.texts(request.path("disallowedTools")).forEach(builder::deny);
    Json.texts(request.path("additionalDirectories"))
        .forEach(folder -> builder.addFolder(Path.of(folder)));
    request.path("plugins").forEach(plugin -> builder.plugin(Path.of(Json.text(plugin, "path"))));
    builder.mcpServers(request.path("mcpServers"));
    if (request.hasNonNull("systemPrompt")) {
      builder.systemPrompt(String.join("\n\n", Json.texts(request.path("systemPrompt"))));
    }
    Optional.ofNullable(Json.text(request.path("appendSystemPrompt")))
        .ifPresent(builder::appendSystemPrompt);
    Optional.ofNullable(Json.text(request.path("appendSubagentSystemPrompt")))
        .ifPresent(builder::appendSubagentPrompt);
    if (request.path("jsonSchema").isObject()) {
      builder.outputSchema(request.path("jsonSchema"));
    }
    Json.texts(request.path("sdkMcpServers")).forEach(name -> addServer(builder, name));
    for (var event : request.path("hooks").properties()) {
      if (!DeputyBuilder.HOOK_EVENTS.contains(event.getKey())) {
        io.warn("the hook event " + event.getKey() + " is not supported, so it is ignored.");
        continue;
      }
      for (JsonNode group : event.getValue()) {
        Duration limit = Duration.ofMillis((long) (group.path("timeout").asDouble(600) * 1000));
        Json.texts(group.path("hookCallbackIds"))
            .forEach(
                id ->
                    builder.hook(
                        event.getKey(),
                        Json.text(group, "matcher"),
                        input ->
                            askUnchecked(
                                Json.object(
                                    "subtype",
                                    "hook_callback",
                                    "callback_id",
                                    id,
                                    "input",
                                    input,
                                    "tool_use_id",
                                    input.get("tool_use_id")),
                                limit)));
      }
    }
  }

  void addServer(DeputyBuilder builder, String name) {
    builder.mcpServer(
        name,
        message ->
            askUnchecked(
                    Json.object("subtype", "mcp_message", "server_name", name, "message", message),
                    Duration.ofDays(1))
                .path("mcp_response"));
  }

  Decision approve(Event.Approval request, Session session, Consumer<String> setMode)
      throws InterruptedException {
    List<JsonNode> rules =
        request.suggestedRules().stream()
            .<JsonNode>map(
                rule ->
                    Json.object(
                        "toolName",
                        rule.split("\\(", 2)[0],
                        "ruleContent",
                        rule.endsWith(")")
                            ? rule.substring(rule.indexOf('(') + 1, rule.length() - 1)
                            : null))
            .toList();
    JsonNode answer =
        ask(
            Json.object(
                "subtype",
                "can_use_tool",
                "tool_name",
                request.call().name(),
                "input",
                request.call().input(),
                "tool_use_id",
                request.call().id(),
                "agent_id",
                request.agent().isMain() ? null : request.agent().id(),
                "decision_reason",
                request.reason(),
                "permission_suggestions",
                rules.isEmpty()
                    ? null
                    : List.of(
                        Json.object(
                            "type",
                            "addRules",
                            "rules",
                            rules,
                            "behavior",
                            "allow",
                            "destination",
                            "session"))),
            Duration.ofDays(365));
    if (!Json.text(answer, "behavior").equals("allow")) {
      if (answer.path("interrupt").asBoolean(false)) {
        session.stop();
      }
      return Decision.deny(Json.text(answer, "message"));
    }
    answer.path("updatedPermissions").forEach(update -> apply(update, session, setMode));
    return new Decision(
        true,
        "",
        answer.path("updatedInput").isEmpty() ? null : answer.path("updatedInput"),
        List.of());
  }

  /**
   * An update lasts for the session. One that cannot be applied may be a restriction, so it refuses
   * the call.
   */
  private static void apply(JsonNode update, Session session, Consumer<String> setMode) {
    List<String> rules =
        update
            .path("rules")
            .valueStream()
            .map(
                rule ->
                    Json.text(rule, "toolName")
                        + (rule.hasNonNull("ruleContent")
                            ? "(" + Json.text(rule, "ruleContent") + ")"
                            : ""))
            .toList();
    switch ((Json.text(update, "type") + " " + Json.text(update, "behavior")).strip()) {
      case "addRules allow" -> session.allow(rules);
      case "addRules deny" -> session.deny(rules);
      case "setMode" -> setMode.accept(Json.text(update, "mode"));
      case "addDirectories" ->
          Json.texts(update.path("directories"))
              .forEach(folder -> session.addFolder(Path.of(folder)));
      default ->
          throw new DeputyException(
              "Deputy cannot apply the permission update " + Json.write(update));
    }
  }

  private JsonNode askUnchecked(JsonNode request, Duration limit) {
    try {
      return ask(request, limit);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new DeputyException("interrupted", e);
    }
  }

  private JsonNode ask(JsonNode request, Duration limit) throws InterruptedException {
    String id = Disk.randomId();
    var answer = new CompletableFuture<JsonNode>();
    open.put(id, answer);
    try {
      if (gone) {
        hangUp();
      } else {
        io.emit(Json.object("type", "control_request", "request_id", id, "request", request));
      }
      JsonNode response = answer.get(limit.toMillis(), TimeUnit.MILLISECONDS);
      if (!Json.text(response, "subtype").equals("success")) {
        throw new DeputyException(Json.text(response, "error"));
      }
      return response.path("response");
    } catch (ExecutionException | TimeoutException e) {
      throw new DeputyException("the host gave no answer in time", e);
    } finally {
      open.remove(id);
      if (!answer.isDone()) {
        io.emit(Json.object("type", "control_cancel_request", "request_id", id));
      }
    }
  }

  void answered(JsonNode response) {
    Optional.ofNullable(open.get(Json.text(response, "request_id")))
        .ifPresent(answer -> answer.complete(response));
  }

  /** Its input has ended, so nothing can be answered any more. */
  void hangUp() {
    gone = true;
    open.values()
        .forEach(answer -> answer.complete(Json.object("error", "the host has closed its input")));
  }
}
