package dev.deputy.otel;

import dev.deputy.event.Event;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import java.io.Closeable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes each run a trace of agent, model and tool spans, below the span that is current when it is
 * started. No prompt, input, result or error text goes into them.
 *
 * {@snippet :
 * Deputy.builder().tracer(new OpenTelemetryTracer(openTelemetry))
 * }
 */
public final class OpenTelemetryTracer implements dev.deputy.spi.Tracer {
  private final Supplier<OpenTelemetry> telemetry;
  private final @Nullable String inherited;
  private final Runnable onClose;

  /** The caller flushes and closes it. */
  public OpenTelemetryTracer(OpenTelemetry telemetry) {
    this(() -> telemetry, null, () -> {});
  }

  /**
   * @param inherited the place in a trace of whatever started this process
   */
  OpenTelemetryTracer(
      Supplier<OpenTelemetry> telemetry, @Nullable String inherited, Runnable onClose) {
    this.telemetry = telemetry;
    this.inherited = inherited;
    this.onClose = onClose;
  }

  @Override
  public @Nullable String current() {
    Map<String, String> carrier = new HashMap<>();
    W3CTraceContextPropagator.getInstance()
        .inject(Context.current(), carrier, (unused, key, value) -> carrier.put(key, value));
    return carrier.getOrDefault("traceparent", inherited);
  }

  private static Context contextOf(@Nullable String traceparent) {
    return W3CTraceContextPropagator.getInstance()
        .extract(
            Context.root(),
            traceparent,
            new TextMapGetter<>() {
              @Override
              public Iterable<String> keys(String carrier) {
                return List.of("traceparent");
              }

              @Override
              public @Nullable String get(@Nullable String carrier, String key) {
                return key.equals("traceparent") ? carrier : null;
              }
            });
  }

  private SpanBuilder span(String name) {
    return telemetry.get().getTracer("dev.deputy").spanBuilder(name);
  }

  @Override
  public Consumer<Event> listener(Supplier<@Nullable String> parent) {
    return new SessionSpans(this::span, () -> contextOf(parent.get()));
  }

  @Override
  @SuppressWarnings("MustBeClosedChecker") // the result closes it
  public Closeable batch(String agent) {
    Span span =
        span("invoke_workflow map " + agent)
            .setParent(contextOf(current()))
            .setAttribute(SessionSpans.OPERATION, "invoke_workflow")
            .setAttribute("gen_ai.workflow.name", "map " + agent)
            .startSpan();
    io.opentelemetry.context.Scope scope = span.makeCurrent();
    return () -> {
      scope.close();
      span.end();
      onClose.run();
    };
  }

  @Override
  public void close() {
    onClose.run();
  }
}
