package dev.deputy.servers;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.definition.ServerStatus;
import dev.deputy.spi.McpConnection;
import dev.deputy.spi.ServerEntry;
import dev.deputy.util.Modules;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One MCP server. It starts when an agent first wants it, on a thread of its own. */
public final class Server implements AutoCloseable {

  public final ServerEntry entry;
  private final McpConnection.Surroundings surroundings;
  private final Consumer<String> notices;
  private final CountDownLatch settled = new CountDownLatch(1);
  private volatile List<RemoteTool> tools = List.of();
  private volatile JsonNode greeting = Json.object();
  private volatile String error = "";
  private @Nullable McpConnection connection;
  private long startedAt;
  private boolean closed;

  public Server(
      ServerEntry entry, McpConnection.Surroundings surroundings, Consumer<String> notices) {
    this.entry = entry;
    this.surroundings = surroundings;
    this.notices = notices;
  }

  public synchronized void start() {
    if (startedAt == 0) {
      startedAt = System.nanoTime();
      Thread.startVirtualThread(this::connect);
    }
  }

  /** Waits until it is connected or has failed, but no longer than this after its start. */
  public void await(Duration patience) throws InterruptedException {
    start();
    if (!settled.await(startedAt + patience.toNanos() - System.nanoTime(), TimeUnit.NANOSECONDS)) {
      notices.accept(
          "The MCP server "
              + entry.name()
              + " has not answered yet. Agents go on, and get its tools when it does.");
    }
  }

  private void connect() {
    try {
      McpConnection opened = create();
      greeting = opened.open();
      if (greeting.path("capabilities").has("tools")) {
        takeTools(opened.tools());
      }
    } catch (IOException | RuntimeException | LinkageError e) {
      error = Text.line(DeputyException.describe(e), 400);
      if (!isClosed()) {
        notices.accept(
            "The MCP server " + entry.name() + " (" + entry.origin() + ") failed: " + error);
      }
      close();
    } finally {
      settled.countDown();
    }
  }

  private synchronized McpConnection create() throws IOException {
    if (closed) {
      throw new IOException("it was closed");
    }
    connection =
        Modules.find(McpConnection.Factory.class)
            .orElseThrow(() -> new IOException("MCP needs the deputy-mcp module on the class path"))
            .create(entry, surroundings, this::takeTools);
    return connection;
  }

  private void takeTools(JsonNode listed) {
    tools =
        listed
            .valueStream()
            .map(tool -> RemoteTool.of(entry.prefix(), tool))
            .sorted(Comparator.comparing(tool -> tool.spec().name()))
            .toList();
  }

  public synchronized McpConnection connection() {
    if (connection == null || closed) {
      throw new DeputyException("The MCP server " + entry.name() + " is not connected. " + error);
    }
    return connection;
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  /** Its tools as they are now. */
  public List<RemoteTool> tools() {
    return tools;
  }

  public String instructions() {
    return Text.first(Json.text(greeting, "instructions"), 2000);
  }

  public boolean hasResources() {
    return greeting.path("capabilities").has("resources");
  }

  public ServerStatus status() {
    return new ServerStatus(
        entry.name(),
        entry.origin(),
        settled.getCount() > 0 ? "pending" : error.isEmpty() ? "connected" : "failed",
        tools.size(),
        error);
  }

  @Override
  public void close() {
    McpConnection open;
    synchronized (this) {
      open = closed ? null : connection;
      closed = true;
    }
    if (open != null) {
      open.close();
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
