package dev.deputy.run;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Outcome;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Entry.Mail;
import dev.deputy.journal.Journal;
import dev.deputy.journal.Transcript;
import dev.deputy.permission.Action;
import dev.deputy.tool.Effect;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One agent's subagents: starting, steering and stopping them, and getting each report to it
 * exactly once.
 */
final class Children {
  /** Marks a tool that may wait for a subagent. Its caller gives up its slot meanwhile. */
  interface Delegating {}

  /** How a report reaches the parent. */
  enum Delivery {
    /** As the run spec says: as the call's result, or by mail from the background. */
    CALL,
    /** By mail. */
    MAIL,
    /** Not at all: a program started the agent, and takes the outcome. */
    NONE
  }

  /** A request for a subagent. */
  record Order(
      String type,
      String description,
      String prompt,
      Resolver.Call call,
      String callId,
      Delivery delivery) {
    /** From a program, with no parent model. */
    static Order direct(String type, String task) {
      return new Order(
          type,
          task,
          task,
          new Resolver.Call(null, null, null, false, false, false),
          "",
          Delivery.NONE);
    }
  }

  /** A run under way. */
  record Running(Agent agent, CompletableFuture<Outcome> outcome, boolean background) {
    /** The outcome for a program. Cancelling it, or letting it time out, stops the agent. */
    CompletableFuture<Outcome> stoppedIfAbandoned() {
      CompletableFuture<Outcome> result = outcome.copy();
      var _ =
          result.whenComplete(
              (_, fault) -> {
                if (fault != null) {
                  agent.stop(new Interrupter.Stop(Outcome.Reason.STOPPED, "cancelled"));
                }
              });
      return result;
    }
  }

  static final String FORK = "fork";

  private static final String FORK_BRIEF =
      """
      You are now a fork: a copy of the agent above, split off for one task while the original goes on. Do that task alone, and start no fork. \
      Only your final message goes back, so make it a complete, short report.""";

  /** The agents that the user named with @, each with the prompt that named it. */
  final Map<String, String> mentioned = new ConcurrentHashMap<>();

  private final Agent parent;
  private final Map<String, Running> running = new ConcurrentHashMap<>();

  /**
   * Set when the user interrupts the main agent, whose background agents' reports must then wake
   * it.
   */
  volatile boolean wakeParent;

  Children(Agent parent) {
    this.parent = parent;
  }

  Running start(Order order) throws InterruptedException {
    return start(order, "a" + Disk.randomId(), _ -> {});
  }

  /** The child is handed to {@code prepare} before it runs. */
  Running start(Order order, String id, Consumer<Agent> prepare) throws InterruptedException {
    Workspace workspace = parent.workspace;
    boolean fork = order.type.equals(FORK);
    if (parent.spec.depth() >= Resolver.maxDepth(workspace.host)) {
      throw new DeputyException("Agents cannot nest any deeper here. Do the task yourself.");
    }
    if (fork && parent.spec.fork()) {
      throw new DeputyException("A fork cannot fork. Do the task yourself.");
    }
    if (order.prompt.isBlank()) {
      throw new DeputyException("The task is empty. Say what the agent should do.");
    }
    AgentDefinition definition =
        fork ? parent.spec.agent() : workspace.catalog(parent.changedAt).get(order.type);
    String name = fork ? FORK : definition.name();
    // Checked here as well as at the gate, since a mention, a skill or a program passes no Agent
    // call.
    Action action =
        Action.of(
            "Agent",
            Json.object("subagent_type", name),
            new Effect.Harmless(name),
            parent.workingFolder);
    String refusal =
        order.delivery == Delivery.NONE
            ? parent.limits().denial(action)
            : parent.limits().refusal(action, () -> false);
    if (refusal != null) {
      throw new DeputyException(refusal);
    }
    Resolver.Call call = order.call;
    boolean planning = parent.mode() == PermissionMode.PLAN;
    RunSpec spec =
        resolve(
            definition,
            fork,
            new Resolver.Call(
                call.model(), null, call.effort(), call.background(), call.worktree(), planning));
    var info =
        new AgentInfo(
            id,
            name,
            parent.info.id(),
            order.delivery == Delivery.NONE ? null : order.callId,
            spec.depth(),
            Text.line(order.description, 80),
            definition.color());
    var child =
        new Agent(
            parent.tree,
            parent,
            info,
            spec,
            new Journal(parent.tree.folder.journal(info.id()), workspace.host.clock()),
            new Transcript());
    child.account.requirePrice(spec.model(), workspace.providers.client(spec.model()));
    if (spec.outputSchema() != null) {
      Schemas.compile(spec.outputSchema());
    }
    if (order.delivery != Delivery.NONE) {
      parent.tree.admit(parent, order.callId);
    }
    boolean background =
        order.delivery == Delivery.MAIL || (order.delivery == Delivery.CALL && spec.background());
    child.record(
        new Entry.Start(
            Entry.FORMAT,
            info,
            definition,
            parent.workingFolder.cwd(),
            fork,
            spec.worktree(),
            spec.background(),
            planning));
    if (fork) {
      inherit(child);
    }
    prepare.accept(child);
    child.record(Mail.prompt(workspace.withoutKeys(order.prompt)));
    child.closeJournal(); // it may queue for long
    if (order.delivery != Delivery.NONE) {
      parent.record(new Entry.Spawned(order.callId, info.id(), name, background, 0));
    }
    return launch(child, background);
  }

  RunSpec resolve(AgentDefinition definition, boolean fork, Resolver.Call call) {
    return fork
        ? Resolver.fork(parent.spec, call, parent.workspace)
        : Resolver.resolve(parent.workspace, definition, parent.spec, call);
  }

  private void inherit(Agent fork) {
    Entry.Setup setup = parent.read(Transcript::setup);
    if (setup == null) {
      throw new DeputyException("There is no conversation to fork yet.");
    }
    fork.record(setup);
    fork.record(
        parent.read(
            transcript ->
                new Entry.Inherited(
                    transcript.history.closedWith("The original agent takes care of this call."),
                    new LinkedHashMap<>(transcript.context()))));
    fork.tell(FORK, FORK_BRIEF);
  }

  Running launch(Agent child, boolean background) {
    String id = child.info.id();
    var run = new Running(child, new CompletableFuture<>(), background);
    child.changedAt = parent.changedAt;
    running.put(id, run);
    parent.tree.live.put(id, child);
    // A stop that came while the child was being set up did not find it.
    Interrupter.Stop stop = parent.interrupter.stopped();
    if (stop != null) {
      child.interrupter.stop(stop);
    }
    var _ =
        child.start(
            outcome -> {
              try {
                if (background) {
                  mail(child, outcome);
                }
              } finally {
                running.remove(id, run);
                parent.tree.live.remove(id, child);
                run.outcome.complete(outcome);
              }
            });
    return run;
  }

  void mail(Agent child, Outcome outcome) {
    try {
      parent.record(
          new Mail(
              Mail.Kind.REPORT,
              child.info.id(),
              "The background task \""
                  + Reports.escape(child.info.description())
                  + "\" ended.\n"
                  + frame(child, outcome),
              outcome.tally()));
      if (wakeParent) {
        var _ = parent.start(_ -> {});
      }
    } catch (DeputyException cannotJournal) {
      // The parent would wait for ever. The report is safe in the child's journal.
      parent.interrupter.stop(
          new Interrupter.Stop(Outcome.Reason.ERROR, DeputyException.describe(cannotJournal)));
    }
  }

  private String frame(Agent child, Outcome outcome) {
    return Reports.frame(
        outcome,
        child.info.id(),
        Math.min(child.spec.agent().maxReportTokens(), new Conversation(parent).resultTokens()),
        parent.tree.folder.output());
  }

  /**
   * What the call that started this run gives back: at once from the background, else with the
   * report.
   */
  ToolResult resultOf(Running run, ToolContext context) {
    Agent child = run.agent;
    if (run.background) {
      return ToolResult.ok(
              "Started "
                  + child.info.name()
                  + " in the background. "
                  + (child.spec.agent().resumable() ? "agentId: " : "task_id: ")
                  + child.info.id()
                  + "\nIts report will arrive as a message. Do other work or end your turn; do not poll or guess its result.")
          .withData(
              Json.object(
                  "status",
                  "async_launched",
                  "agentId",
                  child.info.id(),
                  "description",
                  child.info.description(),
                  "resolvedModel",
                  child.spec.model().id()));
    }
    Outcome outcome = run.outcome.join();
    ((CallContext) context).add(outcome.tally());
    return ToolResult.of(frame(child, outcome), outcome.status() == Outcome.Status.FAILED)
        .withData(
            Json.object(
                "status",
                outcome.status(),
                "agentId",
                child.info.id(),
                "agentType",
                child.info.name(),
                "content",
                List.of(Json.object("type", "text", "text", outcome.report())),
                "resolvedModel",
                child.spec.model().id(),
                "totalToolUseCount",
                outcome.tally().calls(),
                "totalDurationMs",
                outcome.millis(),
                "totalTokens",
                outcome.tally().usage().total()));
  }

  /** Steers a running descendant, or resumes a finished child. Says which it did. */
  String send(String to, String text, String callId, boolean byUser) throws InterruptedException {
    var mail = Mail.prompt(parent.workspace.withoutKeys(text));
    Agent live = descendant(to);
    if (live != null && live.steer(mail)) {
      return "Sent. It will read the message after its current step.";
    }
    String id = live == null ? to : live.info.id();
    Running ending = running.get(id);
    if (ending != null) {
      ending.outcome.join();
    }
    synchronized (this) {
      if (running.containsKey(id)) {
        return send(id, text, callId, byUser);
      }
      Agent child = parent.recovery.load(id);
      Outcome last = child.read(Transcript::lastOutcome);
      if (!child.spec.agent().resumable()) {
        throw new DeputyException(child.info.name() + " cannot be resumed. Start a new one.");
      }
      if (!byUser && last != null && last.reason() == Outcome.Reason.STOPPED_BY_USER) {
        throw new DeputyException("The user stopped this agent, so only they can resume it.");
      }
      if (parent.read(transcript -> transcript.isOwedBy(id))) {
        throw new DeputyException(
            "Its report has not reached you yet. Send the message after that.");
      }
      String refusal =
          parent
              .limits()
              .denial(
                  Action.of(
                      "Agent",
                      Json.object(),
                      new Effect.Harmless(child.info.name()),
                      parent.workingFolder));
      if (refusal != null) {
        throw new DeputyException(refusal);
      }
      parent.tree.admit(parent, callId);
      child.record(mail);
      parent.record(
          new Entry.Spawned(
              callId, id, child.info.name(), true, child.read(Transcript::runsEnded)));
      launch(child, true);
      return "Resumed in the background. agentId: " + id + "\nIts report will arrive as a message.";
    }
  }

  /**
   * The running agent below this one that has this id, or alone has this name. Others are out of
   * reach: they may have more rights.
   */
  @Nullable Agent descendant(String idOrName) {
    List<Agent> found =
        descendants()
            .filter(agent -> agent.info.id().equals(idOrName) || agent.info.name().equals(idOrName))
            .toList();
    return found.size() == 1 ? found.getFirst() : null;
  }

  private Stream<Agent> descendants() {
    return running.values().stream()
        .flatMap(run -> Stream.concat(Stream.of(run.agent), run.agent.children.descendants()));
  }

  String describeRunning() {
    String names =
        Stream.concat(
                descendants().map(agent -> agent.info.id() + " (" + agent.info.name() + ")"),
                parent.commands.running().stream())
            .collect(joining(", "));
    return names.isEmpty() ? "Nothing of yours is running." : "Running: " + Text.line(names, 2000);
  }

  boolean isRunning(String id) {
    return running.containsKey(id);
  }

  boolean hasRunning() {
    return !running.isEmpty();
  }

  void stopAll(Interrupter.Stop why, boolean backgroundToo) {
    running.values().stream()
        .filter(run -> backgroundToo || (!run.background && run.agent.info.callId() != null))
        .forEach(run -> run.agent.stop(why));
  }

  void join() {
    List.copyOf(running.values()).forEach(run -> run.outcome.join());
  }
}
