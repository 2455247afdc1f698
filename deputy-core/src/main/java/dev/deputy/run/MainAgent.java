package dev.deputy.run;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.batch.Batch;
import dev.deputy.batchrun.BatchRun;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.Catalog;
import dev.deputy.definition.Setting;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.ContextUse;
import dev.deputy.event.Outcome;
import dev.deputy.event.Tally;
import dev.deputy.hook.HookResult;
import dev.deputy.journal.Entry;
import dev.deputy.journal.Entry.Mail;
import dev.deputy.journal.Journal;
import dev.deputy.journal.SessionFolder;
import dev.deputy.journal.Transcript;
import dev.deputy.model.Block;
import dev.deputy.model.ModelException;
import dev.deputy.model.Usage;
import dev.deputy.process.Sandbox;
import dev.deputy.provider.ModelRef;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.ToolResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** The root of a session's tree, and what a front end can ask of it. */
public final class MainAgent implements AutoCloseable {
  public final Tree tree;
  private final Workspace workspace;
  private final Agent agent;
  private final boolean resumed;
  private final AtomicBoolean greeted = new AtomicBoolean();
  private final AtomicBoolean closed = new AtomicBoolean();

  /** Takes over the folder, and goes on from its journal if it has one. */
  public MainAgent(Workspace workspace, SessionFolder folder) {
    this.workspace = workspace;
    try {
      workspace.checkWithheld();

      var journal = new Journal(folder.journal(AgentInfo.MAIN), workspace.host.clock());
      var transcript = new Transcript();
      if (Files.exists(journal.file())) {
        journal.replay(transcript::apply);
      }
      resumed = transcript.hasStarted();
      if (folder.isCopy()) {
        leaveUnfinishedWork(journal, transcript);
      }
      boolean goesOn = transcript.isUnfinished() || transcript.wasCutShort();
      tree =
          new Tree(
              workspace,
              folder,
              goesOn ? transcript.terms() : Entry.RunLimits.NONE,
              goesOn ? transcript.run().tally.usage() : Usage.NONE);
      boolean keepsAgent =
          resumed
              && workspace.options.agent == null
              && !transcript.start().definition().name().equals(AgentInfo.MAIN);
      AgentDefinition definition =
          keepsAgent ? transcript.start().definition() : Resolver.mainDefinition(workspace);
      // A history stays with its provider unless the user names another model.
      ModelRef pinned =
          workspace.options.model == null && transcript.setup() != null
              ? transcript.setup().model()
              : null;
      RunSpec spec = Resolver.resolve(workspace, definition, null, Resolver.Call.pinnedTo(pinned));
      agent =
          new Agent(
              tree,
              null,
              new AgentInfo(
                  AgentInfo.MAIN, definition.name(), null, null, 0, "", definition.color()),
              spec,
              journal,
              transcript);
      tree.mode(
          workspace.options.mode == null && transcript.mode() == PermissionMode.PLAN
              ? PermissionMode.PLAN
              : requireNonNullElse(spec.mode(), PermissionMode.DEFAULT));
      if (spec.outputSchema() != null) {
        Schemas.compile(spec.outputSchema());
      }
      if (workspace.settings.isOn("/sandbox/enabled") && !agent.commands.hasSandbox()) {
        String missing =
            "sandbox.enabled is set, but there is no sandbox, so only read-only commands can run. "
                + Sandbox.HOW_TO_GET
                + ".";
        if (workspace.settings.isOn("/sandbox/failIfUnavailable")) {
          throw new DeputyException(missing);
        }
        workspace.notice(missing);
      }
      if (resumed) {
        tree.userWords.addAll(transcript.prompts());
      }
    } catch (RuntimeException e) {
      folder.close();
      throw e;
    }
  }

  /**
   * The journal begins with the first real use, so a session that is only opened leaves nothing to
   * resume.
   */
  void begin() throws InterruptedException {
    if (closed.get()) {
      throw new DeputyException("This session is closed.");
    }
    synchronized (greeted) {
      if (greeted.getAndSet(true)) {
        return;
      }
      if (!resumed
          || !agent.read(
              transcript -> transcript.start().definition().equals(agent.spec.agent()))) {
        agent.record(
            new Entry.Start(
                Entry.FORMAT,
                agent.info,
                agent.spec.agent(),
                workspace.cwd,
                false,
                false,
                false,
                false));
      }
      changeMode(agent, tree.mode());
      String source = resumed ? "resume" : "startup";
      HookResult say =
          agent.hooks.fire(
              "SessionStart",
              source,
              () -> Json.object("source", source, "model", agent.spec.model().id()));
      agent.notice(requireNonNullElse(say.block(), ""));
      if (!say.context().isEmpty()) {
        agent.briefing.tell("session hooks", say.context());
      }
    }
  }

  /** Gives the user's words to the main agent. If it is at work, it reads them between turns. */
  public CompletableFuture<Outcome> send(String words, String attached)
      throws InterruptedException {
    agent.account.requirePrice(agent.spec.model(), workspace.providers.client(agent.spec.model()));
    agent.changedAt = System.nanoTime();
    Catalog catalog = workspace.catalog(agent.changedAt);
    String opening =
        opensItself() ? requireNonNullElse(agent.spec.agent().initialPrompt(), "") : "";
    String typed = workspace.withoutKeys((opening + "\n\n" + words).strip());
    String prompt = (typed + "\n\n" + workspace.withoutKeys(attached)).strip();
    if (prompt.isEmpty() && !isUnfinished()) {
      throw new DeputyException(
          "There is no prompt. Give one as an argument or on standard input.");
    }
    List<AgentDefinition> mentioned = Mentions.in(typed, catalog);
    begin();
    HookResult say =
        prompt.isEmpty()
            ? HookResult.NOTHING
            : agent.hooks.fire("UserPromptSubmit", null, () -> Json.object("prompt", prompt));
    if (say.block() != null || say.halt() != null) {
      throw new DeputyException(
          "A hook refused the prompt: " + requireNonNullElse(say.block(), say.halt()));
    }
    workspace.extensions.skills.since(agent.changedAt);
    if (!agent.read(Transcript::terms).equals(tree.terms)) {
      agent.record(tree.terms);
    }
    agent.skills.invoke(typed);
    synchronized (agent) {
      if (!prompt.isEmpty()) {
        tree.beginPrompt(prompt);
        agent.record(Mail.prompt(prompt));
      } else if (agent.read(Transcript::wasCutShort)) {
        agent.note("continue", Briefing.GO_ON);
      }
      if (!say.context().isEmpty()) {
        agent.note("hook", say.context());
      }
      for (AgentDefinition named : mentioned) {
        agent.children.mentioned.put(named.name(), prompt);
        agent.note(
            "mention",
            "The user named the agent "
                + named.name()
                + ". Delegate this request to it with the Agent tool.");
      }
      agent.children.wakeParent = false;
      return agent.start(_ -> {});
    }
  }

  /** Runs one agent on a task with no parent model, under the session's limits. */
  public CompletableFuture<Outcome> delegate(String name, String task) throws InterruptedException {
    begin();
    agent.changedAt = System.nanoTime();
    tree.beginPrompt(task);
    Children.Running run = agent.children.start(Children.Order.direct(name, task));
    return run.stoppedIfAbandoned();
  }

  /** This session as a batch's worker. */
  public BatchRun.Worker worker(Batch batch, Runnable onClose) {
    return new BatchWorker(this, agent, batch, onClose);
  }

  /** Starts a fork of the conversation. Its report goes to the main agent. */
  public CompletableFuture<Outcome> fork(String task) throws InterruptedException {
    begin();
    tree.beginPrompt(task);
    agent.children.wakeParent = true;
    return agent
        .children
        .start(
            new Children.Order(
                Children.FORK,
                task,
                task,
                Resolver.Call.PLAIN,
                Disk.randomId(),
                Children.Delivery.MAIL))
        .stoppedIfAbandoned();
  }

  public String message(String id, String text) throws InterruptedException {
    begin();
    tree.beginPrompt(text);
    agent.children.wakeParent = true;
    return agent.children.send(id, text, Disk.randomId(), true);
  }

  /** Stops one subagent or background command. False if it is not running. */
  public boolean stop(String id) {
    Agent target = tree.live.get(id);
    if (target != null) {
      target.stop(new Interrupter.Stop(Outcome.Reason.STOPPED_BY_USER, "stopped by the user"));
    }
    return target != null || agent.commands.stop(id);
  }

  /**
   * Ends the main agent's turn and the subagents that it waits for; with {@code all}, those in the
   * background too.
   */
  public void interrupt(boolean all) {
    var why =
        new Interrupter.Stop(
            all ? Outcome.Reason.STOPPED : Outcome.Reason.STOPPED_BY_USER, "interrupted");
    agent.children.wakeParent = !all;
    agent.children.mentioned.clear();
    synchronized (agent) {
      if (agent.running() != null) {
        agent.interrupter.stop(why);
      }
    }
    agent.children.stopAll(new Interrupter.Stop(Outcome.Reason.STOPPED, "interrupted"), all);
  }

  public boolean isUnfinished() {
    return agent.read(transcript -> transcript.isUnfinished() || transcript.wasCutShort());
  }

  public boolean compact(String focus) throws ModelException, InterruptedException {
    synchronized (agent) {
      if (agent.running() != null) {
        throw new DeputyException("The main agent is at work. Compact when it has finished.");
      }
    }
    return new Conversation(agent).compact(true, focus, true, false);
  }

  public void mode(PermissionMode mode) {
    if (greeted.get()) {
      changeMode(agent, mode);
    } else {
      tree.mode(mode);
    }
  }

  static void changeMode(Agent main, PermissionMode mode) {
    main.tree.mode(mode);
    if (mode != requireNonNullElse(main.read(Transcript::mode), PermissionMode.DEFAULT)) {
      main.record(new Entry.Mode(mode));
    }
  }

  public RunSpec spec() {
    return agent.spec;
  }

  public void model(String name) {
    ModelRef model = workspace.modelNames.resolve(name, null);
    agent.account.requirePrice(model, workspace.providers.client(model));
    agent.spec =
        Resolver.resolve(workspace, agent.spec.agent(), null, Resolver.Call.pinnedTo(model));
  }

  public void addFolder(Path folder) {
    workspace.addedFolders.add(Workspace.existingFolder(workspace.cwd.resolve(folder)));
  }

  public List<String> toolNames() throws InterruptedException {
    if (agent.running() == null) {
      agent.toolbox.open();
    }
    return List.copyOf(agent.toolbox.names());
  }

  /** What the named agent would run with, if the main agent started it now. */
  public List<Setting> explain(String name) {
    return Explanation.of(name, agent);
  }

  /** A second caller waits for the first, so that an exit never overtakes the clean-up. */
  @Override
  public void close() {
    // An agent's own thread, as in a listener, cannot wait for that agent to end.
    if (tree.ownsThisThread()) {
      Thread.ofVirtual().inheritInheritableThreadLocals(false).start(this::close);
    } else {
      stopAndWait();
    }
  }

  private synchronized void stopAndWait() {
    if (closed.getAndSet(true)) {
      return;
    }
    boolean busy = agent.running() != null || agent.children.hasRunning();
    interrupt(true);
    // A child that is just being set up sees this, and stops too.
    agent.interrupter.stop(new Interrupter.Stop(Outcome.Reason.STOPPED, "interrupted"));
    CompletableFuture<Outcome> run = agent.running();
    if (run != null) {
      run.join();
    }
    agent.children.join();
    agent.commands.stopAll();
    if (busy) {
      agent.commands.sweep();
    }
    try {
      if (greeted.get()) {
        agent.hooks.fire("SessionEnd", "other", () -> Json.object("reason", "other"));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      agent.toolbox.close();
      agent.closeJournal();
      tree.close();
    }
  }

  /** Unfinished work stays with the original session, or both would do it. */
  private static void leaveUnfinishedWork(Journal journal, Transcript transcript) {
    String why = "Left to the session that this one was copied from. Its outcome is unknown here.";
    List<Entry> entries = new ArrayList<>();
    transcript
        .history
        .unanswered()
        .forEach(
            call ->
                entries.add(
                    new Entry.Answered(
                        new Block.Result(call.id(), ToolResult.error(why).content(), true),
                        Tally.NONE)));
    transcript.owing().stream()
        .filter(Entry.Spawned::background)
        .forEach(
            child ->
                entries.add(
                    new Mail(
                        Mail.Kind.REPORT,
                        child.child(),
                        "The background agent " + child.child() + ": " + why,
                        null)));
    entries.forEach(entry -> transcript.apply(entry, journal.append(entry, false)));
  }

  public ContextUse context() {
    return agent.briefing.measure();
  }

  public String ask(String instructions, String question)
      throws ModelException, InterruptedException {
    begin();
    return Conversation.ask(agent, "side-question", null, instructions, question);
  }

  public boolean opensItself() {
    return agent.spec.agent().initialPrompt() != null
        && agent.read(transcript -> transcript.prompts().isEmpty() && !transcript.needsReply());
  }
}
