package dev.deputy.session;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Transcript;
import dev.deputy.ports.Cancellation;
import dev.deputy.ports.Cancellation.Stop;
import dev.deputy.ports.SpawnRequest.Reporting;
import dev.deputy.ports.Subagents;
import dev.deputy.resolve.RunSpec;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Starts, steers, stops and ends the runs of a session's agents. Only the owner thread uses it. */
final class Tree {

  private final AgentLoader loader;
  private final BiConsumer<Agent, Run> startThread;
  private final Set<Run> runs = new HashSet<>();
  private @Nullable Stop closing;

  Tree(AgentLoader loader, BiConsumer<Agent, Run> startThread) {
    this.loader = loader;
    this.startThread = startThread;
  }

  /**
   * A run that was being set up when a stop came starts as stopped, and so still gets its outcome.
   */
  Run start(Agent agent, Reporting reporting, @Nullable Cancellation origin) {
    var run = new Run(reporting);
    Stop stop = closing != null ? closing : origin == null ? null : origin.stopped();
    if (stop != null) {
      run.cancellation().stop(stop);
    }
    agent.run = run;
    runs.add(run);
    if (agent.parent != null) {
      agent.parent.children.put(agent.info.id(), agent);
    }
    RunSpec spec = agent.scope.spec();
    agent.events.beginRun(agent.log.read(Transcript::runsEnded));
    agent.events.emit(
        header -> new Event.Started(header, spec.model().toString(), spec.background()));
    startThread.accept(agent, run);
    return run;
  }

  Subagents.Child launch(Command.Launch launch) {
    Agent child = launch.child();
    if (launch.record() != null) {
      requireNonNull(child.parent).log.append(launch.record());
    }
    return child(child, start(child, launch.reporting(), launch.origin()));
  }

  private static Subagents.Child child(Agent agent, Run run) {
    return new Subagents.Child(
        agent.info, agent.scope.spec(), run.reporting() == Reporting.MAIL, run.outcome());
  }

  Optional<Command.Steered> steer(Command.Steer steer) {
    return steer
        .sender()
        .descendant(steer.to())
        .map(
            target -> {
              Run run = requireNonNull(target.run);
              boolean reads = !run.isStopping();
              if (reads) {
                target.log.append(steer.mail());
                if (steer.from() == Subagents.Sender.USER && run.reporting().reachesParent()) {
                  tellParentOfMessage(target, steer.mail());
                }
              }
              return new Command.Steered(target.info.id(), run, reads);
            });
  }

  /** Else the parent would take the report for an answer to its own brief. */
  private static void tellParentOfMessage(Agent agent, Entry.Mail mail) {
    requireNonNull(agent.parent)
        .log
        .tell(
            "user to " + agent.info.id(),
            "The user wrote to your subagent "
                + agent.info.name()
                + " ("
                + agent.info.id()
                + "): "
                + Text.line(mail.text(), 500));
  }

  boolean resume(Command.Resume resume) {
    Agent parent = resume.parent();
    if (parent.children.containsKey(resume.id())) {
      return false;
    }
    Agent child = loader.load(parent, resume.id());
    Outcome last = child.log.read(Transcript::lastOutcome);
    if (!child.scope.spec().agent().resumable()) {
      throw new DeputyException(child.info.name() + " cannot be resumed. Start a new one.");
    }
    if (resume.sender() != Subagents.Sender.USER
        && last != null
        && last.reason() == Outcome.Reason.STOPPED_BY_USER) {
      throw new DeputyException("The user stopped this agent, so only they can resume it.");
    }
    if (parent.log.read(
        transcript ->
            transcript.owedBy(resume.id()) != null
                || transcript.delegations().containsKey(resume.id()))) {
      throw new DeputyException("Its report has not reached you yet. Send the message after that.");
    }
    String denial = parent.scope.limits().denial("Agent", child.info.name());
    if (denial != null) {
      throw new DeputyException(denial);
    }
    child.log.append(resume.mail());
    if (resume.sender() == Subagents.Sender.USER) {
      tellParentOfMessage(child, resume.mail());
    }
    parent.log.append(
        new Entry.Spawned(
            resume.callId(),
            resume.id(),
            child.info.name(),
            true,
            child.log.read(Transcript::runsEnded),
            child.info.description()));
    start(child, Reporting.MAIL, resume.origin());
    return true;
  }

  /**
   * A child that had ended delivers its outcome; any other goes on. What it spent is charged either
   * way.
   */
  Optional<Subagents.Child> recover(Command.Recover recover) {
    Agent parent = recover.parent();
    Agent running = parent.children.get(recover.id());
    if (running != null) {
      return Optional.of(child(running, requireNonNull(running.run)));
    }
    Entry.Spawned spawned = parent.log.read(transcript -> transcript.owedBy(recover.id()));
    if (spawned == null
        && !parent.log.read(transcript -> transcript.delegations().containsKey(recover.id()))) {
      return Optional.empty();
    }
    Reporting reporting =
        spawned == null
            ? Reporting.PROGRAM
            : spawned.background() ? Reporting.MAIL : Reporting.CALL;
    Agent child = loader.load(parent, recover.id());
    Outcome ended =
        child.log.read(
            transcript ->
                transcript.runsEnded() > (spawned == null ? 0 : spawned.run())
                    ? transcript.lastOutcome()
                    : null);
    parent.account.charge(
        ended != null
            ? ended.tally().usage()
            : child.log.read(transcript -> transcript.run().tally.usage()));
    if (ended == null) {
      return Optional.of(child(child, start(child, reporting, recover.origin())));
    }
    var run = new Run(reporting);
    deliver(
        child, run, ended, reporting == Reporting.MAIL ? parent.reportFrom(child, ended) : null);
    run.outcome().complete(ended);
    return Optional.of(child(child, run));
  }

  Optional<Run> stop(Agent agent, Stop why) {
    Optional<Run> run = Optional.ofNullable(agent.run);
    run.ifPresent(running -> running.cancellation().stop(why));
    stopChildren(agent, why, unused -> true);
    return run;
  }

  void stopChildren(Agent agent, Stop why, Predicate<Reporting> which) {
    agent.children.values().stream()
        .filter(child -> which.test(requireNonNull(child.run).reporting()))
        .forEach(child -> stop(child, why));
  }

  /**
   * If only the main agent's requests fail, healthy background agents finish, and their reports
   * wait for its next run.
   */
  List<Run> abandon(Agent agent, Stop why) {
    Run run = requireNonNull(agent.run);
    boolean othersGoOn = agent.info.isMain() && why.reason() == Outcome.Reason.API_ERROR;
    if (!run.isStopping()) {
      run.cancellation().stop(why);
      stopChildren(
          agent,
          new Stop(Outcome.Reason.STOPPED, "its parent ended"),
          reporting -> reporting == Reporting.CALL || (reporting == Reporting.MAIL && !othersGoOn));
    }
    return agent.children.values().stream()
        .map(child -> requireNonNull(child.run))
        .filter(child -> child.reporting().reachesParent() && (othersGoOn || child.isStopping()))
        .toList();
  }

  /** Checking for mail and ending are one step, so no message is lost. */
  boolean end(Command.End end) {
    Agent agent = end.agent();
    Outcome outcome = end.outcome();
    Run run = requireNonNull(agent.run);
    if (outcome.completed()
        && agent.log.read(transcript -> transcript.needsReply() || transcript.isOwed())) {
      return false;
    }
    if (outcome.completed() || !run.cancellation().isSuspended()) {
      try {
        agent.log.append(new Entry.End(outcome));
      } catch (DeputyException cannotJournal) {
        if (outcome.completed()) {
          throw cannotJournal;
        }
        agent.events.notice(DeputyException.describe(cannotJournal));
      }
      deliver(agent, run, outcome, end.report());
    }
    agent.log.release();
    agent.scope.skillEffects().endRun();
    agent.run = null;
    runs.remove(run);
    if (agent.parent != null) {
      agent.parent.children.remove(agent.info.id());
    }
    agent.events.emit(header -> new Event.Ended(header, outcome));
    run.outcome().complete(outcome);
    return true;
  }

  private void deliver(Agent child, Run run, Outcome outcome, Entry.@Nullable Mail report) {
    Agent parent = child.parent;
    Entry entry =
        run.reporting() == Reporting.PROGRAM
            ? new Entry.DelegationEnded(child.info.id(), outcome.tally().usage())
            : report;
    if (parent != null && entry != null) {
      try {
        parent.log.append(entry);
      } catch (DeputyException cannotJournal) {
        // The parent would wait for ever. The report is safe in the child's journal.
        stop(parent, new Stop(Outcome.Reason.ERROR, DeputyException.describe(cannotJournal)));
      }
    }
  }

  void close(Agent main, Stop why) {
    closing = why;
    stop(main, why);
  }

  void cutOff() {
    runs.forEach(run -> run.cancellation().interrupt());
  }

  boolean isIdle() {
    return runs.isEmpty();
  }
}
