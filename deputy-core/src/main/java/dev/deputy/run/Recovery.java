package dev.deputy.run;

import dev.deputy.base.DeputyException;
import dev.deputy.event.Outcome;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Entry.Mail;
import dev.deputy.journal.Journal;
import dev.deputy.journal.Transcript;
import dev.deputy.run.Children.Order;
import dev.deputy.run.Children.Running;
import dev.deputy.tool.ToolResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** Brings one agent's children back from their journals. */
final class Recovery {
  private final Agent parent;

  Recovery(Agent parent) {
    this.parent = parent;
  }

  /**
   * Starts the agent of this id for a program. If it has run before, it goes on from there, or
   * gives the outcome that it had.
   */
  Running startOnce(Order order, String id, long inputModified) throws InterruptedException {
    Path file = parent.tree.folder.journal(id);
    var earlier = new Transcript();
    if (Files.exists(file)) {
      Journal.read(file, Integer.MAX_VALUE, earlier::apply);
    }
    Outcome ended = earlier.lastOutcome();
    if (ended == null && !earlier.isUnfinished()) {
      return parent.children.start(order, id, _ -> {});
    }
    Agent child = load(id);
    if (inputModified > earlier.startedAt()) {
      child.note(
          "input",
          "Your task's file has changed since you began, perhaps by your own hand. Read it again before you report.");
    } else if (ended != null && !earlier.isUnfinished()) {
      if (!ended.wasCutShort()) {
        return new Running(child, CompletableFuture.completedFuture(ended), false);
      }
      child.note("continue", Briefing.GO_ON);
    }
    return parent.children.launch(child, false);
  }

  /** Answers a call whose child was started before a crash. */
  ToolResult rejoin(Entry.Spawned spawned, CallContext context) {
    return parent.children.resultOf(
        spawned.background()
            ? new Running(load(spawned.child()), new CompletableFuture<>(), true)
            : pickUp(spawned),
        context);
  }

  /**
   * Picks up every background child that still owes its report. Each then does the same for its
   * own.
   */
  void recover() {
    for (Entry.Spawned spawned : parent.read(Transcript::owing)) {
      if (spawned.background()
          && !parent.children.isRunning(spawned.child())
          && parent.read(transcript -> transcript.isOwedBy(spawned.child()))) {
        try {
          pickUp(spawned);
        } catch (DeputyException e) {
          parent.record(
              new Mail(
                  Mail.Kind.REPORT,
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
  }

  private Running pickUp(Entry.Spawned spawned) {
    Agent child = load(spawned.child());
    Outcome ended =
        child.read(
            transcript -> transcript.runsEnded() > spawned.run() ? transcript.lastOutcome() : null);
    child.account.chargeAncestors(
        ended != null
            ? ended.tally().usage()
            : child.read(transcript -> transcript.run().tally.usage()));
    if (ended == null) {
      return parent.children.launch(child, spawned.background());
    }
    if (spawned.background()) {
      parent.children.mail(child, ended);
    }
    return new Running(child, CompletableFuture.completedFuture(ended), spawned.background());
  }

  /** Rebuilds a child from its journal: its own limits as they were, its ancestors' as they are. */
  Agent load(String id) {
    Path file = parent.tree.folder.journal(id.matches("a[0-9a-f]{12}") ? id : "none");
    if (!Files.exists(file)) {
      throw new DeputyException(
          "There is no agent with the id '" + id + "'. " + parent.children.describeRunning());
    }
    var journal = new Journal(file, parent.workspace.host.clock());
    var transcript = new Transcript();
    journal.replay(transcript::apply);
    Entry.Start start = transcript.start();
    if (!parent.info.id().equals(start.info().parent())) {
      throw new DeputyException(
          "The agent " + id + " is not yours. Only the agent that started it can resume it.");
    }
    Entry.Setup setup = transcript.setup();
    var call =
        new Resolver.Call(
            null,
            setup == null ? null : setup.model(),
            setup == null ? null : setup.effort(),
            start.background(),
            start.worktree(),
            start.planning());
    return new Agent(
        parent.tree,
        parent,
        start.info(),
        parent.children.resolve(start.definition(), start.fork(), call),
        journal,
        transcript);
  }
}
