package dev.deputy.loop;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.event.Event;
import dev.deputy.journal.Entry;
import dev.deputy.model.Block;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Prices;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import dev.deputy.ports.AgentLog;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Events;
import dev.deputy.ports.Model;
import dev.deputy.ports.Spending;
import dev.deputy.project.Project;
import dev.deputy.provider.ModelRef;
import dev.deputy.provider.ProviderClient;
import dev.deputy.resolve.RunSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Every request of an agent goes through here, so every one is checked against the budget, charged
 * and journaled.
 */
public final class ModelCalls implements Model {
  /** The name inside one such as {@code functions.Read<|channel|>commentary}. */
  private static final Pattern TOOL_NAME =
      Pattern.compile("(?:functions\\.|default_api[.:])?([\\w-]{1,128})");

  private final Project project;
  private final AgentScope scope;
  private final AgentLog log;
  private final Events events;
  private final Spending spending;
  private final boolean withinBudget;
  private volatile @Nullable KeepAlive keepAlive;

  public ModelCalls(
      Project project, AgentScope scope, AgentLog log, Events events, Spending spending) {
    this(project, scope, log, events, spending, true);
  }

  private ModelCalls(
      Project project,
      AgentScope scope,
      AgentLog log,
      Events events,
      Spending spending,
      boolean withinBudget) {
    this.project = project;
    this.scope = scope;
    this.log = log;
    this.events = events;
    this.spending = spending;
    this.withinBudget = withinBudget;
  }

  @Override
  public Model ignoringBudget() {
    return new ModelCalls(project, scope, log, events, spending, false);
  }

  @Override
  public Reply ask(Event.Purpose why, ModelRef model, ModelRequest request)
      throws ModelException, InterruptedException {
    ProviderClient client = project.providers.client(model);
    if (!client.hasPrices(model.id())) {
      spending.allowUnpriced(model);
    }
    events.awaitRoom();
    events.emit(header -> new Event.Thinking(header, why));
    var attempts = new Attempts(why);
    long sentAt = System.nanoTime();
    Reply reply;
    try {
      var sent =
          new ModelRequest(
              request.agent(),
              model.id(),
              request.system(),
              request.tools(),
              request.messages(),
              request.effort());
      reply =
          why == Event.Purpose.KEEP_ALIVE
              ? client.touch(sent, attempts)
              : tidy(client.complete(sent, attempts));
      if (reply.stop() == Reply.Stop.REFUSED) {
        attempts.wasted(reply.usage());
        throw new ModelException(
            ModelException.Kind.FATAL,
            ("the model declined to answer. " + Text.line(reply.text(), 300)).strip(),
            400,
            null);
      }
      spending.charge(reply.usage());
      log.append(
          why == Event.Purpose.TURN ? new Entry.Replied(reply) : new Entry.Spent(reply.usage()));
    } catch (ModelException | InterruptedException | RuntimeException | Error e) {
      String failure =
          e instanceof InterruptedException
              ? "interrupted"
              : project.withoutKeys(DeputyException.describe(e));
      events.emit(
          header ->
              new Event.Replied(
                  header,
                  model.id(),
                  new Reply(List.of(), Reply.Stop.CUT, attempts.waste),
                  why,
                  failure));
      throw e;
    }
    if (why == Event.Purpose.TURN) {
      keepAlive =
          KeepAlive.of(
              client, model.id(), reply.usage().prompt(), sentAt, () -> touch(model, request));
    }
    var shown =
        new Reply(
            why == Event.Purpose.TURN ? reply.blocks() : List.of(),
            reply.stop(),
            reply.usage().plus(attempts.waste));
    events.emit(header -> new Event.Replied(header, model.id(), shown, why, ""));
    return reply;
  }

  private boolean touch(ModelRef model, ModelRequest request) throws InterruptedException {
    try {
      return spending.exhausted() == null
          && ask(Event.Purpose.KEEP_ALIVE, model, request).usage().total() > 0;
    } catch (ModelException nextTurnWillTell) {
      return false;
    }
  }

  @Override
  public Waiting keepCached() {
    KeepAlive last = keepAlive;
    return last == null ? () -> {} : last.start();
  }

  @Override
  public boolean mayCompactEarly() {
    RunSpec spec = scope.spec();
    Prices prices = project.providers.client(spec.model()).prices(spec.model().id(), 0);
    return prices != null
        && prices.input() > 0
        && spec.agent().autoCompactWindow() == null
        && project.variables.autoCompactWindow(0) == 0
        && project.variables.autoCompactPercent() == 100;
  }

  /** One request's attempts, as the provider's client tells of them. */
  private final class Attempts implements ProviderClient.Caller {
    private final Event.Purpose why;
    private Usage waste = Usage.NONE;

    Attempts(Event.Purpose why) {
      this.why = why;
    }

    @Override
    public boolean stillWants() {
      return !withinBudget || spending.exhausted() == null;
    }

    @Override
    public void streamed(String text) {
      if (why == Event.Purpose.TURN) {
        events.emit(header -> new Event.Streamed(header, text));
      }
    }

    @Override
    public void wasted(Usage usage) {
      waste = waste.plus(usage);
      spending.charge(usage);
      log.append(new Entry.Spent(usage));
    }

    @Override
    public void retrying(int attempt, int limit, Duration delay, ModelException cause) {
      events.emit(
          header ->
              new Event.Retrying(
                  header,
                  attempt,
                  limit,
                  delay,
                  cause.status(),
                  project.withoutKeys(DeputyException.describe(cause))));
    }
  }

  /**
   * Drops empty words, and gives each call an id of its own and a name that every API takes back.
   */
  private static Reply tidy(Reply reply) {
    Set<String> ids = new HashSet<>(Set.of(""));
    List<Block> blocks = new ArrayList<>();
    for (Block block : reply.blocks()) {
      if (block instanceof Block.Call call) {
        Matcher name = TOOL_NAME.matcher(call.name());
        blocks.add(
            new Block.Call(
                ids.add(call.id()) ? call.id() : "call_" + Disk.randomId(),
                name.find() ? name.group(1) : "unnamed",
                call.input()));
      } else if (!(block instanceof Block.Words words && words.text().isBlank())) {
        blocks.add(block);
      }
    }
    return new Reply(blocks, reply.stop(), reply.usage());
  }

  @Override
  public String askAside(
      Event.Purpose why, String asker, @Nullable String model, String system, String question)
      throws ModelException, InterruptedException {
    ModelRef own = scope.spec().model();
    ModelRef chosen = model == null ? own : project.modelNames.resolve(model, own);
    return ask(
            why,
            chosen,
            new ModelRequest(
                asker, chosen.id(), system, List.of(), List.of(Message.user(question)), null))
        .text();
  }

  @Override
  public int window() {
    RunSpec spec = scope.spec();
    int window = project.providers.client(spec.model()).contextWindow(spec.model().id());
    return Math.min(
        window,
        project.variables.autoCompactWindow(
            requireNonNullElse(spec.agent().autoCompactWindow(), window)));
  }

  @Override
  public int resultTokens() {
    int calls = log.read(transcript -> transcript.history.openCalls().size());
    return Math.clamp(window() / 2L / Math.max(2, calls), 200, 30_000);
  }

  @Override
  public boolean seesPictures() {
    ModelRef model = scope.spec().model();
    return project.providers.client(model).seesPictures(model.id());
  }
}
