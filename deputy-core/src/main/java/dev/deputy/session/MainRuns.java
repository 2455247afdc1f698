package dev.deputy.session;

import dev.deputy.base.DeputyException;
import dev.deputy.changes.ChangeLog;
import dev.deputy.context.Briefing;
import dev.deputy.event.Outcome;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Transcript;
import dev.deputy.ports.Cancellation.Stop;
import dev.deputy.ports.SpawnRequest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Decides when the main agent runs. Only the owner thread uses it. */
final class MainRuns {
  /** A prompt that came while the main agent was stopping or compacting. It starts the next run. */
  private record Held(Command.Prompt prompt, CompletableFuture<Outcome> outcome) {}

  private final Agent main;
  private final Tree tree;
  private final SessionState state;
  private final Deque<Held> held = new ArrayDeque<>();
  private boolean onHold;

  /** Set when the user leaves agents working in the background of an idle main agent. */
  private boolean reportsWake;

  private boolean reportIsWaiting;

  MainRuns(Agent main, Tree tree, SessionState state) {
    this.main = main;
    this.tree = tree;
    this.state = state;
  }

  CompletableFuture<Outcome> prompt(Command.Prompt prompt) {
    if (prompt.errand().stopped() != null) {
      throw StoppedException.beforeStart();
    }
    if (mustWait()) {
      held.add(new Held(prompt, new CompletableFuture<>()));
      return held.getLast().outcome;
    }
    if (!prompt.text().isEmpty()) {
      state.beginPrompt(prompt.text());
      if (main.run == null && !main.log.read(Transcript::isUnfinished)) {
        main.log.append(new Entry.Checkpoint(prompt.text(), ChangeLog.now()));
      }
      main.log.append(Entry.Mail.prompt(prompt.text()));
    } else if (main.log.read(Transcript::wasCutShort)) {
      main.log.note("continue", Briefing.GO_ON);
    }
    if (!prompt.hookContext().isEmpty()) {
      main.log.note("hook", prompt.hookContext());
    }
    prompt.mentioned().forEach(name -> main.parts().mentions().add(name, prompt.text()));
    reportsWake = false;
    return ensureRunning().outcome();
  }

  private boolean mustWait() {
    Run run = main.run;
    return onHold || (run != null && run.isStopping());
  }

  private Run ensureRunning() {
    Run run = main.run;
    return run != null ? run : tree.start(main, SpawnRequest.Reporting.PROGRAM, null);
  }

  /** An agent that the user stopped stays so. */
  void wake() {
    Outcome last = main.log.read(Transcript::lastOutcome);
    if (last != null && last.completed()) {
      reportIsWaiting = true;
      startWhatWaits();
    }
  }

  List<String> withdraw() {
    Run run = main.run;
    List<String> unread =
        run != null && !run.isStopping() ? List.of() : main.log.read(Transcript::unreadPrompts);
    if (!unread.isEmpty()) {
      main.log.append(new Entry.Withdrawn());
    }
    return unread;
  }

  void letReportsWake() {
    reportsWake = true;
  }

  void reportArrived() {
    reportIsWaiting |= reportsWake;
    startWhatWaits();
  }

  /** After a run or a compaction has ended. */
  void startWhatWaits() {
    if (mustWait()) {
      return;
    }
    for (Held next = held.poll(); next != null; next = held.poll()) {
      CompletableFuture<Outcome> outcome = next.outcome;
      try {
        var unused = prompt(next.prompt).thenAccept(outcome::complete);
      } catch (DeputyException cannotJournal) {
        outcome.complete(
            Outcome.failure(main.info.name(), DeputyException.describe(cannotJournal)));
      }
    }
    if (reportIsWaiting && main.log.read(Transcript::needsReply)) {
      ensureRunning();
    }
    reportIsWaiting = false;
  }

  void hold() {
    if (main.run != null || onHold) {
      throw new DeputyException("The main agent is at work. Try again when it has finished.");
    }
    if (main.log.read(transcript -> !transcript.history.unanswered().isEmpty())) {
      throw new DeputyException(
          "The main agent has unfinished calls. Let it go on, then try again.");
    }
    onHold = true;
  }

  void release() {
    onHold = false;
    startWhatWaits();
  }

  void interrupt(boolean all) {
    Run run = main.run;
    if (run != null) {
      run.cancellation()
          .stop(
              all
                  ? Stop.INTERRUPTED
                  : new Stop(Outcome.Reason.STOPPED_BY_USER, Stop.INTERRUPTED.cause()));
    }
    tree.stopChildren(
        main, Stop.INTERRUPTED, reporting -> all || reporting == SpawnRequest.Reporting.CALL);
    dropWhatWaits();
    reportsWake = !all;
  }

  void dropWhatWaits() {
    reportsWake = false;
    reportIsWaiting = false;
    main.parts().mentions().clear();
    held.forEach(
        next ->
            next.outcome.complete(
                Outcome.stopped(main.info.name(), "interrupted before it began")));
    held.clear();
  }
}
