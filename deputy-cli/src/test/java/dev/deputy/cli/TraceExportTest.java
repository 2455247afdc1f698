package dev.deputy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.deputy.base.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The command line's own exporter. */
class TraceExportTest extends ProgramTest {
  private final List<String> received = new CopyOnWriteArrayList<>();
  private HttpServer collector;
  private String endpoint;

  @BeforeEach
  void collect() throws IOException {
    model.agent("main").says("ok");
    collector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    collector.createContext(
        "/v1/traces",
        exchange -> {
          try (exchange) {
            received.add(
                exchange.getRequestHeaders().getFirst("team")
                    + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(200, -1);
          }
        });
    collector.start();
    endpoint = "http://127.0.0.1:" + collector.getAddress().getPort();
  }

  @AfterEach
  void stop() {
    collector.stop(0);
  }

  @Test
  void theUsersVariablesTurnItOnAndAProjectsDoNot() throws Exception {
    bench.write(
        ".claude/settings.json",
        Json.write(Map.of("env", Map.of("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint))));
    run("", "-p", "PRIVATE", "--trust");
    assertThat(received).isEmpty();
    bench
        .env()
        .putAll(
            Map.of(
                "OTEL_EXPORTER_OTLP_ENDPOINT",
                endpoint,
                "OTEL_EXPORTER_OTLP_HEADERS",
                "team=north"));
    run("", "-p", "PRIVATE");
    run("", "-p", "PRIVATE");
    assertThat(String.join("", received))
        .startsWith("north")
        .contains("invoke_agent main", "deputy.cost_usd")
        .doesNotContain("PRIVATE");
  }

  @Test
  void aDeadCollectorCostsOneNotice() {
    stop();
    bench.env().put("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint);
    Ran ran = run("", "-p", "Go");
    assertThat(ran.status()).isZero();
    assertThat(ran.err().lines()).singleElement().asString().contains("collector");
  }
}
