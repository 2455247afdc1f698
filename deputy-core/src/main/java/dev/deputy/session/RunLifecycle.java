package dev.deputy.session;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.event.Outcome;
import dev.deputy.event.Outcome.Reason;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Transcript;
import dev.deputy.model.ModelException;
import dev.deputy.permission.WorkingFolder;
import dev.deputy.ports.Cancellation;
import dev.deputy.ports.Cancellation.Stop;
import dev.deputy.ports.Slot;
import dev.deputy.ports.SpawnRequest;
import dev.deputy.project.Project;
import dev.deputy.stored.Draft;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run's thread: what it needs before its first turn, and what must be released after its last.
 */
final class RunLifecycle implements Runnable {
  private final Project project;
  private final CommandQueue commands;
  private final Agent agent;
  private final Agent.Parts parts;
  private final Run run;
  private final Cancellation cancellation;
  private final Slot slot;
  private long began = System.nanoTime();
  private @Nullable Draft draft;
  private @Nullable Future<?> alarm;

  RunLifecycle(Project project, CommandQueue commands, Agent agent, Run run, Slot slot) {
    this.project = project;
    this.commands = commands;
    this.agent = agent;
    this.parts = agent.parts();
    this.run = run;
    this.cancellation = run.cancellation();
    this.slot = slot;
  }

  @Override
  public void run() {
    Stop ending;
    try {
      cancellation.run(this::takeSlot);
      acquire();
      requireServers();
      cancellation.run(this::begin);
      ending = parts.loop().run(cancellation, slot);
      while (ending.reason() == Reason.COMPLETED) {
        requireServers();
        if (complete(
            Stream.of(ending.cause(), parts.toolbox().lack())
                .filter(remark -> !remark.isEmpty())
                .collect(joining("; ")))) {
          return;
        }
        acquire();
        ending = parts.loop().run(cancellation, slot);
      }
    } catch (ModelException e) {
      ending = new Stop(reasonFor(e), DeputyException.describe(e));
    } catch (InterruptedException e) {
      ending =
          new Stop(Reason.BUDGET, requireNonNullElse(agent.account.exhausted(), "time ran out"));
    } catch (IOException | RuntimeException | Error e) {
      ending = new Stop(Reason.ERROR, DeputyException.describe(e));
    }
    abandon(requireNonNullElse(cancellation.stopped(), ending));
  }

  private static Reason reasonFor(ModelException fault) {
    return switch (fault.kind()) {
      case TOO_LONG -> Reason.TOO_LONG;
      case STALLED -> Reason.NO_PROGRESS;
      case TRANSIENT, RATE_LIMITED, STALE_THINKING, FATAL -> Reason.API_ERROR;
    };
  }

  /**
   * Nobody reads a batch item's report to see that it had no server. As after a provider's fault,
   * it can go on later.
   */
  private void requireServers() throws ModelException {
    String lack = parts.toolbox().lack();
    if (run.reporting() == SpawnRequest.Reporting.BATCH && !lack.isEmpty()) {
      throw new ModelException(ModelException.Kind.TRANSIENT, lack);
    }
  }

  /** Time in the queue does not count. */
  private void takeSlot() throws InterruptedException {
    slot.take();
    began = System.nanoTime();
    agent.account.startClock();
    long left = agent.account.nanosLeft();
    if (left != Long.MAX_VALUE && left > 0) {
      alarm = cancellation.interruptAfter(Duration.ofNanos(left));
    }
  }

  /** Git is never interrupted, which would leave a worktree half made. */
  private void acquire() throws IOException, InterruptedException {
    if (agent.scope.spec().worktree()) {
      Path from = requireNonNull(agent.parent).scope.workingFolder().cwd();
      Draft opened =
          project
              .worktrees()
              .open(agent.scope.sessionCwd(), from, agent.scope.session().id(), agent.info);
      draft = opened;
      Path cwd =
          Files.createDirectories(
              opened.path().resolve(requireNonNull(Disk.repositoryRoot(from)).relativize(from)));
      agent.scope.moveTo(
          new WorkingFolder(
              cwd,
              project.host,
              new WorkingFolder.Isolation(
                  opened.path(), opened.checkout(), project.worktrees().gitFolders(opened))));
    }
    cancellation.run(parts.toolbox()::open);
  }

  private void begin() throws IOException, InterruptedException {
    parts.briefing().beginRun(draft);
    parts.skills().beginRun();
    recoverChildren();
    parts.background().recover();
    if (!agent.info.isMain() && agent.log.read(transcript -> transcript.run().turns == 0)) {
      String context =
          parts.hooks().fire("SubagentStart", agent.info.name(), Json::object).context();
      if (!context.isEmpty()) {
        agent.log.note("hook", context);
      }
    }
  }

  /**
   * Takes up each background child that still owes its report. Each then does the same for its own.
   */
  private void recoverChildren() {
    for (Entry.Spawned spawned : agent.log.read(Transcript::owing)) {
      try {
        if (spawned.background()) {
          commands.submit(new Command.Recover(agent, spawned.child(), cancellation));
        }
      } catch (DeputyException e) {
        agent.log.append(
            new Entry.Mail(
                Entry.Mail.Kind.REPORT,
                spawned.child(),
                "The background agent "
                    + spawned.child()
                    + " cannot go on.\nstatus: failed ("
                    + e.getMessage()
                    + ")",
                null));
      }
    }
  }

  /** False if mail arrived just in time to go on. */
  private boolean complete(String remark) {
    Collection<String> killed =
        agent.info.isMain() ? List.of() : agent.log.read(Transcript::commands).values();
    String worktree = release();
    return end(
        new Stop(
            Reason.COMPLETED,
            killed.isEmpty()
                ? remark
                : (remark.isEmpty() ? "" : remark + "; ")
                    + "killed unfinished: "
                    + String.join("; ", killed)),
        worktree);
  }

  /** Whatever fails here, the outcome is still delivered. */
  private void abandon(Stop why) {
    slot.release();
    List<Run> below = commands.submit(new Command.Abandon(agent, why));
    boolean othersGoOn = agent.info.isMain() && why.reason() == Reason.API_ERROR;
    if (below.stream().anyMatch(child -> !child.isStopping())) {
      agent.events.notice(project.withoutKeys(why.cause()) + ". The subagents finish first.");
    }
    below.forEach(child -> child.outcome().join());
    String worktree = null;
    try {
      worktree = release();
      if (!othersGoOn
          && agent.scope.hasStartedProcesses()
          && agent.children.isEmpty()
          && (why.reason() != Reason.STOPPED_BY_USER || parts.background().list().isEmpty())) {
        parts.shell().sweep();
      }
      if (!cancellation.isSuspended()) {
        parts.dispatcher().refuseCalls("Not run: " + why.cause() + ".");
      }
    } catch (RuntimeException | LinkageError e) {
      agent.events.notice(DeputyException.describe(e));
    }
    long unread =
        agent.log.read(
            transcript -> transcript.run().turns == 0 ? 0 : transcript.unreadPrompts().size());
    end(
        new Stop(
            why.reason(),
            why.cause() + (unread == 0 ? "" : "; " + Text.count(unread, "message") + " unread")),
        worktree);
  }

  /** Frees what a subagent holds, and says where its draft is if it left one. */
  private @Nullable String release() {
    slot.release();
    if (!agent.info.isMain()) {
      parts.background().stopAll(cancellation.isSuspended());
      parts.hooks().abandonAsync();
      parts.toolbox().close();
    }
    return draft == null
            || agent.scope.sessionFolder().hasLost(agent.info.id())
            || project.worktrees().removeIfUntouched(draft)
        ? null
        : draft.describe(project.worktrees().progress(draft));
  }

  private boolean end(Stop ending, @Nullable String worktree) {
    long millis = (System.nanoTime() - began) / 1_000_000;
    boolean resumable = !agent.info.isMain() && agent.scope.spec().agent().resumable();
    boolean structured = ending.reason() == Reason.COMPLETED && agent.scope.outputSchema() != null;
    Outcome outcome =
        agent.log.read(
            transcript ->
                new Outcome(
                    agent.info.name(),
                    resumable ? agent.info.id() : null,
                    ending.reason(),
                    project.withoutKeys(ending.cause()),
                    transcript.run().lastWords.strip(),
                    structured ? Json.objectIn(transcript.run().report) : null,
                    transcript.run().tally,
                    worktree,
                    transcript.run().turns,
                    millis));
    boolean byMail = run.reporting() == SpawnRequest.Reporting.MAIL;
    boolean ended =
        commands.submit(
            new Command.End(
                agent,
                outcome,
                byMail ? requireNonNull(agent.parent).reportFrom(agent, outcome) : null));
    if (ended && alarm != null) {
      alarm.cancel(true);
    }
    return ended;
  }
}
