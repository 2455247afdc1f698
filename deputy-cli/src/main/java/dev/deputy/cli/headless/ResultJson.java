package dev.deputy.cli.headless;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.Usage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/** Builds the {@code result} object, in Claude Code's shape, from the events since the last one. */
final class ResultJson implements Consumer<Event> {
  private final Map<String, Usage> byModel = new TreeMap<>();
  private final ArrayNode denials = Json.array();
  private final Map<String, Long> askedAt = new HashMap<>();
  private long apiNanos;

  @Override
  public synchronized void accept(Event event) {
    if (event instanceof Event.Thinking) {
      askedAt.put(event.agent().id(), System.nanoTime());
    } else if (event instanceof Event.Replied replied) {
      if (replied.failure().isEmpty() || replied.reply().usage().total() > 0) {
        byModel.merge(replied.model(), replied.reply().usage(), Usage::plus);
      }
      apiNanos +=
          System.nanoTime()
              - requireNonNullElse(askedAt.remove(event.agent().id()), System.nanoTime());
    } else if (event instanceof Event.Denied denied) {
      denials.add(
          Json.object(
              "tool_name",
              denied.call().name(),
              "tool_use_id",
              denied.call().id(),
              "tool_input",
              denied.call().input()));
    }
  }

  /**
   * The cost and the use of each model count since the session was opened, and the rest is this
   * run's.
   */
  synchronized ObjectNode of(Outcome outcome, String sessionId) {
    Usage spent = byModel.values().stream().reduce(Usage.NONE, Usage::plus);
    String subtype =
        switch (outcome.reason()) {
          case COMPLETED -> "success";
          case MAX_TURNS -> "error_max_turns";
          case BUDGET -> "error_max_budget_usd";
          case SCHEMA -> "error_max_structured_output_retries";
          case OUTPUT_LIMIT,
              STOPPED,
              STOPPED_BY_USER,
              HOOK,
              API_ERROR,
              TOO_LONG,
              ERROR,
              NO_PROGRESS ->
              "error_during_execution";
        };
    String terminal =
        switch (outcome.reason()) {
          case BUDGET -> "budget_exhausted";
          case STOPPED, STOPPED_BY_USER -> "aborted_streaming";
          case HOOK -> "hook_stopped";
          case TOO_LONG -> "prompt_too_long";
          case COMPLETED, MAX_TURNS, OUTPUT_LIMIT, API_ERROR, SCHEMA, ERROR, NO_PROGRESS ->
              Json.name(outcome.reason());
        };
    ObjectNode models = Json.object();
    byModel.forEach(
        (model, usage) ->
            models.set(
                model,
                Json.object(
                    "inputTokens",
                    usage.input(),
                    "outputTokens",
                    usage.output(),
                    "cacheReadInputTokens",
                    usage.cacheRead(),
                    "cacheCreationInputTokens",
                    usage.cacheWrite(),
                    "webSearchRequests",
                    0,
                    "costUSD",
                    usage.usd())));
    ObjectNode result =
        Json.object(
            "type",
            "result",
            "subtype",
            subtype,
            "is_error",
            !outcome.completed(),
            "result",
            outcome.report(),
            "structured_output",
            outcome.output(),
            "errors",
            outcome.completed() ? null : List.of(outcome.cause()),
            "duration_ms",
            outcome.millis(),
            "duration_api_ms",
            apiNanos / 1_000_000,
            "num_turns",
            outcome.turns(),
            "stop_reason",
            outcome.completed() ? "end_turn" : NullNode.getInstance(),
            "terminal_reason",
            terminal,
            "total_cost_usd",
            spent.usd(),
            "cache_hit_rate",
            spent.hitRate(),
            "cache_saved_usd",
            spent.saved(),
            "cost_incomplete",
            spent.unpriced() ? true : null,
            "usage",
            usage(outcome.tally().usage()),
            "modelUsage",
            models,
            "permission_denials",
            denials.deepCopy(),
            "session_id",
            sessionId,
            "uuid",
            Disk.randomUuid());
    denials.removeAll();
    apiNanos = 0;
    return result;
  }

  static ObjectNode usage(Usage usage) {
    return Json.object(
        "input_tokens",
        usage.input(),
        "output_tokens",
        usage.output(),
        "cache_read_input_tokens",
        usage.cacheRead(),
        "cache_creation_input_tokens",
        usage.cacheWrite());
  }
}
