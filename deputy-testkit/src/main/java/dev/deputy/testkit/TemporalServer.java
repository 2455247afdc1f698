package dev.deputy.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.jspecify.annotations.Nullable;

/**
 * Temporal's development server on loopback, for testing batches on workers. It needs the {@code
 * temporal} program on the path.
 */
public final class TemporalServer implements AutoCloseable {
  private final int port;
  private @Nullable Process process;

  /** Only picks its address, so that clients can be started first. */
  public TemporalServer() throws IOException {
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  /** It does not wait, since Deputy's clients do. */
  public TemporalServer start() throws IOException {
    process =
        new ProcessBuilder(
                "temporal",
                "server",
                "start-dev",
                "--headless",
                "--ip",
                "127.0.0.1",
                "--port",
                String.valueOf(port))
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    return this;
  }

  @Override
  public void close() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }
}
