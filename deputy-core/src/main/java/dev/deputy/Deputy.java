package dev.deputy;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.batch.Batch;
import dev.deputy.batchrun.BatchRun;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.Catalog;
import dev.deputy.definition.ServerStatus;
import dev.deputy.definition.SkillInfo;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.journal.SessionFolder;
import dev.deputy.model.ProviderInfo;
import dev.deputy.plugin.Installer;
import dev.deputy.project.Options;
import dev.deputy.project.Project;
import dev.deputy.resolve.BatchBasis;
import dev.deputy.servers.Server;
import dev.deputy.session.LiveSession;
import dev.deputy.session.SessionOpener;
import dev.deputy.settings.Settings;
import dev.deputy.spi.AgentRunner;
import dev.deputy.spi.AgentTask;
import dev.deputy.spi.McpConnection;
import dev.deputy.spi.Tracer;
import dev.deputy.stored.Drafts;
import dev.deputy.stored.Plugins;
import dev.deputy.stored.SessionSummary;
import dev.deputy.stored.Sessions;
import dev.deputy.tools.files.DocumentText;
import dev.deputy.tools.files.FileChange;
import dev.deputy.util.Http;
import dev.deputy.util.Walk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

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
public final class Deputy implements AgentRunner, AutoCloseable {
  private final Project project;
  private final Set<Session> open = ConcurrentHashMap.newKeySet();

  private volatile boolean closed;

  Deputy(Options options) {
    project = new Project(options);
    int days = project.settings.cleanupPeriodDays();
    if (days > 0) {
      project.sessions.removeBefore(project.host.clock().instant().minus(Duration.ofDays(days)));
    }
  }

  /**
   * Does the one-time set-up of JSON and HTTP, for a program that has a core to spare while it
   * starts.
   */
  public static void warmUp() {
    Json.object("", "");
    Http.prepare();
  }

  /** The same for TLS, where a request to an https address will follow. */
  public static void warmUpTls() {
    Http.prepareTls();
  }

  /**
   * The plugins that Deputy installs for this host's user. It needs no project, so a broken plugin
   * can be removed.
   */
  public static Plugins installedPlugins(Host host) {
    return new Installer(host);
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
    return map(
        batch,
        listener,
        (session, agent) -> new BatchWorker(session, batch, agent, project::notice));
  }

  /**
   * The same, with each item handed to a runner, such as a {@link Cluster}'s. All limits travel
   * with it, and all items share one budget.
   */
  public Batch.Status map(Batch batch, AgentRunner runner, Consumer<Batch.Status> listener)
      throws IOException, InterruptedException {
    if (!project.options.keepSessions || project.sessions.root() == null) {
      throw new DeputyException(
          "Workers share a batch through its session's folder, so sessions must be kept.");
    }
    return map(
        batch, listener, (session, agent) -> new RemoteBatchWorker(session, batch, agent, runner));
  }

  private Batch.Status map(
      Batch batch,
      Consumer<Batch.Status> listener,
      BiFunction<Session, AgentDefinition, BatchRun.Worker> workers)
      throws IOException, InterruptedException {
    AgentDefinition agent = agents().get(batch.agent());
    Tracer tracer = project.options.tracer;
    try (var unused = tracer == null ? null : tracer.batch(agent.name());
        var run =
            new BatchRun(
                batch,
                BatchBasis.shape(project, agent),
                BatchBasis.approvals(project),
                project.cwd,
                project::notice,
                listener)) {
      return run.run(
          id ->
              workers.apply(
                  open(
                      project.sessions.openOrCreate(id, project.options.keepSessions),
                      new SessionOptions()),
                  agent));
    }
  }

  /**
   * A digest of the project's agents, settings and trust. Processes that share a batch must have
   * the same.
   */
  public String fingerprint() {
    return BatchBasis.fingerprint(project);
  }

  /**
   * Runs a task that {@link Session#task} described, perhaps in another process with the same
   * project and session folder. The result fails if another runner takes the task over.
   */
  @Override
  public CompletableFuture<Outcome> start(AgentTask task) throws InterruptedException {
    List<Session> opened = new ArrayList<>();
    CompletableFuture<Outcome> run;
    try {
      run = SessionOpener.start(task, project, live -> opened.add(track(live)));
    } catch (InterruptedException | RuntimeException e) {
      opened.forEach(Session::close);
      throw e;
    }
    Session session = opened.getFirst();
    CompletableFuture<Outcome> result =
        run.thenApply(
            outcome -> {
              if (session.live.folder().hasLost(task.agentId())) {
                throw new DeputyException("Another worker has taken over " + task.agentId() + ".");
              }
              return outcome;
            });
    var unused = result.whenComplete((ignored, fault) -> session.close());
    return result;
  }

  public Session newSession() {
    return newSession(new SessionOptions());
  }

  /** Starts a session under this UUID. */
  public Session newSession(String id) {
    return newSession(new SessionOptions().id(id));
  }

  public Session newSession(SessionOptions options) {
    return create(null, options);
  }

  /** Closes a session and starts a new one in its place. Hooks hear of both as {@code clear}. */
  public Session clear(Session session) {
    session.live.close("clear");
    session.close();
    var options = new SessionOptions();
    options.config.afterClear = true;
    return newSession(options);
  }

  /**
   * Opens a kept session by its whole id. Its next prompt also continues whatever a crash left
   * unfinished.
   */
  public Session resume(String id) {
    return resume(id, new SessionOptions());
  }

  /**
   * The session keeps its folder and all that restricts it. Its value, approver and allow rules
   * must be given again.
   */
  public Session resume(String id, SessionOptions options) {
    return project.options.keepSessions
        ? open(project.sessions.open(local(id)), options)
        : create(local(id), options);
  }

  /**
   * Starts a session as a copy of a kept one, which stays as it is. With a null id, the copy gets a
   * fresh one.
   */
  public Session branch(String original, @Nullable String id) {
    return copy(original, id == null ? new SessionOptions() : new SessionOptions().id(id));
  }

  /** As {@link #branch}, with options for the copy. */
  public Session copy(String original, SessionOptions options) {
    return create(local(original), options);
  }

  private Session create(@Nullable SessionSummary original, SessionOptions options) {
    // An id is all that opens a session, so one that may reach other people must not be guessable.
    String id =
        options.id != null
            ? options.id
            : project.options.singleUser ? Disk.randomUuid() : UUID.randomUUID().toString();
    return open(project.sessions.create(id, original, project.options.keepSessions), options);
  }

  /** A session's limits and paths belong to its project, so it cannot go on in another. */
  private SessionSummary local(String id) {
    SessionSummary session = project.sessions.get(id);
    if (!session.cwd().equals(project.cwd) && Files.exists(session.cwd())) {
      throw new DeputyException(
          "That session belongs to " + session.cwd() + ". Resume it from there.");
    }
    return session;
  }

  private Session open(SessionFolder folder, SessionOptions options) {
    Path state = project.host.stateFolder();
    try {
      FileChange.recover(
          state == null || !Files.isWritable(state) ? folder.path() : state.resolve("locks"));
    } catch (IOException e) {
      project.notice(
          "A file that a crash left half written could not be mended: "
              + DeputyException.describe(e));
    }
    return track(SessionOpener.open(project, folder, options.config));
  }

  private Session track(LiveSession live) {
    var session = new Session(live, project, open::remove);
    open.add(session);
    if (closed) {
      session.close();
      throw new DeputyException("This Deputy is closed.");
    }
    return session;
  }

  /** Hears every event of every session from now on, as a builder's listener does. */
  public void listen(Consumer<Event> listener) {
    project.options.listeners.add(listener);
  }

  /** Removes a listener that was added here or on the builder. */
  public void stopListening(Consumer<Event> listener) {
    project.options.listeners.remove(listener);
  }

  /** The agents as they are on disk now. */
  public Catalog agents() {
    return project.catalog(System.nanoTime());
  }

  /**
   * The skills and commands as they are on disk now, and the prompts of the MCP servers that are
   * connected.
   */
  public List<SkillInfo> skills() {
    Stream<SkillInfo> prompts =
        project.extensions.servers.taken().stream()
            .flatMap(servers -> servers.values().stream())
            .flatMap(server -> server.prompts().entrySet().stream())
            .map(
                prompt ->
                    new SkillInfo(
                        prompt.getKey(),
                        Json.text(prompt.getValue(), "description"),
                        prompt
                            .getValue()
                            .path("arguments")
                            .valueStream()
                            .map(argument -> Json.text(argument, "name"))
                            .collect(joining(" ")),
                        true));
    return Stream.concat(
            project.extensions.skills.since(System.nanoTime()).values().stream()
                .map(
                    skill ->
                        new SkillInfo(
                            skill.name(),
                            skill.description(),
                            skill.text("argument-hint"),
                            skill.isForUser())),
            prompts)
        .toList();
  }

  /** The state of each shared MCP server. One that no agent has wanted yet is pending. */
  public List<ServerStatus> servers() {
    return project.extensions.servers.latest().values().stream().map(Server::status).toList();
  }

  /** Starts a shared MCP server afresh, and waits for the result. */
  public ServerStatus connect(String server) throws InterruptedException {
    return project.extensions.server(server).reconnect();
  }

  /**
   * Logs in to a remote MCP server by OAuth, and waits for the user. The tokens are kept in the
   * home folder.
   */
  public void logIn(String server, McpConnection.Browser browser)
      throws IOException, InterruptedException {
    project.extensions.server(server).logIn(browser);
  }

  /** Deletes a server's tokens. False if there were none. */
  public boolean logOut(String server) throws IOException {
    return project.extensions.server(server).logOut();
  }

  /** Each plugin's folder, by its name. */
  public Map<String, Path> plugins() {
    Map<String, Path> folders = new LinkedHashMap<>();
    project.extensions.plugins.forEach(plugin -> folders.put(plugin.name(), plugin.root()));
    return folders;
  }

  /** Every provider that a model can be named at, with its known models. It connects to none. */
  public List<ProviderInfo> providers() {
    return project.providers.describe();
  }

  /** Why commands cannot be sandboxed on this machine, and the fix. Empty if they can. */
  public Optional<String> sandboxProblem() {
    return project.sandboxProblem();
  }

  /** The kept sessions of every project. */
  public Sessions sessions() {
    return project.sessions;
  }

  /**
   * A file's whole text as agents read it, be it a document or in a legacy encoding. No rule
   * applies.
   */
  public String textOf(Path file) throws IOException {
    return DocumentText.whole(project.cwd.resolve(file));
  }

  /**
   * The working folder's files that git does not ignore, as paths from it. It gives up soon after
   * this many.
   */
  public List<String> files(int atMost) throws IOException {
    return Walk.unignored(project.cwd, atMost).stream()
        .map(found -> Disk.shown(project.cwd, found.path()))
        .toList();
  }

  /** The working folder, with links resolved. */
  public Path folder() {
    return project.cwd;
  }

  /**
   * The settings that say how models are reached, for {@link DeputyBuilder#settings} of another
   * instance. They can hold keys.
   */
  public JsonNode connectionSettings() {
    Settings settings = project.settings;
    return Json.object(
        "providers",
        settings.providers(),
        "modelAliases",
        settings.modelAliases(),
        "apiKeyHelper",
        settings.apiKeyHelper(),
        "env",
        settings.env());
  }

  /** What commands inherit: the environment without any provider's key. */
  public Map<String, String> commandEnvironment() {
    return project.childEnv;
  }

  /** The drafts that isolated agents left. */
  public Drafts worktrees() {
    return project.worktrees();
  }

  public boolean isTrusted() {
    return project.trust.covers(project.cwd);
  }

  /** Records the user's answer for this folder. It applies to instances built from now on. */
  public void recordTrust(boolean trusted) {
    project.trust.record(project.cwd, trusted);
  }

  /**
   * What this folder would run or grant if it were trusted, a line each. Empty if it is trusted
   * already.
   */
  public List<String> awaitingTrust() {
    return project.awaitingTrust();
  }

  /**
   * Suspends every open session side by side, as {@link Session#suspend} does, and closes this
   * instance.
   */
  public void suspend(Duration grace) {
    closed = true;
    open.stream()
        .map(
            session ->
                CompletableFuture.runAsync(
                    () -> session.suspend(grace), Thread::startVirtualThread))
        .toList()
        .forEach(CompletableFuture::join);
    close();
  }

  /** Stops every session that is still open. */
  @Override
  public void close() {
    closed = true;
    open.forEach(Session::close);
    project.close();
    Optional.ofNullable(project.options.tracer).ifPresent(Tracer::close);
  }
}
