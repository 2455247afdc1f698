package dev.deputy.session;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.Setting;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.BackgroundCommand;
import dev.deputy.event.Checkpoint;
import dev.deputy.event.ContextUse;
import dev.deputy.event.Decision;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.hook.Hook;
import dev.deputy.journal.Entry;
import dev.deputy.journal.SessionFolder;
import dev.deputy.journal.Transcript;
import dev.deputy.loop.Compaction;
import dev.deputy.model.ModelException;
import dev.deputy.model.Usage;
import dev.deputy.ports.Cancellation;
import dev.deputy.ports.Cancellation.Stop;
import dev.deputy.ports.Slot;
import dev.deputy.ports.Subagents;
import dev.deputy.project.Listeners;
import dev.deputy.project.Project;
import dev.deputy.provider.ModelRef;
import dev.deputy.resolve.Overrides;
import dev.deputy.resolve.Resolver;
import dev.deputy.resolve.RunSpec;
import dev.deputy.settings.SavedRules;
import dev.deputy.spi.AgentTask;
import dev.deputy.spi.Tracer;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tools.Toolbox;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An open session, as threads outside it see it. Whatever changes it goes to its owner as a
 * command.
 */
public final class LiveSession {
  private final Project project;

  private final SessionState state;
  private final SessionThreads threads = new SessionThreads();
  private final CommandQueue commands = new CommandQueue();
  private final Errands errands = new Errands(commands, threads);
  private final EventStream stream;
  private final Wiring wiring;
  private final Agent main;
  private final Intake intake;
  private final Shutdown shutdown;

  LiveSession(
      Project project,
      boolean ownsProject,
      SessionState state,
      SessionConfig config,
      RunSpec spec,
      JournalLog log) {
    this.project = project;

    this.state = state;
    this.stream =
        new EventStream(state.info, project.options.listeners, project.host.clock(), threads);
    Optional.ofNullable(project.options.tracer)
        .ifPresent(tracer -> stream.listeners.add(tracer.listener(() -> state.trace)));
    var questions =
        new Questions(
            config.approver != null || config.answersLater
                ? config.approver
                : project.options.approver,
            config.answersLater,
            log,
            stream,
            threads);
    this.wiring = new Wiring(project, state, commands, stream, questions);
    this.main =
        wiring.create(
            null,
            new AgentInfo(
                AgentInfo.MAIN, spec.agent().name(), null, null, 0, "", spec.agent().color()),
            spec,
            log);
    this.intake =
        new Intake(
            project,
            commands,
            main,
            wiring.delegator(main),
            config.afterClear ? "clear" : "startup");
    this.shutdown =
        new Shutdown(
            commands,
            threads,
            main,
            intake,
            () -> {
              stream.heard().join();
              state.folder.close();
              if (ownsProject) {
                project.close();
              }
            });
    var tree =
        new Tree(
            wiring.loader,
            (agent, run) ->
                threads.start(
                    agent.info.id(),
                    new RunLifecycle(
                        project,
                        commands,
                        agent,
                        run,
                        new Slot(agent.parent == null ? null : state.slots))));
    commands.handleWith(new SessionOwner(main, tree, state, questions)::handle);
  }

  public SessionFolder folder() {
    return state.folder;
  }

  public Listeners listeners() {
    return stream.listeners;
  }

  /** Whether the caller is a listener of this session, which cannot wait for its events. */
  public boolean isListening() {
    return stream.isListening();
  }

  public CompletableFuture<Outcome> send(String words, String attached)
      throws InterruptedException {
    joinCallersTrace();
    return forProgram(errands.run(() -> intake.prompt(words, attached)), () -> interrupt(true));
  }

  public CompletableFuture<Outcome> delegate(String agent, String task)
      throws InterruptedException {
    joinCallersTrace();
    return forProgram(errands.run(() -> intake.delegate(agent, task)));
  }

  public CompletableFuture<Outcome> fork(String task) throws InterruptedException {
    joinCallersTrace();
    return forProgram(errands.run(() -> intake.fork(task)));
  }

  public String message(String to, String text) throws InterruptedException {
    return errands.run(() -> intake.message(to, text)).describe();
  }

  /** Lets this many run at once, for a batch, which limits them itself. */
  public void widenTo(int jobs) {
    state.slots.release(Math.max(0, jobs - state.slots.availablePermits()));
  }

  /**
   * Runs the agent of this id once, however often it is asked for.
   *
   * @param words what the user wrote of the task. The rest, such as a batch's row, is data
   */
  public CompletableFuture<Outcome> startOnce(
      AgentDefinition agent, String words, String task, String id, long inputModified)
      throws InterruptedException {
    joinCallersTrace();
    try {
      return forProgram(
          errands.run(
              () -> {
                intake.hear(words, false);
                return wiring.delegator(main).startOnce(agent, task, id, inputModified);
              }),
          () -> stop(id, new Stop(Outcome.Reason.STOPPED, "cancelled")));
    } catch (StoppedException e) {
      return CompletableFuture.completedFuture(
          Outcome.stopped(agent.name(), Stop.INTERRUPTED.cause()));
    }
  }

  private void joinCallersTrace() {
    Tracer tracer = project.options.tracer;
    if (tracer != null && !state.folder.isJoined()) {
      state.trace = tracer.current();
    }
  }

  /**
   * What {@link #startOnce} would run, as plain data with every limit that it inherits.
   *
   * @param pool names the spending that it shares its budget with, or null
   */
  public AgentTask task(
      AgentDefinition agent,
      String words,
      String task,
      String id,
      long inputModified,
      @Nullable String pool)
      throws InterruptedException {
    if (project.options.hooks.stream().anyMatch(Hook::isGuard)
        || main.scope.skillEffects().hooksInForce().anyMatch(Hook::isGuard)) {
      throw new DeputyException(
          "A PreToolUse guard from Java or from a skill cannot travel to a worker, and nothing runs without it. Put it in the settings.");
    }
    errands.run(
        () -> {
          intake.open();
          return true;
        });
    joinCallersTrace();
    RunSpec spec = main.scope.spec();
    var limits =
        new TaskLimits(
            state.limits,
            state.mode,
            Stream.concat(project.options.allow.stream(), state.allowed.stream()).toList(),
            spec.agent(),
            spec.model(),
            project.machineRestrictions(),
            project.withoutKeys(words),
            inputModified,
            pool,
            state.trace);
    return new AgentTask(
        state.info.id(),
        id,
        agent,
        project.withoutKeys(task),
        Json.tree(limits),
        state.account.remaining());
  }

  private CompletableFuture<Outcome> forProgram(Subagents.Child child) {
    return forProgram(
        child.outcome(),
        () -> stop(child.info().id(), new Stop(Outcome.Reason.STOPPED, "cancelled")));
  }

  /**
   * It completes once listeners have heard of the end, and never on a thread that the session
   * needs.
   */
  private CompletableFuture<Outcome> forProgram(
      CompletableFuture<Outcome> run, Runnable onAbandoned) {
    var result = new CompletableFuture<Outcome>();
    boolean forListener = stream.isListening();
    var unusedDelivery =
        run.thenCompose(
                unused ->
                    forListener ? CompletableFuture.<Void>completedFuture(null) : stream.heard())
            .thenRunAsync(() -> result.complete(run.join()), SessionThreads::startOutside);
    var unusedWatch =
        result.whenComplete(
            (unused, fault) -> {
              if (fault != null) {
                onAbandoned.run();
              }
            });
    return result;
  }

  /** Stops one subagent or background command. False if it is not running. */
  public boolean stop(String id) {
    return stop(id, new Stop(Outcome.Reason.STOPPED_BY_USER, "stopped by the user"))
        || agents().anyMatch(agent -> agent.parts().background().stop(id));
  }

  private Stream<Agent> agents() {
    return Stream.concat(Stream.of(main), main.descendants());
  }

  public List<BackgroundCommand> commands() {
    return agents().flatMap(agent -> agent.parts().background().list().stream()).toList();
  }

  public List<String> withdraw() {
    return commands.submit(new Command.Withdraw());
  }

  public List<Checkpoint> checkpoints() {
    return main.log.read(transcript -> transcript.checkpoints.list());
  }

  public List<Path> rewind(Checkpoint to, boolean files) throws IOException, InterruptedException {
    return this.<List<Path>, IOException>holdingMain(
        () -> {
          if (!main.children.isEmpty()) {
            throw new DeputyException(
                "Subagents are at work. Stop them or let them finish, then rewind.");
          }
          if (!checkpoints().contains(to)) {
            throw new DeputyException("That prompt is not in this conversation.");
          }
          List<Path> restored =
              files
                  ? project.sessions.changes(state.folder.path(), state.cwd).undo(to.changes())
                  : List.of();
          main.log.append(new Entry.Rewound(to.micros()));
          return restored;
        });
  }

  private <T, E extends Exception> T holdingMain(Cancellation.Work<T, E> work)
      throws E, InterruptedException {
    return heard(
        errands.<T, E>run(
            () -> {
              commands.submit(new Command.HoldMain());
              try {
                return work.get();
              } finally {
                commands.submit(new Command.ReleaseMain());
              }
            }));
  }

  private boolean stop(String id, Stop why) {
    return main.descendants()
        .filter(agent -> agent.info.id().equals(id))
        .findFirst()
        .flatMap(agent -> unlessClosed(new Command.StopAgent(agent, why)))
        .filter(Optional::isPresent)
        .isPresent();
  }

  public void interrupt(boolean all) {
    unlessClosed(new Command.Interrupt(all));
  }

  /** What has ended needs no stop. */
  private <R> Optional<R> unlessClosed(Command<R> command) {
    try {
      return Optional.of(commands.submit(command));
    } catch (StoppedException closedAlready) {
      return Optional.empty();
    }
  }

  public List<Event.Approval> questions() {
    return main.log.read(Transcript::questions).values().stream()
        .filter(asked -> asked.answer() == null)
        .map(
            asked ->
                Questions.approval(
                    new Event.Header(
                        state.info, 0, project.host.clock().instant(), asked.agent(), 0),
                    asked))
        .toList();
  }

  public boolean answer(String id, Decision decision) {
    return commands.submit(new Command.Answer(id, requireNonNull(decision, "decision")));
  }

  public boolean compact(String focus) throws ModelException, InterruptedException {
    return this.<Boolean, ModelException>holdingMain(
        () -> main.parts().compaction().compact(Compaction.Trigger.USER, focus));
  }

  public String ask(String instructions, String question)
      throws ModelException, InterruptedException {
    return heard(
        errands.<String, ModelException>run(
            () -> {
              intake.open();
              return main.parts()
                  .model()
                  .askAside(
                      Event.Purpose.SIDE_QUESTION, "side-question", null, instructions, question);
            }));
  }

  private <T> T heard(T result) throws InterruptedException {
    stream.awaitHeard();
    return result;
  }

  public boolean opensItself() {
    return intake.opensItself();
  }

  public boolean isUnfinished() {
    return intake.mainIsUnfinished() || !main.log.read(Transcript::delegations).isEmpty();
  }

  public PermissionMode mode() {
    return state.mode;
  }

  public void setMode(PermissionMode mode) {
    commands.submit(new Command.SetMode(mode));
  }

  public ModelRef model() {
    return main.scope.spec().model();
  }

  public void setModel(String name) {
    ModelRef model = project.modelNames.resolve(name, null);
    intake.requirePrice(model);
    commands.submit(
        new Command.SetModel(
            Resolver.resolve(
                project,
                state.cwd,
                main.scope.spec().agent(),
                null,
                Overrides.NONE.pinnedTo(model))));
  }

  /**
   * For one person's sessions, the folder also brings its agents and skills, and so joins the
   * project.
   */
  public void addFolder(Path folder) {
    Path real = Project.existingFolder(state.cwd.resolve(folder));
    if (project.options.singleUser) {
      project.addedFolders.add(real);
    } else {
      commands.submit(new Command.AddFolder(real));
    }
  }

  public void addRules(List<String> allow, List<String> deny) {
    commands.submit(new Command.AddRules(allow, deny));
  }

  public boolean revoke(String rule) {
    return commands.submit(new Command.Revoke(rule));
  }

  public List<Setting> rules() {
    List<String> saved = project.savedRulesInForce();
    return Explanation.ofRules(main.scope.rules()).stream()
        .map(
            rule ->
                rule.field().equals("allow") && saved.contains(rule.value())
                    ? new Setting("allow", rule.value(), SavedRules.ORIGIN)
                    : rule)
        .distinct()
        .toList();
  }

  public List<String> toolNames() throws InterruptedException {
    Toolbox toolbox = main.parts().toolbox();
    return errands.run(
        () -> {
          if (main.run == null) {
            toolbox.open();
          }
          return List.copyOf(toolbox.names());
        });
  }

  /** What the named agent would run with, if the main agent started it now. */
  public List<Setting> explain(String name) {
    return Explanation.of(name, project, wiring.loader, main);
  }

  public ContextUse context() {
    main.parts().toolbox().choose();
    return main.parts().briefing().measure();
  }

  public Usage spent() {
    return state.account.spent();
  }

  /** Closes it, and gives SessionEnd hooks this reason. */
  public void close(String reason) {
    shutdown.run(Stop.INTERRUPTED, Duration.ZERO, reason);
  }

  /** Sets what is done first when it closes. */
  public void whenClosing(Runnable step) {
    shutdown.beginWith(step);
  }

  public boolean isClosing() {
    return shutdown.hasBegun();
  }

  public void suspend(Duration grace) {
    shutdown.run(Stop.SUSPENDED, grace, "other");
  }
}
