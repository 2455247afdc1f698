package dev.deputy.cli.acp;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.SessionOptions;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.JsonRpc;
import dev.deputy.cli.io.OnSignal;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.Version;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * {@code deputy acp}: answers an editor's requests. Each of its sessions has a folder and servers
 * of its own, and so its own {@link Deputy}.
 */
public final class AcpAgent {
  private final Arguments arguments;
  private final Stdio io;
  private final JsonRpc rpc;
  private final Map<String, EditorSession> sessions = new ConcurrentHashMap<>();
  private volatile boolean takesNotices;

  private AcpAgent(Arguments arguments, Stdio io) {
    this.arguments = arguments;
    this.io = io;
    this.rpc = new JsonRpc(io);
  }

  public static int run(Arguments arguments, Stdio io) throws IOException {
    var agent = new AcpAgent(arguments, io);
    try (var _ = OnSignal.thenExit(agent::close)) {
      agent.rpc.serve(agent::receive);
    } finally {
      agent.close();
    }
    return 0;
  }

  /**
   * Only a prompt takes long. All else is done in order, so a cancellation finds the prompt that it
   * follows.
   */
  private void receive(String method, JsonNode params, JsonNode id) {
    if (id.isMissingNode()) {
      if (method.equals("session/cancel")) {
        Optional.ofNullable(sessions.get(Json.text(params, "sessionId")))
            .ifPresent(EditorSession::cancel);
      }
      return;
    }
    try {
      switch (method) {
        case "initialize" -> rpc.reply(id, initialize(params.path("clientCapabilities")));
        case "session/new", "session/load", "session/resume" -> open(method, params, id);
        case "session/list" -> rpc.reply(id, list(Json.text(params.path("cwd"))));
        case "session/prompt" -> session(params).prompt(params.path("prompt"), id);
        case "session/set_mode" -> {
          session(params).setMode(Json.text(params, "modeId"));
          rpc.reply(id, Json.object());
        }
        case "session/close" -> {
          session(params).close();
          sessions.remove(Json.text(params, "sessionId"));
          rpc.reply(id, Json.object());
        }
        default -> rpc.fail(id, JsonRpc.UNKNOWN_METHOD, "Deputy has no method " + method + ".");
      }
    } catch (RuntimeException e) {
      rpc.fail(
          id,
          e instanceof DeputyException ? JsonRpc.INVALID_PARAMS : JsonRpc.INTERNAL_ERROR,
          DeputyException.describe(e));
    }
  }

  private JsonNode initialize(JsonNode client) {
    takesNotices = client.at("/session/notices").isObject();
    JsonNode yes = Json.object();
    return Json.object(
        "protocolVersion",
        1,
        "agentInfo",
        Json.object("name", "deputy", "title", "Deputy", "version", Version.NUMBER),
        "authMethods",
        List.of(),
        "agentCapabilities",
        Json.object(
            "loadSession",
            true,
            "promptCapabilities",
            Json.object("image", true, "embeddedContext", true),
            "mcpCapabilities",
            Json.object("http", true, "sse", true),
            "sessionCapabilities",
            Json.object("list", yes, "resume", yes, "close", yes, "additionalDirectories", yes)));
  }

  private EditorSession session(JsonNode params) {
    return Optional.ofNullable(sessions.get(Json.text(params, "sessionId")))
        .orElseThrow(
            () ->
                new DeputyException(
                    "No open session has the id '" + Json.text(params, "sessionId") + "'."));
  }

  private void open(String method, JsonNode params, JsonNode id) {
    Path cwd = Path.of(Json.text(params, "cwd"));
    if (!cwd.isAbsolute()) {
      throw new DeputyException("cwd must be an absolute path.");
    }
    String earlier = Json.text(params, "sessionId");
    Optional.ofNullable(sessions.remove(earlier)).ifPresent(EditorSession::close);
    var updates = new Updates(rpc, takesNotices);
    DeputyBuilder builder =
        Setup.builder(arguments, io)
            .project(cwd)
            .mcpServers(servers(params.path("mcpServers")))
            .listener(updates::notice);
    Json.texts(params.path("additionalDirectories"))
        .forEach(folder -> builder.addFolder(Path.of(folder)));
    Deputy deputy = builder.build();
    try {
      boolean isNew = method.equals("session/new");
      Session session =
          isNew
              ? deputy.newSession(new SessionOptions().answerLater())
              : deputy.resume(earlier, new SessionOptions().answerLater());
      var opened =
          new EditorSession(deputy, session, rpc, updates, arguments.has(Flag.ALLOW_BYPASS));
      if (method.equals("session/load")) {
        opened.replay();
      }
      sessions.put(session.id(), opened);
      rpc.reply(id, Json.object("sessionId", isNew ? session.id() : null, "modes", opened.modes()));
      opened.greet();
    } catch (RuntimeException e) {
      deputy.close();
      throw e;
    }
  }

  /** The protocol lists as pairs what {@code .mcp.json} has as objects. */
  private static JsonNode servers(JsonNode listed) {
    ObjectNode servers = Json.object();
    for (JsonNode server : listed) {
      ObjectNode entry = servers.putObject(Json.text(server, "name"));
      server.properties().forEach(field -> entry.set(field.getKey(), field.getValue()));
      for (String key : List.of("env", "headers")) {
        ObjectNode pairs = entry.putObject(key);
        server.path(key).forEach(pair -> pairs.set(Json.text(pair, "name"), pair.path("value")));
      }
    }
    return servers;
  }

  private JsonNode list(@Nullable String cwd) {
    try (Deputy deputy = Setup.builder(arguments, io).build()) {
      return Json.object(
          "sessions",
          deputy
              .sessions()
              .list(cwd == null ? null : Disk.real(Path.of(cwd)))
              .map(
                  kept ->
                      Json.object(
                          "sessionId",
                          kept.id(),
                          "cwd",
                          kept.cwd(),
                          "title",
                          kept.title(),
                          "updatedAt",
                          kept.modified().toString()))
              .toList());
    }
  }

  private void close() {
    sessions.values().forEach(EditorSession::close);
  }
}
