package dev.deputy.session;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.SessionInfo;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Outcome;
import dev.deputy.event.Tally;
import dev.deputy.journal.Entry;
import dev.deputy.journal.SessionFolder;
import dev.deputy.journal.Transcript;
import dev.deputy.loop.OutputSchemas;
import dev.deputy.model.Block;
import dev.deputy.model.Usage;
import dev.deputy.project.Project;
import dev.deputy.resolve.Overrides;
import dev.deputy.resolve.Resolver;
import dev.deputy.resolve.RunSpec;
import dev.deputy.settings.ProjectLimits;
import dev.deputy.spi.AgentTask;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.ToolResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Opens a session in its folder: new, from its journal, or on a worker for a task. */
public final class SessionOpener {
  private SessionOpener() {}

  /** Takes over the folder, and closes it if the session cannot open. */
  public static LiveSession open(Project project, SessionFolder folder, SessionConfig config) {
    return open(project, folder, config, null);
  }

  /**
   * Opens a task's session, as far as a worker needs it, and starts the task. The main journal
   * stays with the session itself.
   *
   * @param opened gets the session, and must close it
   */
  public static CompletableFuture<Outcome> start(
      AgentTask task, Project project, Consumer<LiveSession> opened) throws InterruptedException {
    TaskLimits inherited = Json.read(task.limits(), TaskLimits.class);
    var config = new SessionConfig();
    config.mode = inherited.mode();
    config.budget = task.budget();
    config.allow.addAll(inherited.allow());
    LiveSession session = open(project, project.sessions.join(task.session()), config, inherited);
    opened.accept(session);
    return session.startOnce(
        task.agent(), inherited.words(), task.task(), task.agentId(), inherited.inputModified());
  }

  private static LiveSession open(
      Project shared, SessionFolder folder, SessionConfig config, @Nullable TaskLimits task) {
    Project project = shared;
    try {
      var log =
          new JournalLog(
              folder.openJournal(AgentInfo.MAIN, shared.host.clock()), shared::withoutKeys);
      Entry.RunLimits earlier = task != null ? task.limits() : log.read(Transcript::limits);
      List<ProjectLimits.Given> lacking =
          new ArrayList<>(task == null ? List.of() : task.machine());
      if (task != null) {
        lacking.removeAll(shared.machineRestrictions());
      }
      project =
          shared.restrictedBy(
              requireNonNullElse(earlier.project(), ProjectLimits.NONE)
                  .keeping(new ProjectLimits(lacking, null, List.of(), false, false)));
      project.checkWithheld();
      if (folder.isCopy()) {
        leaveUnfinishedWork(log);
      }
      boolean resumed = log.read(Transcript::hasStarted);
      var restrictions =
          new Restrictions(
              project.options,
              config,
              earlier,
              resumed
                  ? requireNonNullElse(log.read(Transcript::mode), PermissionMode.DEFAULT)
                  : null);
      Entry.RunLimits limits =
          restrictions.limits(
              project,
              log.read(transcript -> transcript.isUnfinished() || transcript.wasCutShort()));
      var account =
          new Account(
              null,
              limits.budget(),
              "the session",
              log.read(Transcript::spent),
              log.read(Transcript::endedMillis));
      account.startClock();
      var state =
          new SessionState(
              project, new SessionInfo(folder.id(), config.value), folder, limits, account);
      if (task != null) {
        state.trace = task.trace();
        Optional.ofNullable(task.pool()).map(folder::spending).ifPresent(account::share);
      }
      RunSpec spec =
          task != null
              ? Resolver.resolve(
                  project,
                  state.cwd,
                  task.parent(),
                  null,
                  Overrides.NONE.pinnedTo(task.parentModel()))
              : mainSpec(project, state.cwd, log);
      spec.notices().forEach(project::notice);
      checkCanRun(project, spec);
      state.setMode(restrictions.mode(spec.mode()));
      state.addRules(config.allow, List.of());
      for (Path added : config.addedFolders) {
        state.addedFolders.add(Project.existingFolder(state.cwd.resolve(added)));
      }
      log.read(Transcript::prompts).forEach(state::beginPrompt);
      return new LiveSession(project, project != shared, state, config, spec, log);
    } catch (RuntimeException e) {
      folder.close();
      if (project != shared) {
        project.close();
      }
      throw e;
    }
  }

  /** A history stays with its agent and its provider, unless the user names others. */
  private static RunSpec mainSpec(Project project, Path cwd, JournalLog log) {
    AgentDefinition earlier =
        log.read(transcript -> transcript.hasStarted() ? transcript.start().definition() : null);
    Entry.Setup setup = log.read(Transcript::setup);
    return Resolver.resolve(
        project,
        cwd,
        earlier != null && project.options.agent == null && !earlier.name().equals(AgentInfo.MAIN)
            ? earlier
            : Resolver.mainDefinition(project),
        null,
        Overrides.NONE.pinnedTo(
            project.options.model == null && setup != null ? setup.model() : null));
  }

  private static void checkCanRun(Project project, RunSpec spec) {
    if (spec.outputSchema() != null) {
      OutputSchemas.check(spec.outputSchema());
    }
    if (project.settings.sandbox().enabled() && !project.hasSandbox()) {
      String missing =
          "sandbox.enabled is set, but there is no sandbox, so only read-only commands can run. "
              + project.sandboxProblem().orElse("");
      if (project.settings.sandbox().required()) {
        throw new DeputyException(missing);
      }
      project.notice(missing);
    }
  }

  /** Unfinished work stays with the original session, or both would do it. */
  private static void leaveUnfinishedWork(JournalLog log) {
    String why = "Left to the session that this one was copied from. Its outcome is unknown here.";
    for (Block.Call call : log.read(transcript -> transcript.history.unanswered())) {
      log.append(
          new Entry.Answered(
              new Block.Result(call.id(), ToolResult.error(why).content(), true), Tally.NONE));
    }
    for (Entry.Spawned child : log.read(Transcript::owing)) {
      log.append(
          new Entry.Mail(
              Entry.Mail.Kind.REPORT,
              child.child(),
              "The background agent " + child.child() + ": " + why,
              null));
    }
    log.read(Transcript::delegations)
        .keySet()
        .forEach(id -> log.append(new Entry.DelegationEnded(id, Usage.NONE)));
    log.read(Transcript::questions).keySet().forEach(id -> log.append(new Entry.Decided(id)));
  }
}
