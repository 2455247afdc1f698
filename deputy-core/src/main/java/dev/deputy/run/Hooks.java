package dev.deputy.run;

import dev.deputy.base.Json;
import dev.deputy.event.AgentInfo;
import dev.deputy.hook.Hook;
import dev.deputy.hook.HookResult;
import dev.deputy.hook.HookRunner;
import dev.deputy.model.Block;
import dev.deputy.permission.Action;
import dev.deputy.permission.Rule;
import dev.deputy.settings.Settings;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Fires the hooks that apply to one agent: the session's, its own, and its ancestors' guards. */
final class Hooks {
  private final Agent agent;

  /** Hooks that a skill brought, for the rest of this agent's life. */
  final List<Hook> added = new CopyOnWriteArrayList<>();

  Hooks(Agent agent) {
    this.agent = agent;
  }

  /** With a null target, matchers are ignored. */
  HookResult fire(String event, @Nullable String target, Supplier<ObjectNode> fields)
      throws InterruptedException {
    return sum(
        run(
            applying(event)
                .filter(
                    hook -> !hook.handler().has("if") && (target == null || hook.matches(target)))
                .toList(),
            event,
            fields));
  }

  Map<Hook, HookResult> onCall(
      String event, Block.Call call, Action action, Supplier<ObjectNode> fields, Set<Hook> except)
      throws InterruptedException {
    List<Hook> hooks =
        applying(event)
            .filter(hook -> !except.contains(hook) && hook.matches(call.name()))
            .filter(
                hook -> {
                  Rule condition = hook.condition(agent.workspace.anchors());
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

  static HookResult sum(Map<Hook, HookResult> answers) {
    return answers.values().stream().reduce(HookResult.NOTHING, HookResult::plus);
  }

  private Stream<Hook> applying(String event) {
    List<Hook> all = new ArrayList<>(agent.workspace.hooks.all);
    all.addAll(agent.spec.hooks());
    all.addAll(added);
    for (Agent above = agent.parent; above != null; above = above.parent) {
      above.hooks.added.stream().filter(Hook::isGuard).forEach(all::add);
    }
    return all.stream().filter(hook -> hook.event().equals(event));
  }

  private Map<Hook, HookResult> run(List<Hook> hooks, String event, Supplier<ObjectNode> fields)
      throws InterruptedException {
    if (hooks.isEmpty()) {
      return Map.of();
    }
    Tree tree = agent.tree;
    boolean named = !agent.info.isMain() || !agent.info.name().equals(AgentInfo.MAIN);
    ObjectNode input =
        Json.object(
                "session_id",
                tree.folder.id(),
                "transcript_path",
                tree.folder.journal(AgentInfo.MAIN),
                "cwd",
                agent.workingFolder.cwd(),
                "hook_event_name",
                event,
                "permission_mode",
                agent.mode().label(),
                "agent_id",
                agent.info.isMain() ? null : agent.info.id(),
                "agent_type",
                named ? agent.info.name() : null)
            .setAll(fields.get());
    Settings settings = agent.workspace.settings;
    var runner =
        new HookRunner(
            agent.workspace.host,
            agent.workingFolder.cwd(),
            agent.workspace.childEnv,
            tree.folder.path(),
            agent.commands.owner(),
            settings.get("/allowedHttpHookUrls").isMissingNode()
                ? null
                : settings.list("/allowedHttpHookUrls"),
            (purpose, model, system, question) ->
                Conversation.ask(agent, purpose, model, system, question));
    Iterator<HookResult> said =
        runner
            .runAll(hooks, (ObjectNode) Json.parse(agent.workspace.withoutKeys(Json.write(input))))
            .iterator();
    Map<Hook, HookResult> answers = new LinkedHashMap<>();
    hooks.forEach(hook -> answers.merge(hook, said.next(), HookResult::plus));
    agent.notice(sum(answers).notices());
    return answers;
  }
}
