package dev.deputy.cli.headless;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Attachments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.JsonLines;
import dev.deputy.cli.io.OnSignal;
import dev.deputy.cli.io.Progress;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.UsageException;
import dev.deputy.definition.SkillInfo;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.ContextUse;
import dev.deputy.event.Outcome;
import dev.deputy.tool.PermissionMode;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code --input-format stream-json}: prompts and control requests in, events and results out. */
public final class SdkMode {
  private record Open(Deputy deputy, Session session, StreamJson stream) {}

  private final Arguments arguments;
  private final Stdio io;
  private final SdkHost host;
  private final ResultJson result = new ResultJson();
  private volatile @Nullable Open open;
  private final AtomicInteger interrupts = new AtomicInteger();
  private volatile boolean succeeded = true;

  private SdkMode(Arguments arguments, Stdio io) {
    this.arguments = arguments;
    this.io = io;
    this.host = new SdkHost(io);
  }

  public static int run(Arguments arguments, Stdio io) throws IOException {
    if (arguments.choice(Flag.OUTPUT_FORMAT, PrintMode.Format.class).orElse(PrintMode.Format.TEXT)
        != PrintMode.Format.STREAM_JSON) {
      throw new UsageException("--input-format stream-json needs --output-format stream-json.");
    }
    if (!arguments.get(Flag.PERMISSION_TOOL).orElse("stdio").equals("stdio")) {
      throw new UsageException("--permission-prompt-tool can only be stdio.");
    }
    var mode = new SdkMode(arguments, io);
    // Prompts take their turn, while this thread stays free for the answers that they wait for.
    try (var _ = OnSignal.thenExit(mode::close);
        ExecutorService prompts = Executors.newSingleThreadExecutor(Thread.ofVirtual().factory())) {
      try {
        JsonLines.read(
            io,
            message -> {
              switch (Json.text(message, "type")) {
                case "user" -> {
                  int interrupts = mode.interrupts.get();
                  prompts.execute(() -> mode.answer(message, interrupts));
                }
                case "control_request" ->
                    mode.control(Json.text(message, "request_id"), message.path("request"));
                case "control_response" -> mode.host.answered(message.path("response"));
                case "control_cancel_request", "keep_alive" -> {}
                default -> {
                  mode.succeeded = false;
                  io.warn("a line of input is not a stream-json message, so it is ignored.");
                }
              }
            });
      } finally {
        mode.host.hangUp();
      }
    } finally {
      mode.close();
    }
    return mode.succeeded ? 0 : 1;
  }

  /** The first message opens the session, since {@code initialize} brings agents and hooks. */
  private synchronized Open open(JsonNode initialize) {
    if (open != null) {
      return open;
    }
    DeputyBuilder builder =
        Setup.builder(arguments, io).listener(new Progress(arguments, io, false));
    host.configure(builder, initialize);
    Setup.mcpServers(arguments, io)
        .flatMap(JsonNode::propertyStream)
        .filter(server -> Json.text(server.getValue(), "type").equals("sdk"))
        .forEach(server -> host.addServer(builder, server.getKey()));
    if (arguments.has(Flag.PERMISSION_TOOL)) {
      builder.approver(
          request -> host.approve(request, requireNonNull(open).session, this::setMode));
    }
    Deputy deputy = builder.build();
    Session session = Setup.session(deputy, arguments);
    if (initialize.path("skills").isArray()) {
      session.deny(
          deputy.skills().stream()
              .map(SkillInfo::name)
              .filter(name -> !Json.texts(initialize.path("skills")).contains(name))
              .map(name -> "Skill(" + name + ")")
              .toList());
    }
    var stream =
        new StreamJson(
            io,
            session,
            arguments.has(Flag.PARTIAL_MESSAGES),
            arguments.has(Flag.FORWARD_TEXT)
                || initialize.path("forwardSubagentText").asBoolean(false));
    open = new Open(deputy, session.listen(result).listen(stream), stream);
    return open;
  }

  /** An interrupt also counts if it comes before the run has begun. */
  private void answer(JsonNode message, int interruptsBefore) {
    Outcome outcome;
    try {
      Open current = open(Json.object());
      current.stream.init(current.deputy);
      if (arguments.has(Flag.REPLAY)) {
        io.emit(
            ((ObjectNode) message).put("isReplay", true).put("session_id", current.session.id()));
      }
      CompletableFuture<Outcome> run =
          current.session.send(prompt(message.path("message").path("content"), current.session));
      if (interrupts.get() != interruptsBefore) {
        current.session.stop();
      }
      outcome = run.join();
    } catch (IOException | InterruptedException | RuntimeException e) {
      outcome = Outcome.failure(AgentInfo.MAIN, DeputyException.describe(e));
    }
    succeeded = outcome.completed();
    Open current = open;
    io.emit(result.of(outcome, current == null ? "" : current.session.id()));
  }

  private static String prompt(JsonNode content, Session session) throws IOException {
    var text = new StringJoiner("\n\n");
    for (JsonNode block : content.isArray() ? content : List.of(Json.object("text", content))) {
      JsonNode source = block.path("source");
      if (block.has("text")) {
        text.add(Json.text(block, "text"));
      } else if (source.has("data")) {
        byte[] bytes =
            Json.text(source, "type").equals("base64")
                ? Base64.getMimeDecoder().decode(Json.text(source, "data"))
                : Json.text(source, "data").getBytes(UTF_8);
        text.add(Attachments.save(bytes, session));
      } else {
        throw new IOException("A message can hold only text, and pictures or documents as data.");
      }
    }
    return text.toString();
  }

  private void control(String id, JsonNode request) {
    ObjectNode response;
    try {
      response = Json.object("subtype", "success", "request_id", id, "response", carryOut(request));
    } catch (DeputyException e) {
      response =
          Json.object("subtype", "error", "request_id", id, "error", DeputyException.describe(e));
    }
    io.emit(Json.object("type", "control_response", "response", response));
  }

  private JsonNode carryOut(JsonNode request) {
    String kind = Json.text(request, "subtype");
    boolean first = open == null;
    Open current = open(kind.equals("initialize") ? request : Json.object());
    Session session = current.session;
    switch (kind) {
      case "initialize" -> {
        ObjectNode offer = offer(current);
        Stream.of(
                "hooks",
                "settings",
                "managed_settings",
                "disallowed_tools",
                "additional_directories",
                "mcp_servers",
                "plugins")
            .forEach(part -> offer.put(part + "_applied", first));
        return offer;
      }
      case "mcp_status" -> {
        return Json.object("mcpServers", current.deputy.servers());
      }
      case "get_context_usage" -> {
        ContextUse use = session.context();
        return Json.object(
            "categories",
            use.parts().entrySet().stream()
                .map(part -> Json.object("name", part.getKey(), "tokens", part.getValue()))
                .toList(),
            "totalTokens",
            use.used(),
            "maxTokens",
            use.window(),
            "percentage",
            use.used() * 100 / use.window());
      }
      // A background report would otherwise start a turn that no result follows.
      case "interrupt" -> {
        interrupts.incrementAndGet();
        session.stop();
      }
      case "set_model" ->
          session.model(
              requireNonNullElse(
                  Json.text(request.path("model")), arguments.get(Flag.MODEL).orElse("default")));
      case "set_permission_mode" -> setMode(Json.text(request, "mode"));
      case "stop_task" -> {
        if (!session.stop(Json.text(request, "task_id"))) {
          throw new DeputyException("No task " + Json.text(request, "task_id") + " is running.");
        }
      }
      default ->
          throw new DeputyException("Deputy does not support the control request '" + kind + "'.");
    }
    return Json.object();
  }

  private void setMode(String name) {
    PermissionMode mode = PermissionMode.parse(name);
    if (mode == PermissionMode.BYPASS_PERMISSIONS
        && !arguments.has(Flag.ALLOW_BYPASS)
        && !arguments.has(Flag.BYPASS)) {
      throw new DeputyException("bypassPermissions needs --allow-dangerously-skip-permissions.");
    }
    requireNonNull(open).session.mode(mode);
  }

  private static ObjectNode offer(Open open) {
    return Json.object(
        "commands",
        open.deputy.skills().stream()
            .filter(SkillInfo::isForUser)
            .map(
                skill ->
                    Json.object(
                        "name",
                        skill.name(),
                        "description",
                        skill.description(),
                        "argumentHint",
                        skill.argumentHint()))
            .toList(),
        "agents",
        open.deputy.agents().agents().stream()
            .map(
                agent ->
                    Json.object(
                        "name",
                        agent.name(),
                        "description",
                        agent.description(),
                        "model",
                        agent.model()))
            .toList(),
        "models",
        List.of(
            Json.object(
                "value",
                open.session.model(),
                "displayName",
                open.session.model(),
                "description",
                "The session's model")),
        "account",
        Json.object(),
        "output_style",
        "default",
        "available_output_styles",
        List.of("default"));
  }

  private void close() {
    Open current = open;
    if (current != null) {
      current.deputy.close();
    }
  }
}
