package dev.deputy;

import dev.deputy.base.DeputyException;
import dev.deputy.batch.Batch;
import dev.deputy.batchrun.BatchRun;
import dev.deputy.definition.Catalog;
import dev.deputy.definition.ServerStatus;
import dev.deputy.event.Outcome;
import dev.deputy.journal.SessionFolder;
import dev.deputy.journal.SessionStore;
import dev.deputy.mcp.Server;
import dev.deputy.model.ProviderInfo;
import dev.deputy.plugin.Plugin;
import dev.deputy.process.Sandbox;
import dev.deputy.run.BatchBasis;
import dev.deputy.run.MainAgent;
import dev.deputy.run.Options;
import dev.deputy.run.Workspace;
import dev.deputy.settings.Settings;
import dev.deputy.skill.Skill;
import dev.deputy.worktree.Worktrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A project's agents, ready to run.
 *
 * {@snippet :
 * try (Deputy deputy = Deputy.builder().project(folder).build()) {
 *   Outcome outcome = deputy.delegate("code-reviewer", "Review the last commit.");
 *   System.out.println(outcome.report());
 * }
 * }
 *
 * <p>It is safe for many threads, and shares nothing with other instances. A fault that the user
 * can fix is a {@link DeputyException}; an agent that fails is an {@link Outcome}.
 */
public final class Deputy implements AutoCloseable {
  private final Workspace workspace;
  private final Set<Session> open = ConcurrentHashMap.newKeySet();

  private volatile boolean closed;

  Deputy(Options options) {
    workspace = new Workspace(options);
    int days = workspace.settings.get("/cleanupPeriodDays").asInt(0);
    if (days > 0) {
      workspace.sessions.removeBefore(
          workspace.host.clock().instant().minus(Duration.ofDays(days)));
    }
  }

  public static DeputyBuilder builder() {
    return new DeputyBuilder();
  }

  /** Gives a prompt to the main agent of a new session, and waits for it and all its subagents. */
  public Outcome run(String prompt) throws InterruptedException {
    try (Session session = newSession()) {
      return session.run(prompt);
    }
  }

  /** Runs one agent on a task in a new session, with no parent model, and waits for it. */
  public Outcome delegate(String agent, String task) throws InterruptedException {
    try (Session session = newSession()) {
      return Session.await(session.delegate(agent, task));
    }
  }

  /**
   * Runs one agent over many files or rows, and waits. Run again, it does only the items that are
   * not completed.
   *
   * @param listener hears of each item that ends
   */
  public Batch.Status map(Batch batch, Consumer<Batch.Status> listener)
      throws IOException, InterruptedException {
    try (var run =
        new BatchRun(
            batch,
            BatchBasis.shape(workspace, agents().get(batch.agent())),
            BatchBasis.approvals(workspace),
            workspace.cwd,
            workspace::notice,
            listener)) {
      return run.run(
          id ->
              open(workspace.sessions.openOrCreate(id, workspace.options.keepSessions))
                  .worker(batch));
    }
  }

  public Session newSession() {
    return newSession(SessionStore.newId());
  }

  /** Starts a session under this UUID. */
  public Session newSession(String id) {
    return open(workspace.sessions.create(id, null, workspace.options.keepSessions));
  }

  /**
   * Opens a kept session by the start of its id. Its next prompt also continues whatever a crash
   * left unfinished.
   */
  public Session resume(String id) {
    return workspace.options.keepSessions
        ? open(workspace.sessions.open(local(id)))
        : branch(id, null);
  }

  /**
   * Starts a session as a copy of a kept one, which stays as it is. With a null id, the copy gets a
   * fresh one.
   */
  public Session branch(String original, @Nullable String id) {
    return open(
        workspace.sessions.create(
            id == null ? SessionStore.newId() : id,
            local(original),
            workspace.options.keepSessions));
  }

  /** A session's limits and paths belong to its folder, so it cannot go on in another. */
  private SessionStore.Summary local(String id) {
    SessionStore.Summary session = workspace.sessions.find(id);
    if (!session.cwd().equals(workspace.cwd) && Files.exists(session.cwd())) {
      throw new DeputyException(
          "That session belongs to " + session.cwd() + ". Resume it from there.");
    }
    return session;
  }

  private Session open(SessionFolder folder) {
    if (closed) {
      folder.close();
      throw new DeputyException("This Deputy is closed.");
    }
    var session = new Session(new MainAgent(workspace, folder), open::remove);
    open.add(session);
    return session;
  }

  /** The agents as they are on disk now. */
  public Catalog agents() {
    return workspace.catalog(System.nanoTime());
  }

  /** The skills and commands as they are on disk now. */
  public List<Skill> skills() {
    return List.copyOf(workspace.extensions.skills.since(System.nanoTime()).values());
  }

  /** The state of each shared MCP server. One that no agent has wanted yet is pending. */
  public List<ServerStatus> servers() {
    return workspace.extensions.servers.latest().values().stream().map(Server::status).toList();
  }

  public List<Plugin> plugins() {
    return workspace.extensions.plugins;
  }

  /** Every provider that a model can be named at, with its known models. It connects to none. */
  public List<ProviderInfo> providers() {
    return workspace.providers.describe();
  }

  /** Why commands cannot be sandboxed on this machine, and the fix. Empty if they can. */
  public Optional<String> sandboxProblem() {
    return Sandbox.problem(workspace.options.host);
  }

  /** The kept sessions of every project. */
  public SessionStore sessions() {
    return workspace.sessions;
  }

  /** The working folder, with links resolved. */
  public Path folder() {
    return workspace.cwd;
  }

  /** The settings that this instance runs with. */
  public Settings settings() {
    return workspace.settings;
  }

  /** The settings as they are on disk now. */
  public Settings readSettings() {
    return workspace.readSettings();
  }

  /** What commands inherit: the environment without any provider's key. */
  public Map<String, String> commandEnvironment() {
    return workspace.childEnv;
  }

  /** The drafts that isolated agents left. */
  public Worktrees worktrees() {
    return new Worktrees(workspace.childEnv);
  }

  public boolean isTrusted() {
    return workspace.trust.covers(workspace.cwd);
  }

  /** Records the user's answer for this folder. It applies to instances built from now on. */
  public void recordTrust(boolean trusted) {
    workspace.trust.record(workspace.cwd, trusted);
  }

  /**
   * What this folder would run or grant if it were trusted, a line each. Empty if it is trusted
   * already.
   */
  public List<String> awaitingTrust() {
    return workspace.awaitingTrust();
  }

  /** Stops every session that is still open. */
  @Override
  public void close() {
    closed = true;
    open.forEach(Session::close);
    workspace.close();
  }
}
