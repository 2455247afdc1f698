package dev.deputy.cli.acp;

import static java.util.Objects.requireNonNull;

import dev.deputy.Session;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.cli.io.JsonRpc;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Decision;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.Block;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.ToolResult;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Passes a session's events on to its editor. A subagent is a call that lasts until it reports, and
 * its own calls name that one as their parent.
 */
final class EventRelay implements Consumer<Event> {
  private static final int STEPS_SHOWN = 5;

  /** A running subagent's call, and its latest steps. */
  private record Nest(String id, Deque<String> steps) {}

  private final Session session;
  private final Path cwd;
  private final JsonRpc rpc;
  private final Updates updates;

  /** The editor's id of each open call. Models repeat their own ids. */
  private final Map<List<String>, String> calls = new HashMap<>();

  private final Map<String, Nest> subagents = new HashMap<>();
  private final Set<String> ended = new HashSet<>();
  private boolean streamed;
  private PermissionMode mode;

  EventRelay(Session session, Path cwd, JsonRpc rpc, Updates updates) {
    this.session = session;
    this.cwd = cwd;
    this.rpc = rpc;
    this.updates = updates;
    this.mode = session.mode();
  }

  @Override
  public void accept(Event event) {
    AgentInfo agent = event.agent();
    switch (event) {
      case Event.Streamed words when agent.isMain() && !words.text().isEmpty() -> {
        streamed = true;
        updates.say(words.text());
      }
      case Event.Retrying _ when agent.isMain() && streamed -> {
        streamed = false;
        updates.say("\n\n*That reply broke off, and starts again.*\n\n");
      }
      case Event.Replied replied when agent.isMain() && replied.purpose() == Event.Purpose.TURN -> {
        if (!replied.reply().text().isEmpty()) {
          updates.say((streamed ? "" : replied.reply().text()) + "\n\n");
        }
        streamed = false;
      }
      case Event.Calling calling -> begin(calling.call(), agent);
      case Event.Answered answered -> end(answered.call(), agent, answered.result());
      case Event.Started _ when !agent.isMain() -> nest(agent);
      case Event.Ended end when subagents.containsKey(agent.id()) -> {
        Outcome outcome = end.outcome();
        String id = requireNonNull(subagents.remove(agent.id())).id;
        if (calls.containsValue(id)) {
          ended.add(id);
        }
        update(
            id,
            outcome.completed() ? "completed" : "failed",
            List.of(ToolCalls.words(outcome.report() + "\n\n" + outcome.receipt())));
      }
      case Event.Approval approval -> ask(approval);
      case Event.Decided decided when rpc.forget(requestId(decided.id())) ->
          rpc.notify("$/cancel_request", Json.object("requestId", requestId(decided.id())));
      default -> {}
    }
  }

  private String announce(ObjectNode call, @Nullable String owner) {
    String id = Disk.randomId();
    Nest parent = subagents.get(owner);
    if (parent != null) {
      call.set("_meta", Json.object("parentToolCallId", parent.id));
      parent.steps.add(Json.text(call, "title"));
      if (parent.steps.size() > STEPS_SHOWN) {
        parent.steps.remove();
      }
      update(parent.id, "in_progress", List.of(ToolCalls.words(String.join("\n", parent.steps))));
    }
    updates.send("tool_call", call.put("toolCallId", id).put("status", "in_progress"));
    return id;
  }

  private void begin(Block.Call call, AgentInfo agent) {
    calls.put(
        List.of(agent.id(), call.id()),
        announce(ToolCalls.describe(call, agent.isMain() ? "" : agent.name(), cwd), agent.id()));
  }

  /** One that a skill, a mention or a message started has no open call, so it gets one. */
  private void nest(AgentInfo agent) {
    ObjectNode title =
        Json.object("title", agent.name() + ": " + agent.description(), "kind", "think");
    String id = calls.get(Arrays.asList(agent.parent(), agent.callId()));
    if (id != null) {
      updates.send("tool_call_update", title.put("toolCallId", id));
    }
    subagents.put(
        agent.id(),
        new Nest(id != null ? id : announce(title, agent.parent()), new ArrayDeque<>()));
  }

  private void end(Block.Call call, AgentInfo agent, ToolResult result) {
    String id = calls.remove(List.of(agent.id(), call.id()));
    if (id != null
        && !ended.remove(id)
        && subagents.values().stream().noneMatch(nest -> nest.id.equals(id))) {
      update(id, result.error() ? "failed" : "completed", ToolCalls.result(call, result));
    }
    if (agent.isMain() && call.name().equals("TodoWrite") && !result.error()) {
      updates.send(
          "plan",
          Json.object(
              "entries",
              call.input()
                  .path("todos")
                  .valueStream()
                  .map(
                      todo ->
                          Json.object(
                              "content",
                              Json.text(todo, "content"),
                              "priority",
                              "medium",
                              "status",
                              todo.path("status").asString("pending")))
                  .toList()));
    }
    if (session.mode() != mode) {
      mode = session.mode();
      updates.send("current_mode_update", Json.object("currentModeId", mode.label()));
    }
  }

  private void update(String id, String status, List<JsonNode> content) {
    updates.send(
        "tool_call_update", Json.object("toolCallId", id, "status", status, "content", content));
  }

  private void ask(Event.Approval approval) {
    Block.Call call = approval.call();
    if (call.name().equals("AskUserQuestion")) {
      session.answer(
          approval.id(),
          Decision.deny("This editor cannot show a form. Ask in your reply, and end your turn."));
      return;
    }
    ObjectNode shown =
        ToolCalls.describe(
            call, approval.agent().isMain() ? "" : approval.agent().name(), approval.cwd());
    String open = calls.get(List.of(approval.agent().id(), call.id()));
    String id = open != null ? open : Disk.randomId();
    List<JsonNode> options =
        new ArrayList<>(List.of(option("allow_once", "Allow"), option("reject_once", "Refuse")));
    if (!approval.suggestedRules().isEmpty()) {
      options.add(
          1,
          option(
              "allow_always",
              "Allow " + String.join(", ", approval.suggestedRules()) + " for this session"));
    }
    List<JsonNode> content =
        Stream.concat(
                ToolCalls.preview(call).stream(),
                Stream.of(
                    ToolCalls.words(approval.agent().name() + " asks, since " + approval.reason())))
            .toList();
    var _ =
        rpc.request(
                requestId(approval.id()),
                "session/request_permission",
                Json.object(
                    "sessionId",
                    session.id(),
                    "toolCall",
                    shown.setAll(
                        Json.object("toolCallId", id, "status", "pending", "content", content)),
                    "options",
                    options))
            .thenAccept(
                answer ->
                    session.answer(
                        approval.id(),
                        switch (Json.text(answer.path("outcome"), "optionId")) {
                          case "allow_once" -> Decision.allow();
                          case "allow_always" -> Decision.always(approval);
                          default -> Decision.deny("");
                        }));
  }

  /** Two sessions can have approvals of the same id. */
  private String requestId(String approval) {
    return session.id() + "-" + approval;
  }

  private static JsonNode option(String kind, String name) {
    return Json.object("optionId", kind, "kind", kind, "name", name);
  }
}
