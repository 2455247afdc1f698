package dev.deputy.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.deputy.DeputyBuilder;
import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.testkit.ModelServer;
import dev.deputy.testkit.Script;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebTest extends EngineTest {
  private HttpServer server;
  private final List<String> asked = new CopyOnWriteArrayList<>();

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private String serve(String path, int status, String header, String value, byte[] body) {
    server.createContext(
        path,
        exchange -> {
          asked.add(path);
          exchange.getResponseHeaders().set(header, value);
          exchange.sendResponseHeaders(status, 0);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    return "http://127.0.0.1:" + server.getAddress().getPort() + path;
  }

  private String fetch(DeputyBuilder builder, String url) throws InterruptedException {
    model.agent("main").calls("WebFetch", Map.of("url", url)).says("ok");
    bench.run(builder, "Go");
    return model.results("main").getFirst();
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "localhost"})
  void aPrivateAddressNeedsItsOwnRuleEvenInBypassMode(String host) throws Exception {
    assertThat(
            fetch(
                bypassing().allow("WebFetch", "WebFetch(domain:*)"),
                serve("/", 200, "x", "x", new byte[1]).replace("127.0.0.1", host)))
        .contains("private address");
    assertThat(asked).isEmpty();
  }

  @Test
  void aRedirectToAnotherHostIsReportedNotFollowed() throws Exception {
    String other = serve("/target", 200, "x", "x", new byte[1]).replace("127.0.0.1", "localhost");
    serve("/second", 302, "location", other, new byte[0]);
    assertThat(
            fetch(
                bench.builder().allow("WebFetch(domain:127.0.0.1)"),
                serve("/first", 302, "location", "/second", new byte[0])))
        .contains("another host: " + other);
    assertThat(asked).containsExactly("/first", "/second");
  }

  @Test
  void aLongPageIsDecodedAndCut() throws Exception {
    String page =
        "<meta charset=gbk><ol><li><a href=/b>价格</a></ol>" + "<p>filler words".repeat(20_000);
    assertThat(
            fetch(
                bench.builder().allow("WebFetch(domain:127.0.0.1)"),
                serve(
                    "/", 200, "content-type", "text/html", page.getBytes(Charset.forName("GBK")))))
        .startsWith("1. [价格](http://127.0.0.1")
        .contains("[Cut.")
        .hasSizeLessThan(41_000);
  }

  @Test
  void searchIsOfferedOnlyWithAnEngine() throws Exception {
    serve(
        "/search",
        200,
        "content-type",
        "application/json",
        "{\"results\": [{\"title\": \"Kept\", \"url\": \"https://a.example/\"}, {\"title\": \"Blocked\", \"url\": \"https://www.b.example/\"}]}"
            .getBytes(UTF_8));
    model
        .agent("main")
        .calls("WebSearch", Map.of("query", "prices", "blocked_domains", List.of("b.example")))
        .says("ok");
    run();
    assertThat(offered("main")).doesNotContain("WebSearch");
    bench.run(
        bypassing()
            .settings(
                "{\"searxngUrl\": \"http://127.0.0.1:" + server.getAddress().getPort() + "\"}"),
        "Go");
    assertThat(model.results("main")).containsExactly("Kept\nhttps://a.example/");
  }

  @Test
  void anthropicSearchesForItsOwnModels() throws Exception {
    model
        .agent("main")
        .then(
            request ->
                request.tools().size() == 1
                    ? Script.reply(
                        new Block.Opaque(
                            "anthropic",
                            Json.object(
                                "type",
                                "web_search_tool_result",
                                "content",
                                List.of(Map.of("title", "Found", "url", "https://a.example/")))))
                    : Script.reply(Script.call("WebSearch", Map.of("query", "prices"))))
        .says("ok");
    try (var api = new ModelServer(model)) {
      bench.env().putAll(api.environment());
      bench.run(bypassing().model("sonnet"), "Go");
    }
    assertThat(model.results("main")).containsExactly("Found\nhttps://a.example/");
  }

  @Test
  void mergedCellsKeepValuesUnderTheirHeadings() throws Exception {
    String page =
        "<table><tr><td rowspan=2>A<td>Net<td>Gross<tr><td>1<td>2<tr><td colspan=2>Total<td>99</table><ol start=5><li>x";
    assertThat(
            fetch(
                bench.builder().allow("WebFetch(domain:127.0.0.1)"),
                serve("/", 200, "content-type", "text/html", page.getBytes(UTF_8))))
        .isEqualTo("|A|Net|Gross|\n||1|2|\n|Total||99|\n5. x");
  }
}
