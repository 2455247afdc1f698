package dev.deputy;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.definition.Setting;
import dev.deputy.event.BackgroundCommand;
import dev.deputy.event.Checkpoint;
import dev.deputy.event.ContextUse;
import dev.deputy.event.Decision;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.ModelException;
import dev.deputy.model.Usage;
import dev.deputy.project.Project;
import dev.deputy.project.StatusCommand;
import dev.deputy.session.LiveSession;
import dev.deputy.spi.AgentTask;
import dev.deputy.tool.PermissionMode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/**
 * One conversation with a main agent, and the tree of subagents below it. It is safe for many
 * threads. Once closed, it refuses everything.
 */
public final class Session implements AutoCloseable {
  final LiveSession live;
  private final Project project;
  private final Consumer<Session> onClose;

  Session(LiveSession live, Project project, Consumer<Session> onClose) {
    this.live = live;
    this.project = project;
    this.onClose = onClose;
  }

  public String id() {
    return live.folder().id();
  }

  /** The folder of its journals. */
  public Path folder() {
    return live.folder().path();
  }

  /** The journal of one of its agents. */
  public Path journal(String agentId) {
    return live.folder().journal(agentId);
  }

  /**
   * Hears this session's events from now on, in order and on a thread of the session's. Agents wait
   * for a listener that falls far behind.
   */
  public Session listen(Consumer<Event> listener) {
    live.listeners().add(listener);
    return this;
  }

  public void stopListening(Consumer<Event> listener) {
    live.listeners().remove(listener);
  }

  /** As {@link #send}, but waits. Interrupting the thread stops every agent. */
  public Outcome run(String prompt) throws InterruptedException {
    if (live.isListening()) {
      throw new DeputyException("A listener cannot wait for its own session. Use send.");
    }
    try {
      return await(send(prompt));
    } catch (InterruptedException e) {
      stop();
      throw e;
    }
  }

  /**
   * Gives a prompt to the main agent. If that is at work, it reads the prompt between turns; if it
   * is being stopped, the prompt starts its next run. An empty prompt only continues unfinished
   * work, delegations included.
   *
   * @return completes when the main agent and all its subagents have ended, and listeners have
   *     heard that. Cancelling it stops them
   */
  public CompletableFuture<Outcome> send(String prompt) throws InterruptedException {
    return send(prompt, "");
  }

  /**
   * As {@link #send(String)}, with text after the prompt that is only data: no mention or command
   * in it counts.
   */
  public CompletableFuture<Outcome> send(String prompt, String attached)
      throws InterruptedException {
    return live.send(prompt, attached);
  }

  /**
   * Runs one agent on a task, under the session's limits but unknown to the main agent. Cancelling
   * the result stops it. In a resumed session, the same agent and task take up the run that a crash
   * or a suspension left.
   */
  public CompletableFuture<Outcome> delegate(String agent, String task)
      throws InterruptedException {
    return live.delegate(agent, task);
  }

  /**
   * Describes that delegation for an {@link AgentRunner}, and starts nothing. It throws if a guard
   * could not travel with it.
   */
  public AgentTask task(String agent, String task) throws InterruptedException {
    return live.task(
        project.catalog(System.nanoTime()).get(agent), task, task, "a" + Disk.randomId(), 0, null);
  }

  /** Starts a copy of the main agent on a task. Its report goes to the main agent. */
  public CompletableFuture<Outcome> fork(String task) throws InterruptedException {
    return live.fork(task);
  }

  /** Steers a running subagent, or resumes one that the main agent started. Says which it did. */
  public String message(String agentId, String text) throws InterruptedException {
    return live.message(agentId, text);
  }

  /** The approvals that wait for an answer, also those from before a restart. */
  public List<Event.Approval> questions() {
    return live.questions();
  }

  /**
   * Answers an approval. One from before a restart takes effect when the work goes on. False if no
   * such question is open.
   */
  public boolean answer(String approvalId, Decision decision) {
    return live.answer(approvalId, decision);
  }

  /** The commands that its agents have left running. */
  public List<BackgroundCommand> commands() {
    return live.commands();
  }

  /** After {@link #interrupt}, takes back the prompts that the main agent had not yet read. */
  public List<String> withdraw() {
    return live.withdraw();
  }

  /** The latest prompts that started a run, the oldest first. */
  public List<Checkpoint> checkpoints() {
    return live.checkpoints();
  }

  /**
   * Goes back to just before that prompt. No agent may be at work. Limits and spending stay as they
   * are.
   *
   * @param files whether to take back what agents changed since. If any file cannot be, it throws
   *     and changes nothing
   * @return the files that it changed
   */
  public List<Path> rewind(Checkpoint to, boolean files) throws IOException, InterruptedException {
    return live.rewind(to, files);
  }

  /** Stops a background command, or one subagent and all below it. False if it is not running. */
  public boolean stop(String agentId) {
    return live.stop(agentId);
  }

  /** Stops every agent. The session stays open. */
  public void stop() {
    live.interrupt(true);
  }

  /** Ends the main agent's turn. Its background agents go on, and their reports wake it. */
  public void interrupt() {
    live.interrupt(false);
  }

  /**
   * Whether the main agent has an {@code initialPrompt} that the first prompt, even an empty one,
   * will start with.
   */
  public boolean opensItself() {
    return live.opensItself();
  }

  /** Whether a crash or a suspension left work that an empty prompt will continue. */
  public boolean isUnfinished() {
    return live.isUnfinished();
  }

  /**
   * Replaces the main agent's history with a summary. False if there is none, or a hook forbids it.
   */
  public boolean compact(String focus) throws ModelException, InterruptedException {
    return live.compact(focus);
  }

  public PermissionMode mode() {
    return live.mode();
  }

  public void mode(PermissionMode mode) {
    live.setMode(mode);
  }

  /** The main agent's model, as {@code provider/model}. */
  public String model() {
    return live.model().toString();
  }

  /** Changes the main agent's model from its next request on. */
  public void model(String name) {
    live.setModel(name);
  }

  /**
   * Adds a working folder. Under {@link DeputyBuilder#singleUser} it brings its agents and skills,
   * and counts for every session.
   */
  public void addFolder(Path folder) {
    live.addFolder(folder);
  }

  /** Adds allow rules until the session is closed. */
  public void allow(List<String> rules) {
    live.addRules(rules, List.of());
  }

  /**
   * Adds allow rules for this and every later session of the project. They are kept in the user's
   * state folder.
   */
  public void allowAlways(List<String> rules) {
    allow(rules);
    project.savedRules().add(rules);
  }

  /** Takes back an allow rule that was approved or saved. False if there is none such. */
  public boolean revoke(String rule) {
    project.savedRules().remove(rule);
    return live.revoke(rule);
  }

  /** Adds deny rules, which the session keeps when it is resumed. */
  public void deny(List<String> rules) {
    live.addRules(List.of(), rules);
  }

  /** Each deny, ask and allow rule, with where it comes from. */
  public List<Setting> rules() {
    return live.rules();
  }

  /** The main agent's tools. */
  public List<String> tools() throws InterruptedException {
    return live.toolNames();
  }

  /** Each value that this agent would run with, and where it comes from. */
  public List<Setting> explain(String agent) {
    return live.explain(agent);
  }

  /** What fills the main agent's window. */
  public ContextUse context() {
    return live.context();
  }

  /** Puts one question to the session's model, with no tools and outside the history. */
  public String ask(String instructions, String question)
      throws ModelException, InterruptedException {
    return live.ask(instructions, question);
  }

  /** What the {@code statusLine} command prints for this input; empty if none is set. */
  public Optional<String> statusLine(JsonNode input, int columns)
      throws IOException, InterruptedException {
    return StatusCommand.run(project, live.folder(), input, columns);
  }

  /** What all its agents have spent, also before it was resumed. */
  public Usage spent() {
    return live.spent();
  }

  /**
   * Closes the session so that its work can go on after {@link Deputy#resume}. Requests and
   * approvals are put aside at once.
   *
   * @param grace how long calls that are running may take to finish. Those cut off are reported as
   *     "outcome unknown"
   */
  public void suspend(Duration grace) {
    live.suspend(grace);
    onClose.accept(this);
  }

  /** Stops every agent and process, and waits for them. */
  @Override
  public void close() {
    live.close("other");
    onClose.accept(this);
  }

  static Outcome await(CompletableFuture<Outcome> run) throws InterruptedException {
    try {
      return run.get();
    } catch (InterruptedException e) {
      run.cancel(true);
      throw e;
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }
}
