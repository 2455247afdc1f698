package dev.deputy.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Json;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.testkit.Workbench;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** LangChain4j's real OpenAI module, against loopback. */
class LangChain4jProviderTest {
  @AutoClose final Workbench bench = new Workbench();
  @AutoClose final MockWebServer server = new MockWebServer();

  private void streams(String delta, String finish) {
    server.enqueue(
        new MockResponse.Builder()
            .setHeader("content-type", "text/event-stream")
            .body(
                ("data: {'choices':[{'index':0,'delta':"
                        + delta
                        + ",'finish_reason':'"
                        + finish
                        + "'}]}\n\n"
                        + "data: {'choices':[],'usage':{'prompt_tokens':10,'completion_tokens':2,'total_tokens':12}}\n\ndata: [DONE]\n\n")
                    .replace('\'', '"'))
            .build());
  }

  private Outcome run() throws Exception {
    server.start();
    var model =
        OpenAiStreamingChatModel.builder()
            .baseUrl("http://127.0.0.1:" + server.getPort())
            .apiKey("dummy")
            .modelName("local")
            .build();
    return bench.run(bench.builder().model(new LangChain4jProvider(model, 100_000)), "Go");
  }

  @Test
  void anAgentCallsToolsAndSurvivesABusyServer() throws Exception {
    bench.write("a.txt", "CONTENT");
    streams(
        "{'tool_calls':[{'index':0,'id':'c1','type':'function','function':{'name':'Read','arguments':'{\\'file_path\\':\\'a.txt\\'}'}}]}",
        "tool_calls");
    server.enqueue(new MockResponse.Builder().code(429).body("busy").build());
    streams("{'content':'Done'}", "stop");
    Outcome outcome = run();
    assertThat(outcome.report()).as(outcome.cause()).isEqualTo("Done");
    assertThat(outcome.tally().usage().total()).isEqualTo(24);
    assertThat(bench.events(Event.Streamed.class))
        .extracting(Event.Streamed::text)
        .containsExactly("Done");
    assertThat(Json.write(Json.parse(server.takeRequest().getBody().utf8())))
        .contains("\"model\":\"local\"", "\"required\":[\"file_path\"]");
    assertThat(server.takeRequest().getBody().utf8()).contains("CONTENT", "c1");
  }

  @Test
  void aBadKeyFailsAtOnce() throws Exception {
    server.enqueue(new MockResponse.Builder().code(401).body("bad key").build());
    assertThat(run().cause()).contains("bad key");
    assertThat(server.getRequestCount()).isOne();
  }
}
