package dev.deputy.cli.headless;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.Version;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.SkillInfo;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.Block;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/** Prints a session's events as Claude Code's stream-json. */
final class StreamJson implements Consumer<Event> {
  /** What a running subagent has done so far. */
  private static final class Task {
    final long began = System.nanoTime();
    long tokens;
    int calls;

    ObjectNode usage() {
      return Json.object(
          "total_tokens",
          tokens,
          "tool_uses",
          calls,
          "duration_ms",
          (System.nanoTime() - began) / 1_000_000);
    }
  }

  private final Stdio io;
  private final Session session;
  private final boolean partial;
  private final boolean forwardText;
  private final Map<String, Task> tasks = new HashMap<>();
  private final Set<String> streaming = new HashSet<>();

  StreamJson(Stdio io, Session session, boolean partial, boolean forwardText) {
    this.io = io;
    this.session = session;
    this.partial = partial;
    this.forwardText = forwardText;
  }

  void init(Deputy deputy) throws InterruptedException {
    List<String> skills =
        deputy.skills().stream().filter(SkillInfo::isForUser).map(SkillInfo::name).toList();
    system(
        "init",
        Json.object(
            "cwd",
            deputy.folder(),
            "model",
            session.model().replaceFirst("^anthropic/", ""),
            "tools",
            session.tools(),
            "agents",
            deputy.agents().agents().stream().map(AgentDefinition::name).toList(),
            "permissionMode",
            session.mode().label(),
            "skills",
            skills,
            "slash_commands",
            skills,
            "mcp_servers",
            deputy.servers(),
            "plugins",
            deputy.plugins().entrySet().stream()
                .map(plugin -> Json.object("name", plugin.getKey(), "path", plugin.getValue()))
                .toList(),
            "apiKeySource",
            "none",
            "output_style",
            "default",
            "claude_code_version",
            Version.PROTOCOL,
            "deputy_version",
            Version.NUMBER));
  }

  @Override
  public synchronized void accept(Event event) {
    AgentInfo agent = event.agent();
    Task task = tasks.get(agent.id());
    switch (event) {
      case Event.Started started -> {
        if (!agent.isMain()) {
          tasks.put(agent.id(), new Task());
          system(
              "task_started",
              task(
                  agent,
                  "task_type",
                  "local_agent",
                  "is_backgrounded",
                  started.background(),
                  "spawn_depth",
                  agent.depth()));
        }
      }
      case Event.Streamed streamed -> {
        if (partial && (agent.isMain() || forwardText) && !streamed.text().isEmpty()) {
          delta(agent, streamed.text());
        }
      }
      case Event.Replied replied -> {
        if (task != null) {
          task.tokens += replied.reply().usage().total();
        }
        if (replied.isTurn()) {
          assistant(replied);
        } else if (replied.purpose() == Event.Purpose.TURN) {
          streaming.remove(agent.id());
        }
      }
      case Event.Calling calling -> {
        if (task != null) {
          task.calls++;
          system(
              "task_progress",
              task(agent, "usage", task.usage(), "last_tool_name", calling.call().name()));
        }
      }
      case Event.Answered answered ->
          print(
              "user",
              agent,
              Json.object(
                  "tool_use_result",
                  answered.result().data(),
                  "message",
                  Json.object(
                      "role",
                      "user",
                      "content",
                      List.of(
                          Json.object(
                              "type",
                              "tool_result",
                              "tool_use_id",
                              answered.call().id(),
                              "content",
                              answered.result().text(),
                              "is_error",
                              answered.result().error())))));
      case Event.Denied denied ->
          system(
              "permission_denied",
              Json.object(
                  "tool_name",
                  denied.call().name(),
                  "tool_use_id",
                  denied.call().id(),
                  "agent_id",
                  agent.isMain() ? null : agent.id(),
                  "message",
                  denied.reason()));
      case Event.Retrying retry -> {
        streaming.remove(agent.id());
        system(
            "api_retry",
            Json.object(
                "attempt",
                retry.attempt(),
                "max_retries",
                retry.limit(),
                "retry_delay_ms",
                retry.delay().toMillis(),
                "error_status",
                retry.status() == 0 ? NullNode.getInstance() : retry.status(),
                "error",
                retry.cause()));
      }
      case Event.Compacted compacted ->
          print(
              "system",
              agent,
              Json.object(
                  "subtype",
                  "compact_boundary",
                  "compact_metadata",
                  Json.object(
                      "trigger",
                      compacted.manual() ? "manual" : "auto",
                      "pre_tokens",
                      compacted.tokensBefore())));
      case Event.Ended ended -> {
        if (task != null) {
          ended(agent, ended.outcome(), task);
        }
      }
      case Event.Thinking _,
          Event.HooksStarted _,
          Event.HooksEnded _,
          Event.Decided _,
          Event.Approval _,
          Event.Waiting _,
          Event.Notice _ -> {}
    }
  }

  /** The protocol has no partial status, so the receipt in the summary says it. */
  private void ended(AgentInfo agent, Outcome outcome, Task task) {
    tasks.remove(agent.id());
    String status =
        outcome.status() == Outcome.Status.PARTIAL ? "completed" : Json.name(outcome.status());
    system(
        "task_updated",
        Json.object(
            "task_id",
            agent.id(),
            "patch",
            Json.object(
                "status",
                status.equals("stopped") ? "killed" : status,
                "end_time",
                io.host().clock().millis())));
    system(
        "task_notification",
        task(
            agent,
            "status",
            status,
            "output_file",
            session.journal(agent.id()),
            "summary",
            outcome.report() + "\n" + outcome.receipt(),
            "usage",
            task.usage()));
  }

  private void delta(AgentInfo agent, String text) {
    if (streaming.add(agent.id())) {
      streamEvent(
          agent,
          "message_start",
          "message",
          Json.object(
              "id",
              "msg_" + Disk.randomId(),
              "type",
              "message",
              "role",
              "assistant",
              "content",
              List.of()));
      streamEvent(
          agent,
          "content_block_start",
          "index",
          0,
          "content_block",
          Json.object("type", "text", "text", ""));
    }
    streamEvent(
        agent,
        "content_block_delta",
        "index",
        0,
        "delta",
        Json.object("type", "text_delta", "text", text));
  }

  private void assistant(Event.Replied replied) {
    AgentInfo agent = replied.agent();
    ArrayNode content = Json.array();
    String stop = "end_turn";
    for (Block block : replied.reply().blocks()) {
      if (block instanceof Block.Call call) {
        content.add(
            Json.object(
                "type", "tool_use", "id", call.id(), "name", call.name(), "input", call.input()));
        stop = "tool_use";
      } else if (block instanceof Block.Words words && (agent.isMain() || forwardText)) {
        content.add(Json.object("type", "text", "text", words.text()));
      } else if (block instanceof Block.Opaque opaque
          && opaque.json().has("type")
          && (agent.isMain() || forwardText)) {
        content.add(opaque.json());
      }
    }
    if (streaming.remove(agent.id())) {
      streamEvent(agent, "content_block_stop", "index", 0);
      streamEvent(
          agent,
          "message_delta",
          "delta",
          Json.object("stop_reason", stop),
          "usage",
          ResultJson.usage(replied.reply().usage()));
      streamEvent(agent, "message_stop");
    }
    if (!content.isEmpty()) {
      print(
          "assistant",
          agent,
          Json.object(
              "message",
              Json.object(
                  "id",
                  "msg_" + Disk.randomId(),
                  "type",
                  "message",
                  "role",
                  "assistant",
                  "model",
                  replied.model(),
                  "content",
                  content,
                  "stop_reason",
                  stop,
                  "usage",
                  ResultJson.usage(replied.reply().usage()))));
    }
  }

  private static ObjectNode task(AgentInfo agent, Object... more) {
    return Json.object(
            "task_id",
            agent.id(),
            "tool_use_id",
            agent.callId(),
            "description",
            agent.description(),
            "subagent_type",
            agent.name())
        .setAll(Json.object(more));
  }

  private void streamEvent(AgentInfo agent, String type, Object... members) {
    print(
        "stream_event",
        agent,
        Json.object("event", Json.object("type", type).setAll(Json.object(members))));
  }

  private void system(String subtype, ObjectNode fields) {
    print(Json.object("type", "system", "subtype", subtype).setAll(fields));
  }

  private void print(String type, AgentInfo agent, ObjectNode fields) {
    print(Json.object("type", type).setAll(fields).put("parent_tool_use_id", agent.callId()));
  }

  /** Once the reader has gone, nobody would see what further work costs or does. */
  void print(ObjectNode message) {
    io.emit(message.put("session_id", session.id()).put("uuid", Disk.randomUuid()));
    if (io.out().checkError()) {
      session.stop();
    }
  }
}
