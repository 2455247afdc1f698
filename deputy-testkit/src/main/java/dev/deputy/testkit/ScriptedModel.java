package dev.deputy.testkit;

import dev.deputy.model.Block;
import dev.deputy.model.Message;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelProvider;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Prices;
import dev.deputy.model.Reply;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model that follows one script for each agent, and keeps every request for assertions.
 *
 * {@snippet :
 * var model = new ScriptedModel();
 * model.agent("main").delegates("Explore", "Check build.log").says("Clean.");
 * model.agent("Explore").calls("Read", Map.of("file_path", "build.log")).says("No errors.");
 * }
 *
 * <p>The number of replies in a request's history picks the step, so parallel and resumed instances
 * of an agent each follow the script from their own place. Like a real service, it rejects a
 * history whose calls and results do not pair up.
 */
public final class ScriptedModel implements ModelProvider {
  private final Map<String, Script> scripts = new ConcurrentHashMap<>();
  private final Queue<ModelRequest> requests = new ConcurrentLinkedQueue<>();
  private volatile int window = 200_000;
  private volatile @Nullable Prices prices;
  private volatile boolean keeping = true;

  /** The script of this agent. The main agent is {@code main}, and a fork is {@code fork}. */
  public Script agent(String name) {
    return scripts.computeIfAbsent(name, unused -> new Script());
  }

  public ScriptedModel contextWindow(int tokens) {
    window = tokens;
    return this;
  }

  @Override
  public int contextWindow(String model) {
    return window;
  }

  public ScriptedModel prices(Prices perMillionTokens) {
    prices = perMillionTokens;
    return this;
  }

  @Override
  public @Nullable Prices prices(String model, long promptTokens) {
    return prices;
  }

  /** Stops keeping requests, for a run too long to hold. */
  public ScriptedModel forgetRequests() {
    keeping = false;
    return this;
  }

  public List<ModelRequest> requests(String agent) {
    return requests.stream().filter(request -> request.agent().equals(agent)).toList();
  }

  public ModelRequest lastRequest(String agent) {
    List<ModelRequest> own = requests(agent);
    if (own.isEmpty()) {
      throw new AssertionError("The agent " + agent + " never ran");
    }
    return own.getLast();
  }

  /**
   * The text of each tool result that the agent last saw, oldest first. A failed one starts with
   * {@code ERROR: }.
   */
  public List<String> results(String agent) {
    return results(lastRequest(agent));
  }

  public static List<String> results(ModelRequest request) {
    return request.messages().stream()
        .flatMap(message -> message.blocks().stream())
        .flatMap(
            block ->
                block instanceof Block.Result result
                    ? Stream.of((result.error() ? "ERROR: " : "") + Block.textOf(result.content()))
                    : Stream.empty())
        .toList();
  }

  @Override
  public Reply complete(ModelRequest request, Consumer<String> onText)
      throws ModelException, InterruptedException {
    if (keeping) {
      requests.add(request);
    }
    checkHistory(request.messages());
    Script script = scripts.get(request.agent());
    if (script == null) {
      throw new ModelException(
          ModelException.Kind.FATAL,
          "The scripted model has no script for the agent " + request.agent());
    }
    Reply reply = script.reply(request);
    onText.accept(reply.text());
    return reply;
  }

  private static void checkHistory(List<Message> messages) throws ModelException {
    List<String> open = List.of();
    for (int i = 0; i < messages.size(); i++) {
      Message message = messages.get(i);
      List<String> answered =
          message.blocks().stream()
              .takeWhile(Block.Result.class::isInstance)
              .map(block -> ((Block.Result) block).callId())
              .toList();
      if (message.blocks().isEmpty()
          || message.results().size() > answered.size()
          || message.blocks().contains(new Block.Words(""))
          || (i % 2 == 0 && !message.calls().isEmpty())
          || Set.copyOf(answered).size() < answered.size()
          || (message.role() == Message.Role.USER) != (i % 2 == 0)
          || !answered.equals(open)
          || messages.size() % 2 == 0) {
        throw new ModelException(
            ModelException.Kind.FATAL, "The history is malformed at message " + i);
      }
      open = message.calls().stream().map(Block.Call::id).toList();
    }
  }
}
