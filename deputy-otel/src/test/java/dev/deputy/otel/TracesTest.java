package dev.deputy.otel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.batch.Batch;
import dev.deputy.event.Outcome;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.Workbench;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TracesTest {
  @AutoClose final Workbench bench = new Workbench();
  final InMemorySpanExporter exported = InMemorySpanExporter.create();

  @AutoClose
  final OpenTelemetrySdk sdk =
      OpenTelemetrySdk.builder()
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(exported))
                  .build())
          .build();

  private DeputyBuilder traced() {
    return bench.builder().tracer(new OpenTelemetryTracer(sdk));
  }

  /** Each span's name after those above it. */
  private List<String> paths() {
    Map<String, SpanData> byId =
        exported.getFinishedSpanItems().stream()
            .collect(Collectors.toMap(SpanData::getSpanId, span -> span));
    return byId.values().stream()
        .map(
            span ->
                String.join(
                    " > ",
                    Stream.iterate(span, Objects::nonNull, each -> byId.get(each.getParentSpanId()))
                        .map(SpanData::getName)
                        .toList()
                        .reversed()))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRunIsOneTraceBelowItsCallerAndHoldsNoContent(boolean background) throws Exception {
    bench.agent("w");
    bench
        .model()
        .agent("main")
        .then(unused -> Script.reply(Script.delegation("w", "PRIVATE task", background)))
        .says("PRIVATE answer");
    bench
        .model()
        .agent("w")
        .calls("Read", Map.of("file_path", "PRIVATE.txt"))
        .says("PRIVATE report");
    Span request = sdk.getTracer("host").spanBuilder("GET").startSpan();
    Outcome outcome;
    try (var unused = request.makeCurrent()) {
      outcome = bench.run(traced(), "PRIVATE prompt");
    }
    request.end();
    assertThat(paths())
        .allMatch(path -> path.startsWith("GET"))
        .contains(
            "GET > invoke_agent main > chat default",
            "GET > invoke_agent main > execute_tool Agent > invoke_agent w > execute_tool Read");
    assertThat(
            exported.getFinishedSpanItems().stream()
                .filter(span -> span.getName().startsWith("chat"))
                .mapToLong(
                    span ->
                        span.getAttributes().get(AttributeKey.longKey("gen_ai.usage.input_tokens")))
                .sum())
        .isPositive()
        .isEqualTo(outcome.tally().usage().prompt());
    assertThat(exported.getFinishedSpanItems().toString())
        .contains("tool_error")
        .doesNotContain("PRIVATE");
  }

  @Test
  void aBatchIsOneTraceAcrossWorkers() throws Exception {
    bench.agent("w");
    bench.model().agent("w").says("r");
    try (Deputy origin = traced().build();
        Deputy worker = traced().build()) {
      origin.map(
          Batch.ofRows("w", bench.write("rows.csv", "n\na\nb\n"), "{{n}}", Path.of("out.csv")),
          task -> {
            try (var unused = io.opentelemetry.context.Context.root().makeCurrent()) {
              return worker.start(task);
            }
          },
          unused -> {});
    }
    assertThat(paths())
        .filteredOn("invoke_workflow map w > invoke_agent w > chat default"::equals)
        .hasSize(2);
  }
}
