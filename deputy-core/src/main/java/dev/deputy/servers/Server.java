package dev.deputy.servers;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.definition.ServerStatus;
import dev.deputy.spi.McpConnection;
import dev.deputy.spi.Modules;
import dev.deputy.spi.ServerEntry;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One MCP server. It starts when an agent first wants it, and again when it has died. */
public final class Server implements AutoCloseable {
  /** One that dies this often in a row, with no call answered in between, is given a rest. */
  private static final int MAX_RESTARTS = 5;

  private static final Duration REST = Duration.ofSeconds(30);

  public final ServerEntry entry;
  private final McpConnection.Surroundings surroundings;
  private final Consumer<String> notices;
  private volatile List<RemoteTool> tools = List.of();
  private volatile List<JsonNode> prompts = List.of();
  private volatile JsonNode greeting = Json.object();
  private volatile @Nullable Attempt attempt;
  private int restarts;
  private boolean closed;

  /** One life of the server. */
  private static final class Attempt {
    final long startedAt = System.nanoTime();
    final CountDownLatch settled = new CountDownLatch(1);
    volatile @Nullable McpConnection connection;
    volatile @Nullable String failure;
    volatile long settledAt = startedAt;

    /** Why it is over, or null. */
    @Nullable String ending() {
      McpConnection open = connection;
      return failure != null || open == null || settled.getCount() > 0 ? failure : open.ending();
    }

    void close() {
      McpConnection open = connection;
      if (open != null) {
        open.close();
      }
    }
  }

  public Server(
      ServerEntry entry, McpConnection.Surroundings surroundings, Consumer<String> notices) {
    this.entry = entry;
    this.surroundings = surroundings;
    this.notices = notices;
  }

  public void start() {
    current(false);
  }

  /** The attempt under way, or a new one on a thread of its own if that is due. */
  private synchronized Attempt current(boolean afresh) {
    Attempt last = attempt;
    if (last != null) {
      boolean died = last.failure == null && last.ending() != null;
      boolean rested = System.nanoTime() - last.settledAt > REST.toNanos();
      if (closed
          || !(afresh || (died && restarts < MAX_RESTARTS) || (last.ending() != null && rested))) {
        return last;
      }
      if (died) {
        restarts++;
        notices.accept(
            "The MCP server "
                + entry.name()
                + " is started again: "
                + Text.line(String.valueOf(last.ending()), 400));
      }
    }
    var next = new Attempt();
    attempt = next;
    Thread.startVirtualThread(() -> connect(next, last));
    return next;
  }

  /** Waits until it is connected or has failed, but no longer than this after its start. */
  public void await(Duration patience) throws InterruptedException {
    Attempt current = current(false);
    if (!current.settled.await(
        current.startedAt + patience.toNanos() - System.nanoTime(), TimeUnit.NANOSECONDS)) {
      notices.accept(
          "The MCP server "
              + entry.name()
              + " has not answered yet. Agents go on, and get its tools when it does.");
    }
  }

  /** Starts it afresh, and waits for the result. */
  public ServerStatus reconnect() throws InterruptedException {
    current(true).settled.await();
    return status();
  }

  private void connect(Attempt next, @Nullable Attempt last) {
    try {
      if (last != null) {
        last.close();
      }
      McpConnection opened = create(next);
      greeting = opened.open();
      load(opened, "tools");
      load(opened, "prompts");
    } catch (IOException | InterruptedException | RuntimeException | LinkageError e) {
      next.settledAt = System.nanoTime();
      next.failure = Text.line(DeputyException.describe(e), 400);
      if (!isClosed()) {
        notices.accept(
            "The MCP server " + entry.name() + " (" + entry.origin() + ") failed: " + next.failure);
      }
      next.close();
    } finally {
      next.settled.countDown();
    }
  }

  private synchronized McpConnection create(Attempt next) throws IOException {
    if (closed || !next.equals(attempt)) {
      throw new IOException("it was closed");
    }
    McpConnection created =
        factory()
            .create(
                entry,
                surroundings,
                new HeadersHelper(entry, surroundings),
                method -> {
                  if (method.endsWith("/list_changed")) {
                    Thread.startVirtualThread(
                        new FutureTask<>(
                            () -> load(requireNonNull(next.connection), method.split("/")[1])));
                  }
                });
    next.connection = created;
    return created;
  }

  private static McpConnection.Factory factory() throws IOException {
    return Modules.find(McpConnection.Factory.class)
        .orElseThrow(() -> new IOException("MCP needs the deputy-mcp module on the class path"));
  }

  /** False if it has none of this kind. */
  private boolean load(McpConnection connection, String kind)
      throws IOException, InterruptedException {
    if (!greeting.path("capabilities").has(kind)) {
      return false;
    }
    if (kind.equals("tools")) {
      tools =
          connection
              .list(kind)
              .valueStream()
              .map(tool -> RemoteTool.of(entry.prefix(), tool))
              .sorted(
                  Comparator.comparing((RemoteTool tool) -> tool.spec().name())
                      .thenComparing(tool -> !tool.spec().name().endsWith(tool.name())))
              .toList();
      Set<String> names = new HashSet<>();
      tools.stream()
          .filter(tool -> !names.add(tool.spec().name()))
          .forEach(
              tool ->
                  notices.accept(
                      "The MCP server "
                          + entry.name()
                          + " has two tools that would both be "
                          + tool.spec().name()
                          + ", so "
                          + tool.name()
                          + " is left out."));
    } else if (kind.equals("prompts")) {
      try {
        prompts = connection.list(kind).valueStream().toList();
      } catch (DeputyException claimedButNotThere) {
        return false;
      }
    }
    return true;
  }

  /** A request that a death cuts short is not made again, since it may have had its effect. */
  public JsonNode request(String method, ObjectNode params)
      throws IOException, InterruptedException {
    JsonNode result = connection().request(method, params);
    synchronized (this) {
      restarts = 0;
    }
    return result;
  }

  public JsonNode resources() throws IOException, InterruptedException {
    return connection().list("resources");
  }

  private McpConnection connection() throws IOException, InterruptedException {
    Attempt current = current(false);
    current.settled.await();
    if (current.ending() != null) {
      throw new IOException(
          "The MCP server " + entry.name() + " is not connected: " + current.ending());
    }
    return requireNonNull(current.connection);
  }

  public void logIn(McpConnection.Browser browser) throws IOException, InterruptedException {
    factory().logIn(entry, surroundings, browser);
  }

  public boolean logOut() throws IOException {
    return factory().logOut(entry, surroundings);
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  /** Its tools as they are now. */
  public List<RemoteTool> tools() {
    return tools;
  }

  /** Its prompts as it lists them, by the name of their command. */
  public Map<String, JsonNode> prompts() {
    Map<String, JsonNode> named = new TreeMap<>();
    prompts.forEach(
        prompt ->
            named.put(
                entry.prefix() + "__" + Json.text(prompt, "name").replaceAll("[^\\w-]", "_"),
                prompt));
    return named;
  }

  public String instructions() {
    return Text.first(Json.text(greeting, "instructions"), 2000);
  }

  public boolean hasResources() {
    return greeting.path("capabilities").has("resources");
  }

  public ServerStatus status() {
    Attempt current = attempt;
    String ending = current == null ? null : current.ending();
    return new ServerStatus(
        entry.name(),
        entry.origin(),
        ending != null
            ? "failed"
            : current == null || current.settled.getCount() > 0 ? "pending" : "connected",
        tools.size(),
        requireNonNullElse(ending, ""));
  }

  @Override
  public void close() {
    Attempt last;
    synchronized (this) {
      last = closed ? null : attempt;
      closed = true;
    }
    if (last != null) {
      last.close();
    }
  }

  /** Ends them side by side, since each may take a moment. */
  public static void closeAll(Collection<Server> servers) {
    servers.stream()
        .map(server -> CompletableFuture.runAsync(server::close, Thread::startVirtualThread))
        .toList()
        .forEach(CompletableFuture::join);
  }
}
