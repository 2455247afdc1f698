package dev.deputy.session;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.definition.AgentDefinition;
import dev.deputy.event.Decision;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Transcript;
import dev.deputy.ports.Cancellation;
import dev.deputy.ports.Cancellation.Stop;
import dev.deputy.resolve.RunSpec;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Carries out a session's commands. It runs on the owner thread alone, so nothing here needs a
 * lock.
 */
final class SessionOwner {
  private final Agent main;
  private final Tree tree;
  private final SessionState state;
  private final Questions questions;
  private final MainRuns mainRuns;
  private final Set<Cancellation> errands = new HashSet<>();
  private final CompletableFuture<Void> quiet = new CompletableFuture<>();
  private boolean journaling;
  private boolean closed;

  SessionOwner(Agent main, Tree tree, SessionState state, Questions questions) {
    this.main = main;
    this.tree = tree;
    this.state = state;
    this.questions = questions;
    this.mainRuns = new MainRuns(main, tree, state);
    this.journaling = main.log.read(Transcript::hasStarted);
  }

  Object handle(Command<?> command) {
    if (closed && command instanceof Command.Request) {
      throw StoppedException.closed();
    }
    try {
      return carryOut(command);
    } finally {
      if (closed && tree.isIdle() && errands.isEmpty()) {
        quiet.complete(null);
      }
    }
  }

  private Object carryOut(Command<?> command) {
    return switch (command) {
      case Command.Open() -> done(this::open);
      case Command.Prompt prompt -> mainRuns.prompt(prompt);
      case Command.UserWords words -> done(() -> hear(words));
      case Command.Interrupt(boolean all) -> done(() -> interrupt(all));
      case Command.Answer(String id, Decision decision) -> questions.answer(id, decision);
      case Command.HoldMain() -> done(mainRuns::hold);
      case Command.ReleaseMain() -> done(mainRuns::release);
      case Command.Withdraw() -> mainRuns.withdraw();
      case Command.Wake() -> !closed && done(mainRuns::wake);
      case Command.SetModel(RunSpec spec) -> done(() -> main.scope.setSpec(spec));
      case Command.SetMode set ->
          restricting(() -> state.setMode(requireNonNullElse(set.mode(), state.modeBeforePlan())));
      case Command.AddRules rules -> restricting(() -> state.addRules(rules.allow(), rules.deny()));
      case Command.Revoke(String rule) -> state.revoke(rule);
      case Command.AddFolder(Path folder) -> state.addedFolders.add(folder);
      case Command.BeginErrand(Cancellation errand) -> errands.add(errand);
      case Command.EndErrand(Cancellation errand) -> errands.remove(errand);
      case Command.Close(Stop why) -> close(why);
      case Command.CutOff() -> done(tree::cutOff);
      case Command.Launch launch -> tree.launch(launch);
      case Command.Steer steer -> tree.steer(steer);
      case Command.Resume resume -> tree.resume(resume);
      case Command.Recover recover -> tree.recover(recover);
      case Command.StopAgent(Agent agent, Stop why) -> tree.stop(agent, why);
      case Command.Abandon(Agent agent, Stop why) -> tree.abandon(agent, why);
      case Command.End end -> end(end);
    };
  }

  private static boolean done(Runnable change) {
    change.run();
    return true;
  }

  private void open() {
    AgentDefinition definition = main.scope.spec().agent();
    if (!journaling
        || !main.log.read(transcript -> transcript.start().definition().equals(definition))) {
      main.log.append(Entry.Start.ofMain(main.info, definition, state.projectFolder()));
    }
    journaling = true;
    recordRestrictions();
  }

  /** What restricts a session is journaled as it changes, so that it outlasts the process. */
  private boolean restricting(Runnable change) {
    if (quiet.isDone()) {
      throw StoppedException.closed();
    }
    change.run();
    if (journaling) {
      recordRestrictions();
    }
    return true;
  }

  private void recordRestrictions() {
    if (state.mode != requireNonNullElse(main.log.read(Transcript::mode), PermissionMode.DEFAULT)) {
      main.log.append(new Entry.Mode(state.mode));
    }
    if (!main.log.read(Transcript::limits).equals(state.limits)) {
      main.log.append(state.limits);
    }
  }

  private void hear(Command.UserWords words) {
    state.beginPrompt(words.text());
    if (words.reportsWakeMain()) {
      mainRuns.letReportsWake();
    }
  }

  private void interrupt(boolean all) {
    if (all) {
      errands.forEach(errand -> errand.stop(Stop.INTERRUPTED));
    }
    mainRuns.interrupt(all);
  }

  private boolean end(Command.End end) {
    boolean ended = tree.end(end);
    if (ended && end.report() != null && main.equals(end.agent().parent)) {
      mainRuns.reportArrived();
    } else if (ended && end.agent().equals(main)) {
      mainRuns.startWhatWaits();
    }
    return ended;
  }

  private CompletableFuture<Void> close(Stop why) {
    closed = true;
    errands.forEach(errand -> errand.stop(why));
    mainRuns.dropWhatWaits();
    tree.close(main, why);
    return quiet;
  }
}
