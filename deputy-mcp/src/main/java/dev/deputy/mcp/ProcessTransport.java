package dev.deputy.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.Json;
import dev.deputy.spi.McpConnection;
import dev.deputy.spi.ServerEntry;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A server on standard input and output. */
final class ProcessTransport implements Transport {
  private final Inbox inbox;
  private final Lock writing = new ReentrantLock();

  private final Process process;
  private final Thread errorReader;
  private volatile String errors = "";

  ProcessTransport(ServerEntry entry, McpConnection.Surroundings surroundings, Inbox inbox)
      throws IOException {
    this.inbox = inbox;
    if (!entry.config().path("command").isString()) {
      throw new IOException("it has neither a command nor a url.");
    }
    // Through env, so that the server's own PATH finds the command.
    var builder =
        new ProcessBuilder(Stream.concat(Stream.of("env", "--"), entry.command().stream()).toList())
            .directory(surroundings.cwd().toFile());
    builder.environment().clear();
    builder.environment().putAll(surroundings.env());
    builder.environment().putAll(Json.textMap(entry.config().path("env")));
    process = builder.start();
    // Reading a pipe would pin a virtual thread's carrier.
    errorReader = Thread.ofPlatform().daemon().start(new FutureTask<>(this::keepLastErrors));
    Thread.ofPlatform().daemon().start(this::readMessages);
  }

  private boolean keepLastErrors() throws IOException {
    try (Reader in = process.errorReader(UTF_8)) {
      char[] chunk = new char[1024];
      for (int size = in.read(chunk); size >= 0; size = in.read(chunk)) {
        String all = errors + new String(chunk, 0, size);
        errors = all.substring(Math.max(0, all.length() - 300));
      }
    }
    return true;
  }

  private void readMessages() {
    try (okio.BufferedSource in = okio.Okio.buffer(okio.Okio.source(process.getInputStream()))) {
      while (!in.exhausted()) {
        inbox.receive(in.readUtf8LineStrict(Inbox.MAX_MESSAGE_BYTES));
      }
      errorReader.join(500);
      inbox.end(("the server ended. " + errors).strip());
    } catch (IOException | InterruptedException e) {
      inbox.end("the server broke off, or sent a message over 64 MB");
    }
  }

  @Override
  public void send(JsonNode message, Map<String, String> headers) throws InterruptedException {
    writing.lockInterruptibly();
    try {
      process.getOutputStream().write((Json.write(message) + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException gone) {
      /* the reader sees the end too, and knows its cause */
    } finally {
      writing.unlock();
    }
  }

  /** Closed input first, then SIGTERM, then SIGKILL, each for the whole tree. */
  @Override
  public void close() {
    List<ProcessHandle> tree =
        Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
    Thread.startVirtualThread(
        new FutureTask<>(
            () -> {
              process.getOutputStream().close();
              return true;
            }));
    for (Consumer<ProcessHandle> signal :
        List.<Consumer<ProcessHandle>>of(ProcessHandle::destroy, ProcessHandle::destroyForcibly)) {
      process.onExit().completeOnTimeout(process, 400, TimeUnit.MILLISECONDS).join();
      tree.forEach(signal);
    }
    process.onExit().completeOnTimeout(process, 400, TimeUnit.MILLISECONDS).join();
  }
}
