package dev.deputy.cli.headless;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Doc;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Describe;
import dev.deputy.cli.io.JsonRpc;
import dev.deputy.cli.io.OnSignal;
import dev.deputy.cli.io.Progress;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.Version;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * {@code deputy mcp serve}: each agent is a tool, and each call a session of its own. It speaks
 * JSON-RPC itself, since the SDK's server passes on no cancellation.
 */
public final class McpServer {
  private record Input(
      @Doc(
              "The whole brief: the goal, the paths, and what to report. The agent has not seen your conversation")
          String task) {}

  private static final List<String> VERSIONS =
      List.of("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05");

  private static final int HEARTBEAT_SECONDS = 5;

  private final Deputy deputy;
  private final JsonRpc rpc;
  private final Map<JsonNode, Thread> calls = new ConcurrentHashMap<>();
  private final Semaphore slots;

  private McpServer(Deputy deputy, Stdio io) {
    this.deputy = deputy;
    this.rpc = new JsonRpc(io);
    slots = new Semaphore(io.host().number("CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS", 20, 1), true);
  }

  public static int run(Arguments arguments, Stdio io) throws IOException {

    try (Deputy deputy =
            Setup.builder(arguments, io).listener(new Progress(arguments, io, false)).build();
        var _ = OnSignal.thenExit(deputy::close)) {
      var server = new McpServer(deputy, io);
      server.rpc.serve(server::receive);
      return 0;
    }
  }

  private void receive(String method, JsonNode params, JsonNode id) {
    if (method.equals("notifications/cancelled")) {
      Optional.ofNullable(calls.get(params.path("requestId"))).ifPresent(Thread::interrupt);
    } else if (!id.isMissingNode()) {
      switch (method) {
        case "initialize" ->
            rpc.reply(
                id,
                Json.object(
                    "protocolVersion",
                    VERSIONS.contains(Json.text(params, "protocolVersion"))
                        ? params.path("protocolVersion")
                        : VERSIONS.getFirst(),
                    "capabilities",
                    Json.object("tools", Json.object()),
                    "serverInfo",
                    Json.object("name", "deputy", "version", Version.NUMBER)));
        case "ping" -> rpc.reply(id, Json.object());
        case "tools/list" ->
            rpc.reply(
                id,
                Json.object(
                    "tools",
                    deputy.agents().agents().stream()
                        .map(
                            agent ->
                                Json.object(
                                    "name",
                                    toolName(agent),
                                    "title",
                                    agent.name(),
                                    "description",
                                    agent.description(),
                                    "inputSchema",
                                    Json.inputSchema(Input.class)))
                        .toList()));
        case "tools/call" -> {
          Thread call = Thread.ofVirtual().unstarted(() -> call(id, params));
          calls.put(id, call);
          call.start();
        }
        default -> rpc.fail(id, JsonRpc.UNKNOWN_METHOD, "There is no method " + method + ".");
      }
    }
  }

  /** Clients take only short ASCII names. A digest keeps the changed ones apart. */
  private static String toolName(AgentDefinition agent) {
    return agent.name().matches("[\\w-]{1,48}")
        ? agent.name()
        : Text.first(agent.name().replaceAll("[^\\w-]+", "_"), 40)
            + "_"
            + Text.sha256(agent.name()).substring(0, 6);
  }

  private void call(JsonNode id, JsonNode params) {
    try {
      AgentDefinition agent =
          deputy.agents().agents().stream()
              .filter(each -> toolName(each).equals(Json.text(params, "name")))
              .findFirst()
              .orElse(null);
      if (agent == null) {
        rpc.fail(id, JsonRpc.INVALID_PARAMS, "There is no tool " + Json.text(params, "name") + ".");
      } else {
        rpc.reply(
            id,
            delegate(
                agent,
                Json.read(params.path("arguments"), Input.class).task,
                params.path("_meta").path("progressToken")));
      }
    } catch (InterruptedException cancelled) {
      /* a cancelled request gets no reply */
    } catch (RuntimeException e) {
      rpc.reply(id, result(true, null, DeputyException.describe(e)));
    } finally {
      calls.remove(id);
    }
  }

  private JsonNode delegate(AgentDefinition agent, String task, JsonNode token)
      throws InterruptedException {
    var steps = new AtomicInteger();
    Consumer<String> progress =
        step -> {
          synchronized (steps) {
            if (!token.isMissingNode()) {
              rpc.notify(
                  "notifications/progress",
                  Json.object(
                      "progressToken",
                      token,
                      "progress",
                      steps.incrementAndGet(),
                      "message",
                      step));
            }
          }
        };
    // Clients give up on a call that is silent for long.
    while (!slots.tryAcquire(HEARTBEAT_SECONDS, TimeUnit.SECONDS)) {
      progress.accept("queued");
    }
    try (Session session = deputy.newSession()) {
      session.listen(
          event -> {
            if (event instanceof Event.Calling || event instanceof Event.Thinking) {
              progress.accept(
                  event.agent().name()
                      + ": "
                      + (event instanceof Event.Calling calling
                          ? Describe.call(calling.call(), deputy.folder())
                          : "thinking"));
            }
          });
      CompletableFuture<Outcome> run = session.delegate(agent.name(), task);
      while (run.thenApply(_ -> false)
          .completeOnTimeout(true, HEARTBEAT_SECONDS, TimeUnit.SECONDS)
          .get()) {
        progress.accept("still at work");
      }
      Outcome outcome = run.get();
      String report =
          outcome.output() == null
              ? Text.firstTokens(outcome.report(), agent.maxReportTokens())
              : outcome.report();
      String cut =
          report.length() < outcome.report().length()
              ? "[The report is cut. For all of it: deputy show "
                  + session.id()
                  + " "
                  + agent.name()
                  + "]\n"
              : "";
      return result(!outcome.completed(), outcome.output(), report, cut + outcome.receipt());
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    } finally {
      slots.release();
    }
  }

  private static JsonNode result(boolean error, @Nullable JsonNode output, String... texts) {
    return Json.object(
        "content",
        Stream.of(texts)
            .filter(text -> !text.isEmpty())
            .map(text -> Json.object("type", "text", "text", text))
            .toList(),
        "structuredContent",
        output != null && output.isObject() ? output : null,
        "isError",
        error);
  }
}
