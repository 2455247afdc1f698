package dev.deputy.session;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.context.Briefing;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Outcome;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Transcript;
import dev.deputy.loop.OutputSchemas;
import dev.deputy.permission.Action;
import dev.deputy.permission.Limits;
import dev.deputy.ports.Cancellation;
import dev.deputy.ports.Cancellation.Stop;
import dev.deputy.ports.SpawnRequest;
import dev.deputy.ports.SpawnRequest.Reporting;
import dev.deputy.ports.Subagents;
import dev.deputy.project.Project;
import dev.deputy.resolve.RunSpec;
import dev.deputy.tool.Effect;
import dev.deputy.tool.PermissionMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One agent's subagents. A child is prepared on the caller's thread, so siblings start side by
 * side; the owner only launches it.
 */
record Delegator(
    Project project, SessionState state, CommandQueue commands, AgentLoader loader, Agent parent)
    implements Subagents {
  private static final String FORK_BRIEF =
      """
      You are now a fork: a copy of the agent above, split off for one task while the original goes on. Do that task alone, and start no fork. \
      Only your final message goes back, so make it a complete, short report.""";

  @Override
  public Child start(SpawnRequest request) throws InterruptedException {
    String id = "a" + Disk.randomId();
    return start(request, definitionOf(request), id, loader.openLog(id));
  }

  AgentDefinition definitionOf(SpawnRequest request) {
    return request.type().equals(SpawnRequest.FORK)
        ? parent.scope.spec().agent()
        : project.catalog(parent.scope.changedAt()).get(request.type());
  }

  private Child start(SpawnRequest request, AgentDefinition definition, String id, JournalLog log)
      throws InterruptedException {
    boolean fork = request.type().equals(SpawnRequest.FORK);
    String name = fork ? SpawnRequest.FORK : definition.name();
    boolean reachesParent = request.reporting().reachesParent();
    check(request, name);
    boolean planning = parent.scope.mode() == PermissionMode.PLAN;
    RunSpec spec = loader.resolve(parent, definition, fork, request.overrides().planning(planning));
    var info =
        new AgentInfo(
            id,
            name,
            parent.info.id(),
            reachesParent ? request.callId() : null,
            spec.depth(),
            Text.line(project.withoutKeys(request.description()), 80),
            definition.color());
    Agent child = loader.factory().create(parent, info, spec, log);
    if (!project.providers.client(spec.model()).hasPrices(spec.model().id())) {
      child.account.allowUnpriced(spec.model());
    }
    if (spec.outputSchema() != null) {
      OutputSchemas.check(spec.outputSchema());
    }
    if (fork && parent.log.read(Transcript::setup) == null) {
      throw new DeputyException("There is no conversation to fork yet.");
    }
    if (reachesParent) {
      state.quota.admit(parent.parts().user(), request.callId(), state.cwd);
    }
    try {
      log.append(
          new Entry.Start(
              Entry.FORMAT,
              info,
              definition,
              parent.scope.workingFolder().cwd(),
              fork,
              spec.worktree(),
              spec.background(),
              planning));
      if (fork) {
        inherit(log);
      }
      if (request.skill() != null) {
        child.parts().skills().adoptAsTask(request.skill());
      }
      log.append(Entry.Mail.prompt(project.withoutKeys(request.prompt())));
    } finally {
      log.release(); // it may queue for long
    }
    Reporting reporting =
        request.reporting() == Reporting.CALL && spec.background()
            ? Reporting.MAIL
            : request.reporting();
    Entry record =
        switch (reporting) {
          case CALL, MAIL ->
              new Entry.Spawned(
                  request.callId(), id, name, reporting == Reporting.MAIL, 0, info.description());
          case PROGRAM -> Entry.Delegated.of(id, name, request.prompt());
          case BATCH -> null;
        };
    return commands.submit(new Command.Launch(child, reporting, record, Cancellation.current()));
  }

  /**
   * The limits are checked here as well as at the gate, since a skill or a program makes no Agent
   * call.
   */
  private void check(SpawnRequest request, String name) {
    RunSpec own = parent.scope.spec();
    if (own.depth() >= project.variables.maxDepth()) {
      throw new DeputyException("Agents cannot nest any deeper here. Do the task yourself.");
    }
    if (request.type().equals(SpawnRequest.FORK) && own.fork()) {
      throw new DeputyException("A fork cannot fork. Do the task yourself.");
    }
    if (request.prompt().isBlank()) {
      throw new DeputyException("The task is empty. Say what the agent should do.");
    }
    Action action =
        Action.of(
            "Agent",
            Json.object("subagent_type", name),
            new Effect.Harmless(name),
            parent.scope.workingFolder());
    Limits limits = parent.scope.limits();
    String refusal =
        request.reporting().reachesParent()
            ? limits.refusal(action, () -> false)
            : limits.denial(action);
    if (refusal != null) {
      throw new DeputyException(refusal);
    }
  }

  private void inherit(JournalLog fork) {
    parent
        .log
        .<List<Entry>>read(
            transcript ->
                List.of(
                    requireNonNull(transcript.setup()),
                    new Entry.Inherited(
                        transcript.history.closedWith(
                            "The original agent takes care of this call."),
                        new LinkedHashMap<>(transcript.context()))))
        .forEach(fork::append);
    fork.append(new Entry.Mail(Entry.Mail.Kind.CONTEXT, SpawnRequest.FORK, FORK_BRIEF, null));
  }

  /**
   * Starts the agent of this id for a batch. If it has run before, it goes on from there, or gives
   * the outcome that it had.
   */
  CompletableFuture<Outcome> startOnce(
      AgentDefinition definition, String task, String id, long inputModified)
      throws InterruptedException {
    JournalLog log = loader.openLog(id);
    Outcome ended = log.read(Transcript::lastOutcome);
    boolean unfinished = log.read(Transcript::isUnfinished);
    if (ended == null && !unfinished) {
      return start(SpawnRequest.of(definition.name(), task, Reporting.BATCH), definition, id, log)
          .outcome();
    }
    if (inputModified > log.read(Transcript::startedAt)) {
      log.note(
          "input",
          "Your task's file has changed since you began, perhaps by your own hand. Read it again before you report.");
    } else if (ended != null && !unfinished) {
      if (!ended.wasCutShort()) {
        return CompletableFuture.completedFuture(ended);
      }
      log.note("continue", Briefing.GO_ON);
    }
    return commands
        .submit(
            new Command.Launch(
                loader.load(parent, log), Reporting.BATCH, null, Cancellation.current()))
        .outcome();
  }

  @Override
  public Child rejoin(Entry.Spawned spawned) {
    if (spawned.background()) {
      Agent child = loader.load(parent, spawned.child());
      return new Child(child.info, child.scope.spec(), true, new CompletableFuture<>());
    }
    return recover(spawned.child()).orElseThrow();
  }

  Optional<Child> recover(String id) {
    return commands.submit(new Command.Recover(parent, id, Cancellation.current()));
  }

  @Override
  public Delivery send(String to, String text, String callId, Sender sender)
      throws InterruptedException {
    var mail = Entry.Mail.prompt(project.withoutKeys(text));
    String target =
        parent.descendants().anyMatch(agent -> agent.info.name().equals(to))
            ? to
            : parent.log.read(transcript -> transcript.childNamed(to));
    Command.Steered steered =
        commands.submit(new Command.Steer(parent, target, mail, sender)).orElse(null);
    if (steered != null && steered.delivered()) {
      return new Delivery(steered.id(), false);
    }
    String id = steered == null ? target : steered.id();
    if (steered != null) {
      steered.run().outcome().join();
    }
    state.quota.admit(parent.parts().user(), callId, state.cwd);
    return commands.submit(
            new Command.Resume(parent, id, mail, callId, sender, Cancellation.current()))
        ? new Delivery(id, true)
        : send(id, text, callId, sender);
  }

  @Override
  public boolean stop(String idOrName) {
    Optional<Run> run =
        parent
            .descendant(idOrName)
            .flatMap(
                target ->
                    commands.submit(
                        new Command.StopAgent(
                            target,
                            new Stop(Outcome.Reason.STOPPED, "stopped by " + parent.info.name()))));
    run.ifPresent(stopped -> stopped.outcome().join());
    return run.isPresent();
  }

  @Override
  public List<AgentInfo> running() {
    return parent.descendants().map(agent -> agent.info).toList();
  }
}
