package dev.deputy.guard;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Json;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Event;
import dev.deputy.hook.Hook;
import dev.deputy.hook.HookResult;
import dev.deputy.hook.HookRunner;
import dev.deputy.journal.SessionFolder;
import dev.deputy.model.Block;
import dev.deputy.permission.Action;
import dev.deputy.permission.Rule;
import dev.deputy.permission.WorkingFolder;
import dev.deputy.ports.AgentLog;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Events;
import dev.deputy.ports.Hooks;
import dev.deputy.ports.Model;
import dev.deputy.project.Project;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Fires the hooks that apply to one agent: the project's, its own, and its ancestors' guards. */
public final class AgentHooks implements Hooks {
  private final Project project;
  private final AgentScope scope;
  private final AgentLog log;
  private final Model model;
  private final Events events;
  private final AsyncHooks async;

  /** Skills' hooks with {@code once} that have had their success. */
  private final Set<Hook> spent = ConcurrentHashMap.newKeySet();

  public AgentHooks(
      Project project,
      AgentScope scope,
      AgentLog log,
      Model model,
      Events events,
      AsyncHooks async) {
    this.project = project;
    this.scope = scope;
    this.log = log;
    this.model = model;
    this.events = events;
    this.async = async;
  }

  @Override
  public HookResult fire(String event, @Nullable String target, Supplier<ObjectNode> fields)
      throws InterruptedException {
    if (event.equals("UserPromptSubmit")) {
      async.beginPrompt();
    }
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

  @Override
  public void startSession(String source) throws InterruptedException {
    HookResult said =
        fire(
            "SessionStart",
            source,
            () -> Json.object("source", source, "model", scope.spec().model().id()));
    events.notice(requireNonNullElse(said.block(), ""));
    if (!said.context().isEmpty()) {
      log.tell("session hooks", said.context());
    }
  }

  @Override
  public void awaitWaking() throws InterruptedException {
    async.awaitWaking();
  }

  @Override
  public void abandonAsync() {
    async.abandon().stream()
        .filter(unused -> scope.info().isMain())
        .forEach(
            hook -> events.noticeOnce(hook.label() + " had not finished when the session ended."));
  }

  private Stream<Hook> applying(String event) {
    List<Hook> all = new ArrayList<>(project.hooks.all);
    all.addAll(scope.spec().hooks());
    scope.skillEffects().hooksInForce().forEach(all::add);
    return all.stream().filter(hook -> hook.event().equals(event) && !spent.contains(hook));
  }

  private Map<Hook, HookResult> run(List<Hook> hooks, String event, Supplier<ObjectNode> fields)
      throws InterruptedException {
    if (hooks.isEmpty()) {
      return Map.of();
    }
    HookRunner runner = runner();
    var input =
        (ObjectNode)
            Json.parse(project.withoutKeys(Json.write(common(event).setAll(fields.get()))));
    Map<Boolean, List<Hook>> beside =
        hooks.stream().collect(Collectors.partitioningBy(async::takes));
    for (Hook hook : requireNonNull(beside.get(true))) {
      async.start(
          hook, () -> runner.runAll(List.of(hook), input).getFirst(), said -> report(hook, said));
    }
    List<Hook> awaited = requireNonNull(beside.get(false));
    Map<Hook, HookResult> answers = new LinkedHashMap<>();
    events.emit(header -> new Event.HooksStarted(header, event));
    try {
      Iterator<HookResult> said = runner.runAll(awaited, input).iterator();
      awaited.forEach(hook -> answers.merge(hook, said.next(), HookResult::plus));
    } finally {
      events.emit(
          header ->
              new Event.HooksEnded(
                  header, event, HookResult.sum(answers.values()).block() != null));
    }
    answers.forEach(this::report);
    return answers;
  }

  private HookRunner runner() {
    Map<String, String> env = new HashMap<>(project.childEnv);
    env.putAll(scope.variables());
    // A session's own folder may be a user's, so the project's hooks must not look for their
    // scripts there.
    WorkingFolder folder =
        scope.sessionCwd().equals(project.cwd)
            ? scope.workingFolder()
            : new WorkingFolder(project.cwd, project.host, null);
    return new HookRunner(
        folder,
        env,
        scope.sessionFolder().path(),
        scope.sessionFolder().exports(),
        scope.processMark(),
        project.settings.allowedHttpHookUrls(),
        (asker, name, system, question) ->
            model.askAside(Event.Purpose.VERDICT, asker, name, system, question));
  }

  private void report(Hook hook, HookResult said) {
    events.notice(said.notices());
    if (said.fault().isEmpty()) {
      if (said.block() == null
          && hook.handler().path("once").asBoolean(false)
          && scope.skillEffects().hooks.contains(hook)) {
        spent.add(hook);
      }
    } else if (project.isNews(hook.label())) {
      events.notice(
          project.withoutKeys(said.fault()).strip() + " (Its later failures are not shown.)");
    }
  }

  private ObjectNode common(String event) {
    AgentInfo agent = scope.info();
    SessionFolder folder = scope.sessionFolder();
    return Json.object(
        "session_id",
        scope.session().id(),
        "transcript_path",
        folder.transcript(AgentInfo.MAIN),
        "agent_transcript_path",
        event.equals("SubagentStop") ? folder.transcript(agent.id()) : null,
        "cwd",
        scope.workingFolder().cwd(),
        "hook_event_name",
        event,
        "permission_mode",
        scope.mode().label(),
        "agent_id",
        agent.isMain() ? null : agent.id(),
        "agent_type",
        agent.isMain() && agent.name().equals(AgentInfo.MAIN) ? null : agent.name());
  }
}
