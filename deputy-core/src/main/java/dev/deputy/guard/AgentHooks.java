package dev.deputy.guard;

import dev.deputy.base.Json;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Event;
import dev.deputy.hook.Hook;
import dev.deputy.hook.HookResult;
import dev.deputy.hook.HookRunner;
import dev.deputy.model.Block;
import dev.deputy.permission.Action;
import dev.deputy.permission.Rule;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Events;
import dev.deputy.ports.Hooks;
import dev.deputy.ports.Model;
import dev.deputy.project.Project;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Fires the hooks that apply to one agent: the project's, its own, and its ancestors' guards. */
public record AgentHooks(Project project, AgentScope scope, Model model, Events events)
    implements Hooks {
  @Override
  public HookResult fire(String event, @Nullable String target, Supplier<ObjectNode> fields)
      throws InterruptedException {
    List<Hook> hooks =
        applying(event)
            .filter(hook -> !hook.handler().has("if") && (target == null || hook.matches(target)))
            .toList();
    return HookResult.sum(run(hooks, event, fields).values());
  }

  @Override
  public Map<Hook, HookResult> onCall(
      String event, Block.Call call, Action action, Supplier<ObjectNode> fields, Set<Hook> except)
      throws InterruptedException {
    List<Hook> hooks =
        applying(event)
            .filter(hook -> !except.contains(hook) && hook.matches(call.name()))
            .filter(
                hook -> {
                  Rule condition = hook.condition(scope.rules().anchors());
                  return condition == null || action.isCaughtBy(condition);
                })
            .toList();
    return run(
        hooks,
        event,
        () ->
            fields
                .get()
                .put("tool_name", call.name())
                .put("tool_use_id", call.id())
                .set("tool_input", call.input()));
  }

  private Stream<Hook> applying(String event) {
    List<Hook> all = new ArrayList<>(project.hooks.all);
    all.addAll(scope.spec().hooks());
    scope.skillEffects().hooksInForce().forEach(all::add);
    return all.stream().filter(hook -> hook.event().equals(event));
  }

  private Map<Hook, HookResult> run(List<Hook> hooks, String event, Supplier<ObjectNode> fields)
      throws InterruptedException {
    if (hooks.isEmpty()) {
      return Map.of();
    }
    // A session's own folder may be a user's, so the project's hooks must not look for their
    // scripts there.
    Path cwd = scope.sessionCwd().equals(project.cwd) ? scope.workingFolder().cwd() : project.cwd;
    var runner =
        new HookRunner(
            project.host,
            cwd,
            project.childEnv,
            scope.sessionFolder().path(),
            scope.processMark(),
            project.settings.allowedHttpHookUrls(),
            (asker, name, system, question) ->
                model.askAside(Event.Purpose.VERDICT, asker, name, system, question));
    var input =
        (ObjectNode)
            Json.parse(project.withoutKeys(Json.write(common(event).setAll(fields.get()))));
    Map<Hook, HookResult> answers = new LinkedHashMap<>();
    events.emit(header -> new Event.HooksStarted(header, event));
    try {
      Iterator<HookResult> said = runner.runAll(hooks, input).iterator();
      hooks.forEach(hook -> answers.merge(hook, said.next(), HookResult::plus));
    } finally {
      events.emit(
          header ->
              new Event.HooksEnded(
                  header, event, HookResult.sum(answers.values()).block() != null));
    }
    events.notice(HookResult.sum(answers.values()).notices());
    return answers;
  }

  private ObjectNode common(String event) {
    AgentInfo agent = scope.info();
    return Json.object(
        "session_id", scope.session().id(),
        "transcript_path", scope.sessionFolder().journal(AgentInfo.MAIN),
        "cwd", scope.workingFolder().cwd(),
        "hook_event_name", event,
        "permission_mode", scope.mode().label(),
        "agent_id", agent.isMain() ? null : agent.id(),
        "agent_type", agent.isMain() && agent.name().equals(AgentInfo.MAIN) ? null : agent.name());
  }
}
