package dev.deputy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.cli.io.Stdio;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/**
 * The place where one scope's MCP servers are written.
 *
 * @param path the keys that lead to them in the file
 */
record ServerFile(Scope scope, Path file, List<String> path) {
  /** Who gets a server, strongest first. */
  enum Scope {
    LOCAL,
    PROJECT,
    USER
  }

  /**
   * Deputy's own file has the shape of Claude Code's {@code ~/.claude.json}, which it never writes.
   */
  static ServerFile of(Scope scope, Stdio io) {
    Path project = Disk.projectRoot(Disk.real(io.cwd()));
    Path own = requireNonNull(io.host().stateFolder()).resolve("mcp.json");
    return switch (scope) {
      case LOCAL ->
          new ServerFile(scope, own, List.of("projects", project.toString(), "mcpServers"));
      case PROJECT ->
          new ServerFile(
              scope,
              requireNonNullElse(Disk.repositoryRoot(io.cwd()), io.cwd()).resolve(".mcp.json"),
              List.of("mcpServers"));
      case USER -> new ServerFile(scope, own, List.of("mcpServers"));
    };
  }

  boolean has(String name) {
    return servers(Json.readConfig(file)).has(name);
  }

  void change(Consumer<ObjectNode> edit) throws IOException {
    ObjectNode whole = Json.readConfig(file);
    edit.accept(servers(whole));
    byte[] text = (whole.toPrettyString() + "\n").getBytes(UTF_8);
    if (scope == Scope.PROJECT) {
      Disk.replace(file, text);
    } else {
      Disk.replacePrivately(file, text);
    }
  }

  private ObjectNode servers(ObjectNode whole) {
    ObjectNode place = whole;
    for (String key : path) {
      if (place.hasNonNull(key) && !place.path(key).isObject()) {
        throw new DeputyException(file + ": " + key + " must be an object in { }.");
      }
      place = place.withObjectProperty(key);
    }
    return place;
  }
}
