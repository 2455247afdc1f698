package dev.deputy.session;

import dev.deputy.context.Briefing;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Outcome;
import dev.deputy.guard.AgentHooks;
import dev.deputy.guard.AsyncHooks;
import dev.deputy.guard.Executor;
import dev.deputy.guard.Gates;
import dev.deputy.journal.Transcript;
import dev.deputy.loop.AgentLoop;
import dev.deputy.loop.Compaction;
import dev.deputy.loop.Conversation;
import dev.deputy.loop.Dispatcher;
import dev.deputy.loop.EndCheck;
import dev.deputy.loop.ModelCalls;
import dev.deputy.ports.AgentLog;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Calls;
import dev.deputy.ports.Cancellation.Stop;
import dev.deputy.ports.Control;
import dev.deputy.ports.Events;
import dev.deputy.ports.Hooks;
import dev.deputy.ports.Model;
import dev.deputy.ports.Subagents;
import dev.deputy.ports.User;
import dev.deputy.project.Project;
import dev.deputy.provider.ModelRef;
import dev.deputy.resolve.RunSpec;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tools.BuiltInTools;
import dev.deputy.tools.Toolbox;
import dev.deputy.tools.delegation.Mentions;
import dev.deputy.tools.delegation.Reports;
import dev.deputy.tools.files.Rereads;
import dev.deputy.tools.files.SeenFiles;
import dev.deputy.tools.mcp.McpConnections;
import dev.deputy.tools.shell.BackgroundCommands;
import dev.deputy.tools.shell.ShellSession;
import dev.deputy.tools.skill.Skills;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Builds each agent of one session, and hands every class the ports that it uses. */
final class Wiring implements AgentFactory {
  final AgentLoader loader;

  private final Project project;
  private final SessionState state;
  private final CommandQueue commands;
  private final EventStream stream;
  private final Questions questions;

  Wiring(
      Project project,
      SessionState state,
      CommandQueue commands,
      EventStream stream,
      Questions questions) {
    this.project = project;
    this.state = state;
    this.commands = commands;
    this.stream = stream;
    this.questions = questions;
    this.loader = new AgentLoader(project, state, this);
  }

  @Override
  public Agent create(@Nullable Agent parent, AgentInfo info, RunSpec spec, JournalLog log) {
    var agent =
        new Agent(
            parent,
            log,
            new LiveScope(project, state, parent == null ? null : parent.scope, info, spec),
            new Account(
                parent == null ? state.account : parent.account,
                spec.budget(),
                info.name(),
                log.read(Transcript::spent),
                log.read(Transcript::endedMillis)),
            new AgentEvents(stream, info, project::isNews));
    agent.install(parts(agent));
    return agent;
  }

  Delegator delegator(Agent agent) {
    return new Delegator(project, state, commands, loader, agent);
  }

  private Agent.Parts parts(Agent agent) {
    AgentScope scope = agent.scope;
    AgentLog log = agent.log;
    Events events = agent.events;
    var seen = new SeenFiles();
    // Skills run commands through the gates, whose tools include the one that loads skills.
    var gates = new CompletableFuture<Calls>();
    Calls calls = (call, asking) -> gates.join().admit(call, asking);

    Control control = control(agent);
    User user = questions.userOf(agent.info, events);
    Model model = new ModelCalls(project, scope, log, events, agent.account);
    BooleanSupplier canBeWoken = () -> agent.info.isMain() && user.isPresent();
    Runnable wake = () -> commands.submit(new Command.Wake());
    Hooks hooks =
        new AgentHooks(
            project,
            scope,
            log,
            model,
            events,
            new AsyncHooks(log, canBeWoken, wake, project.variables.maxStopHookBlocks()));
    Subagents subagents = delegator(agent);
    var reports = new Reports(state.folder, model);
    var background =
        new BackgroundCommands(
            agent.info,
            log,
            ending -> {
              if (canBeWoken.getAsBoolean()) {
                events.notice(ending);
                wake.run();
              }
            },
            project::withoutKeys);
    var shell = new ShellSession(project, scope, events, user, state.changes, background);
    var mentions = new Mentions(log, events, calls, subagents);
    var skills = new Skills(project, scope, log, events, calls, subagents, mentions);
    var servers =
        new McpConnections(
            project,
            scope,
            events,
            agent.parent == null ? List::of : agent.parent.parts().toolbox()::servers);
    var toolbox =
        new Toolbox(
            project,
            scope,
            model,
            servers,
            new BuiltInTools(
                project,
                scope,
                model,
                user,
                control,
                subagents,
                reports,
                shell,
                background,
                skills,
                seen,
                new Rereads(
                    (callId, text) ->
                        log.read(transcript -> transcript.history.holds(callId, text))),
                calls));
    var briefing = new Briefing(project, scope, log, model, toolbox, skills, seen);
    gates.complete(
        new Gates(
            project,
            scope,
            toolbox,
            events,
            hooks,
            control,
            user,
            model,
            new Executor(
                scope, log, model, hooks, control, briefing, state.changes, project::withoutKeys)));
    var compaction = new Compaction(agent.info, log, model, hooks, events, project.variables);
    var dispatcher =
        new Dispatcher(
            scope,
            log,
            toolbox,
            calls,
            events,
            agent.account,
            spawned -> reports.resultOf(subagents.rejoin(spawned)),
            project::withoutKeys);
    var loop =
        new AgentLoop(
            scope,
            log,
            events,
            model,
            agent.account,
            new Conversation(
                scope, log, model, briefing, compaction, events, usual -> fallbacks(agent, usual)),
            dispatcher,
            new EndCheck(
                scope,
                log,
                toolbox,
                hooks,
                shell,
                scope.spec().agent().verify() != null
                        && project.trusts(scope.spec().agent().origin())
                    ? scope.spec().agent().verify()
                    : null,
                project.variables,
                project.options.resultTypes.get(scope.spec().agent().name()),
                mentions::startForgotten));
    return new Agent.Parts(
        model,
        hooks,
        user,
        toolbox,
        shell,
        background,
        skills,
        briefing,
        mentions,
        reports,
        subagents,
        compaction,
        dispatcher,
        loop);
  }

  /** They stand in for the main agent's model, so an agent on another provider gets none. */
  private List<ModelRef> fallbacks(Agent agent, ModelRef usual) {
    if (agent.parent != null) {
      return fallbacks(agent.parent, usual);
    }
    return agent.scope.spec().model().provider().equals(usual.provider())
        ? project.options.fallbackModels.stream()
            .map(name -> project.modelNames.resolve(name, usual))
            .toList()
        : List.of();
  }

  private Control control(Agent agent) {
    return new Control() {
      @Override
      public void halt(String cause) {
        commands.submit(new Command.StopAgent(agent, new Stop(Outcome.Reason.HOOK, cause)));
      }

      @Override
      public void enterPlanMode() {
        commands.submit(new Command.SetMode(PermissionMode.PLAN));
      }

      @Override
      public void leavePlanMode() {
        commands.submit(new Command.SetMode(null));
      }

      @Override
      public void allow(List<String> rules) {
        commands.submit(new Command.AddRules(rules, List.of()));
      }
    };
  }
}
