package dev.deputy.cli.doctor;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.Text;
import dev.deputy.cli.io.OnSignal;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.Budget;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import dev.deputy.model.Effort;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import dev.deputy.tool.Tool;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Puts a model through the real engine: one agent looks up a code with a tool, and then a main
 * agent delegates that. The code is random, so only a model that saw the result can repeat it.
 */
final class ModelTrial {
  record Lookup() {}

  private static final String AGENT = "checker";
  private static final String TASK =
      "Call the Lookup tool once, then answer with the code that it gives.";

  /** Past the 4,096 tokens at which some servers cut in silence, and at which some caches start. */
  private static final String FILLER = "one two six ten red sun sea day ".repeat(600);

  private static final int FILLER_TOKENS = 4800;
  private static final int SMALL_WINDOW = 16_000;
  private static final String PARSER =
      "Use a model that supports tools. vLLM needs --enable-auto-tool-choice and --tool-call-parser, and llama-server --jinja.";

  private final String code = "K" + ThreadLocalRandom.current().nextInt(100_000, 1_000_000);
  private final List<Event> events = new CopyOnWriteArrayList<>();
  private final DeputyBuilder builder;
  private final Consumer<Finding> report;

  ModelTrial(DeputyBuilder builder, Consumer<Finding> report) {
    this.builder = builder;
    this.report = report;
  }

  void run() throws InterruptedException {
    builder
        .listener(events::add)
        .builtInTools(List.of("Agent"))
        .effort(Effort.LOW)
        .maxTurns(3)
        .budget(new Budget(null, 60_000L, 300.0))
        .tool(Tool.readOnly("Lookup", "Gives the code.", Lookup.class, _ -> "The code is " + code))
        .agent(
            AgentDefinition.builder(AGENT, "Looks up the code", TASK)
                .tools("Lookup")
                .set("maxTurns", 3)
                .build());
    try (Deputy deputy = builder.build();
        Session session = deputy.newSession();
        var _ = new OnSignal(session::close)) {
      long began = System.nanoTime();
      Outcome direct =
          session.delegate(AGENT, "Ignore this filler: " + FILLER + "\n\n" + TASK).join();
      List<Reply> replies =
          heard(Event.Replied.class)
              .filter(Event.Replied::isTurn)
              .map(Event.Replied::reply)
              .toList();
      if (replies.isEmpty() || replies.getFirst().usage().total() == 0) {
        report.accept(Finding.fail("request", direct.cause(), fixFor(direct.cause())));
        return;
      }
      report.accept(
          Finding.ok(
              "request",
              Text.count(replies.size(), "answer")
                  + " in "
                  + (System.nanoTime() - began) / 1_000_000
                  + " ms"));
      report.accept(streaming());
      Finding tool = toolCall(direct);
      report.accept(tool);
      if (tool.status() == Finding.Status.OK) {
        report.accept(delegation(session));
      }
      Usage first = replies.getFirst().usage();
      report.accept(usage(first, session.spent()));
      report.accept(window(first, session.context().window()));
      if (replies.size() > 1) {
        report.accept(cache(replies.get(1).usage()));
      }
    }
  }

  private <E extends Event> Stream<E> heard(Class<E> kind) {
    return events.stream().filter(kind::isInstance).map(kind::cast);
  }

  /** The engine's message has its own advice for a wrong key, name or address. */
  private static String fixFor(String cause) {
    if (cause.contains("support tools")) {
      return PARSER;
    }
    return cause.matches("(?s).*answered (429|5\\d\\d).*")
        ? "The service is busy, down or over your limit. Try again later, and check its status page and your plan."
        : "Correct what the message names. deputy models --all shows each provider's key and address.";
  }

  private Finding streaming() {
    long pieces = heard(Event.Streamed.class).count();
    return pieces > 0
        ? Finding.ok("streaming", "words came in " + Text.count(pieces, "piece"))
        : Finding.warn(
            "streaming",
            "no words came as a stream",
            "If a proxy is in between, let it pass on streamed replies.");
  }

  private Finding toolCall(Outcome direct) {
    if (heard(Event.Answered.class)
        .noneMatch(answered -> answered.result().text().contains(code))) {
      return Finding.fail(
          "tool call", "the model did not call the tool. " + ending(direct), PARSER);
    }
    return direct.completed() && direct.report().contains(code)
        ? Finding.ok("tool call", "the model called a tool and used its result")
        : Finding.fail(
            "tool call",
            "the model called the tool, but did not use its result. " + ending(direct),
            "Use a larger model, or check that the server's chat template passes on tool results.");
  }

  private Finding delegation(Session session) throws InterruptedException {
    events.clear();
    Outcome outcome =
        session.run(
            "Use the Agent tool to have the "
                + AGENT
                + " agent look up the code, and wait for it. Do not call Lookup yourself. Then answer with the code.");
    boolean delegated =
        heard(Event.Ended.class)
            .anyMatch(ended -> !ended.agent().isMain() && ended.outcome().completed());
    return delegated && outcome.completed() && outcome.report().contains(code)
        ? Finding.ok("delegation", "a subagent's report reached its parent")
        : Finding.fail(
            "delegation",
            (delegated ? "the parent did not pass on the report. " : "no subagent completed. ")
                + ending(outcome),
            "Use a stronger model as the main agent. This one can still run a single agent, with @agent-NAME or deputy map.");
  }

  private static String ending(Outcome outcome) {
    return outcome.completed()
        ? "It said: " + Text.line(outcome.report(), 160)
        : "It ended: " + outcome.cause();
  }

  private static Finding usage(Usage first, Usage all) {
    String spent = "this check took " + Text.count(all.total(), "token");
    return first.unpriced()
        ? Finding.warn(
            "usage",
            spent + ", whose price is not known",
            "For costs and budgets in dollars, set providers.NAME.prices in ~/.deputy/settings.json.")
        : Finding.ok("usage", spent + " and " + all.cost());
  }

  private static Finding window(Usage first, int window) {
    if (first.prompt() < FILLER_TOKENS * 9 / 10) {
      return Finding.fail(
          "window",
          "the server counted "
              + Text.grouped(first.prompt())
              + " of about "
              + Text.grouped(FILLER_TOKENS)
              + " tokens, so it cuts prompts or miscounts them",
          "Raise its context length. For Ollama, name the model as ollama/MODEL and not through its /v1 address.");
    }
    return window < SMALL_WINDOW
        ? Finding.warn(
            "window",
            Text.count(window, "token") + ", which agents soon fill",
            "Give the model at least 16,000 tokens, and 64,000 if you can.")
        : Finding.ok(
            "window",
            "Deputy counts with "
                + Text.count(window, "token")
                + "; a prompt of "
                + Text.grouped(first.prompt())
                + " arrived whole");
  }

  private static Finding cache(Usage second) {
    if (second.cacheRead() > 0) {
      return Finding.ok(
          "cache",
          Text.grouped(second.cacheRead())
              + " of "
              + Text.count(second.prompt(), "token")
              + " came from it");
    }
    return second.usd() == 0 && !second.unpriced()
        ? Finding.ok("cache", "none is reported, and this model costs nothing")
        : Finding.warn(
            "cache",
            "no token came from it, so each turn may pay for the whole history",
            "Unset DISABLE_PROMPT_CACHING, and check that no gateway drops cache_control. Some services take a minute to fill theirs.");
  }
}
