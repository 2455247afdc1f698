package dev.deputy.run;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.event.Outcome.Reason;
import dev.deputy.hook.HookResult;
import dev.deputy.journal.Transcript;
import dev.deputy.permission.WorkingFolder;
import dev.deputy.run.Interrupter.Stop;
import dev.deputy.stored.Draft;
import dev.deputy.worktree.Worktrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What one run needs before its first turn, and what must be put away after its last. */
final class Lifecycle {
  private final Agent agent;
  private long began = System.nanoTime();
  private @Nullable Draft draft;
  private @Nullable Thread alarm;

  Lifecycle(Agent agent) {
    this.agent = agent;
  }

  void begin() throws IOException, InterruptedException {
    agent.tree.emit(
        new Event.Started(agent.info, agent.spec.model().toString(), agent.spec.background()));
    agent.takeSlot();
    began = System.nanoTime();
    agent.account.startClock();
    long left = agent.account.nanosLeft();
    if (left != Long.MAX_VALUE && left > 0) {
      alarm = agent.interrupter.interruptAfter(Duration.ofNanos(left));
    }
    enterWorktree();
    agent.toolbox.open();
    agent.briefing.give(draft);
    agent.skills.begin();
    agent.recovery.recover();
    agent.commands.recover();
    if (!agent.info.isMain() && agent.read(transcript -> transcript.run().turns == 0)) {
      HookResult say =
          agent.interrupter.run(
              () -> agent.hooks.fire("SubagentStart", agent.info.name(), Json::object));
      if (!say.context().isEmpty()) {
        agent.note("hook", say.context());
      }
    }
  }

  private void enterWorktree() throws IOException {
    if (!agent.spec.worktree()) {
      return;
    }
    var worktrees = new Worktrees(agent.workspace.childEnv);
    Path from = requireNonNull(agent.parent).workingFolder.cwd();
    draft = worktrees.open(agent.workspace.cwd, from, agent.tree.folder.id(), agent.info);
    Path cwd =
        Files.createDirectories(
            draft.path().resolve(requireNonNull(Disk.repositoryRoot(from)).relativize(from)));
    agent.workingFolder =
        new WorkingFolder(
            cwd,
            agent.workspace.host,
            new WorkingFolder.Isolation(
                draft.path(), draft.checkout(), worktrees.gitFolders(draft)));
  }

  /** Ends the run as completed, or gives null if mail arrived just in time to go on. */
  @Nullable Outcome complete(@Nullable JsonNode output) throws IOException, InterruptedException {
    Collection<String> left =
        agent.info.isMain() ? List.of() : agent.read(Transcript::commands).values();
    Outcome outcome =
        outcome(
            new Stop(
                Reason.COMPLETED,
                left.isEmpty() ? "" : "killed unfinished: " + String.join("; ", left)),
            output,
            putAway());
    if (agent.end(outcome, false)) {
      if (alarm != null) {
        alarm.interrupt();
      }
      return outcome;
    }
    enterWorktree();
    agent.toolbox.open();
    return null;
  }

  /** Ends the run early. Whatever fails here, the outcome is still delivered. */
  Outcome abandon(Stop ending, Dispatcher dispatcher) {
    if (alarm != null) {
      alarm.interrupt();
    }
    agent.releaseSlot();
    // If only the main agent's requests fail, healthy agents and commands go on, and their reports
    // wait for its next run.
    boolean othersGoOn = agent.info.isMain() && ending.reason() == Reason.API_ERROR;
    if (othersGoOn && agent.children.hasRunning()) {
      agent.notice(agent.workspace.withoutKeys(ending.cause()) + ". The subagents finish first.");
    }
    // When the user interrupts the main agent's turn, its background agents go on.
    if (!(agent.info.isMain() && ending.reason() == Reason.STOPPED_BY_USER)) {
      agent.children.stopAll(new Stop(Reason.STOPPED, "its parent ended"), !othersGoOn);
      agent.children.join();
    }
    long unread =
        agent.read(transcript -> transcript.run().turns == 0 ? 0 : transcript.undeliveredPrompts());
    Outcome outcome =
        outcome(
            new Stop(
                ending.reason(),
                ending.cause()
                    + (unread == 0 ? "" : "; " + Text.count(unread, "message") + " unread")),
            null,
            putAway());
    if (!othersGoOn) {
      agent.commands.sweep();
    }
    try {
      try {
        dispatcher.refuseCalls("Not run: " + ending.cause() + ".");
      } finally {
        agent.end(outcome, true);
      }
    } catch (DeputyException e) {
      agent.notice(DeputyException.describe(e));
    }
    return outcome;
  }

  /** Frees what a subagent holds, and says where its draft is if it left one. */
  private @Nullable String putAway() {
    agent.releaseSlot();
    agent.skills.endSpan();
    if (!agent.info.isMain()) {
      agent.commands.stopAll();
      agent.toolbox.close();
    }
    return draft == null || new Worktrees(agent.workspace.childEnv).removeIfUntouched(draft)
        ? null
        : draft.describe();
  }

  private Outcome outcome(Stop ending, @Nullable JsonNode output, @Nullable String worktree) {
    long millis = (System.nanoTime() - began) / 1_000_000;
    boolean resumable = !agent.info.isMain() && agent.spec.agent().resumable();
    return agent.read(
        transcript -> {
          Transcript.Run run = transcript.run();
          String report = run.lastWords;
          return new Outcome(
              agent.info.name(),
              resumable ? agent.info.id() : null,
              ending.reason(),
              agent.workspace.withoutKeys(ending.cause()),
              report.strip(),
              output,
              run.tally,
              worktree,
              run.turns,
              millis);
        });
  }
}
