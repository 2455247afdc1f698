package dev.deputy.otel;

import dev.deputy.base.Json;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.Usage;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Context;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One session's open spans. Events come in order and on one thread, and each span takes their
 * times.
 */
final class SessionSpans implements Consumer<Event> {
  static final String OPERATION = "gen_ai.operation.name";

  /** The conventions' names for the providers that Deputy calls otherwise. */
  private static final Map<String, String> PROVIDERS =
      Map.of(
          "azure",
          "azure.ai.openai",
          "bedrock",
          "aws.bedrock",
          "vertex",
          "gcp.vertex_ai",
          "gemini",
          "gcp.gemini",
          "mistral",
          "mistral_ai",
          "xai",
          "x_ai");

  /** One run of an agent. */
  private static final class Run {
    final Span span;
    final String provider;
    final Map<Event.Purpose, Queue<Span>> requests = new EnumMap<>(Event.Purpose.class);

    /**
     * By their ids. They stay once ended, since an agent in the background may start after its
     * call.
     */
    final Map<String, Span> calls = new HashMap<>();

    Run(Span span, String provider) {
      this.span = span;
      this.provider = provider;
    }
  }

  private final Function<String, SpanBuilder> spans;
  private final Supplier<Context> outside;
  private final Map<String, Run> runs = new HashMap<>();

  SessionSpans(Function<String, SpanBuilder> spans, Supplier<Context> outside) {
    this.spans = spans;
    this.outside = outside;
  }

  @Override
  public void accept(Event event) {
    Run run = runs.get(event.agent().id());
    Instant now = event.header().time();
    if (event instanceof Event.Started started) {
      start(started);
    } else if (run != null) {
      switch (event) {
        case Event.Thinking thinking ->
            run.requests
                .computeIfAbsent(thinking.purpose(), unused -> new ArrayDeque<>())
                .add(
                    begin("chat", "", event, Context.root().with(run.span))
                        .setSpanKind(SpanKind.CLIENT)
                        .setAttribute("gen_ai.provider.name", run.provider)
                        .setAttribute("deputy.purpose", Json.name(thinking.purpose()))
                        .startSpan());
        case Event.Replied replied ->
            Optional.ofNullable(run.requests.get(replied.purpose()))
                .map(Queue::poll)
                .ifPresent(
                    span ->
                        end(
                            withUsage(
                                span.updateName("chat " + replied.model())
                                    .setAttribute("gen_ai.request.model", replied.model()),
                                replied.reply().usage()),
                            replied.failure().isEmpty() ? null : "request_failed",
                            now));
        case Event.Retrying retrying ->
            run.span.addEvent(
                "deputy.retry",
                Attributes.builder().put("http.response.status_code", retrying.status()).build(),
                now);
        case Event.Calling calling ->
            run.calls.put(
                calling.call().id(),
                begin("execute_tool", calling.call().name(), event, Context.root().with(run.span))
                    .setAttribute("gen_ai.tool.name", calling.call().name())
                    .setAttribute("gen_ai.tool.call.id", calling.call().id())
                    .startSpan());
        case Event.Denied denied ->
            Optional.ofNullable(run.calls.get(denied.call().id()))
                .ifPresent(span -> span.setAttribute("deputy.denied", true));
        case Event.Answered answered ->
            Optional.ofNullable(run.calls.get(answered.call().id()))
                .ifPresent(span -> end(span, answered.result().error() ? "tool_error" : null, now));
        case Event.Ended ended -> {
          Outcome outcome = ended.outcome();
          runs.remove(event.agent().id());
          end(
              withUsage(
                  run.span.setAttribute("deputy.status", Json.name(outcome.status())),
                  outcome.tally().usage()),
              outcome.completed() ? null : Json.name(outcome.reason()),
              now);
        }
        default -> {}
      }
    }
  }

  private void start(Event.Started started) {
    AgentInfo agent = started.agent();
    Run parent = runs.get(agent.parent());
    String[] model = started.model().split("/", 2);
    String provider = PROVIDERS.getOrDefault(model[0], model[0]);
    Context above =
        parent == null
            ? outside.get()
            : Context.root().with(parent.calls.getOrDefault(agent.callId(), parent.span));
    runs.put(
        agent.id(),
        new Run(
            begin("invoke_agent", agent.name(), started, above)
                .setAttribute("gen_ai.agent.name", agent.name())
                .setAttribute("gen_ai.agent.id", agent.id())
                .setAttribute("gen_ai.provider.name", provider)
                .setAttribute("gen_ai.request.model", model[model.length - 1])
                .startSpan(),
            provider));
  }

  private SpanBuilder begin(String operation, String subject, Event event, Context parent) {
    return spans
        .apply((operation + " " + subject).strip())
        .setParent(parent)
        .setStartTimestamp(event.header().time())
        .setAttribute(OPERATION, operation)
        .setAttribute("gen_ai.conversation.id", event.session().id());
  }

  /** The conventions count cached tokens among the input. */
  private static Span withUsage(Span span, Usage usage) {
    span.setAttribute("gen_ai.usage.input_tokens", usage.prompt())
        .setAttribute("gen_ai.usage.output_tokens", usage.output())
        .setAttribute("gen_ai.usage.cache_read.input_tokens", usage.cacheRead())
        .setAttribute("gen_ai.usage.cache_creation.input_tokens", usage.cacheWrite());
    return usage.unpriced() ? span : span.setAttribute("deputy.cost_usd", usage.usd());
  }

  private static void end(Span span, @Nullable String error, Instant time) {
    if (error != null) {
      span.setStatus(StatusCode.ERROR).setAttribute("error.type", error);
    }
    span.end(time);
  }
}
