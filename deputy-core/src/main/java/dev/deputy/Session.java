package dev.deputy;

import dev.deputy.batch.Batch;
import dev.deputy.batchrun.BatchRun;
import dev.deputy.definition.Setting;
import dev.deputy.event.ContextUse;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.ModelException;
import dev.deputy.model.Usage;
import dev.deputy.permission.Rules;
import dev.deputy.run.MainAgent;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;

/**
 * One conversation with a main agent, and the tree of subagents below it. It is safe for many
 * threads.
 */
public final class Session implements AutoCloseable {
  private final MainAgent main;
  private final Consumer<Session> onClose;

  Session(MainAgent main, Consumer<Session> onClose) {
    this.main = main;
    this.onClose = onClose;
  }

  public String id() {
    return main.tree.folder.id();
  }

  /** The folder of its journals. */
  public Path folder() {
    return main.tree.folder.path();
  }

  /** Hears this session's events from now on. */
  public Session listen(Consumer<Event> listener) {
    main.tree.listen(listener);
    return this;
  }

  /** As {@link #send}, but waits. Interrupting the thread stops every agent. */
  public Outcome run(String prompt) throws InterruptedException {
    return await(send(prompt));
  }

  /**
   * Gives a prompt to the main agent; if that is at work, it reads the prompt between turns. An
   * empty prompt only continues unfinished work.
   *
   * @return completes when the main agent and all its subagents have ended. Cancelling it stops
   *     them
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
    CompletableFuture<Outcome> result = main.send(prompt, attached).copy();
    var _ =
        result.whenComplete(
            (_, fault) -> {
              if (fault != null) {
                stop();
              }
            });
    return result;
  }

  /**
   * Runs one agent on a task, under the session's limits but unknown to the main agent. Cancelling
   * the result stops it.
   */
  public CompletableFuture<Outcome> delegate(String agent, String task)
      throws InterruptedException {
    return main.delegate(agent, task);
  }

  /** Starts a copy of the main agent on a task. Its report goes to the main agent. */
  public CompletableFuture<Outcome> fork(String task) throws InterruptedException {
    return main.fork(task);
  }

  /** Steers a running subagent, or resumes one that the main agent started. Says which it did. */
  public String message(String agentId, String text) throws InterruptedException {
    return main.message(agentId, text);
  }

  /** Stops one subagent and all below it. False if it is not running. */
  public boolean stop(String agentId) {
    return main.stop(agentId);
  }

  /** Stops every agent. The session stays open. */
  public void stop() {
    main.interrupt(true);
  }

  /** Ends the main agent's turn. Its background agents go on, and their reports wake it. */
  public void interrupt() {
    main.interrupt(false);
  }

  /**
   * Whether the main agent has an {@code initialPrompt} that the first prompt, even an empty one,
   * will start with.
   */
  public boolean opensItself() {
    return main.opensItself();
  }

  /** Whether a crash left work that the next prompt will continue. */
  public boolean isUnfinished() {
    return main.isUnfinished();
  }

  /**
   * Replaces the main agent's history with a summary. False if there is none, or a hook forbids it.
   */
  public boolean compact(String focus) throws ModelException, InterruptedException {
    return main.compact(focus);
  }

  public PermissionMode mode() {
    return main.tree.mode();
  }

  public void mode(PermissionMode mode) {
    main.mode(mode);
  }

  /** The main agent's model, as {@code provider/model}. */
  public String model() {
    return main.spec().model().toString();
  }

  /** Changes the main agent's model from its next request on. */
  public void model(String name) {
    main.model(name);
  }

  /**
   * Adds a working folder, with its agents and skills, for every session of this session's {@link
   * Deputy}.
   */
  public void addFolder(Path folder) {
    main.addFolder(folder);
  }

  /** The main agent's tools. */
  public List<String> tools() throws InterruptedException {
    return main.toolNames();
  }

  /** Each value that this agent would run with, and where it comes from. */
  public List<Setting> explain(String agent) {
    return main.explain(agent);
  }

  /** What fills the main agent's window. */
  public ContextUse context() {
    return main.context();
  }

  /** The session's rules, to read or add to. */
  public Rules rules() {
    return main.tree.rules;
  }

  /** Puts one question to the session's model, with no tools and outside the history. */
  public String ask(String instructions, String question)
      throws ModelException, InterruptedException {
    return main.ask(instructions, question);
  }

  /** What all its agents have spent since it was opened. */
  public Usage spent() {
    return main.tree.spent();
  }

  /** Stops every agent and process, and waits for them. */
  @Override
  public void close() {
    main.close();
    onClose.accept(this);
  }

  BatchRun.Worker worker(Batch batch) {
    return main.worker(batch, this::close);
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
