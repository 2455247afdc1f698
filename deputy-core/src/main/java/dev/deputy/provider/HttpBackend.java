package dev.deputy.provider;

import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import dev.deputy.model.Prices;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** A provider that speaks one of Deputy's protocols. */
final class HttpBackend implements Backend {
  /** Each adjustment removes something from the request, so this only bounds a faulty service. */
  private static final int MAX_ADJUSTMENTS = 16;

  private final ProviderConfig config;
  private final Endpoint endpoint;
  private final Consumer<String> notices;
  private final Protocol usual;
  private final Map<String, ModelProfile> profiles = new ConcurrentHashMap<>();

  HttpBackend(ProviderConfig config, Endpoint endpoint, Consumer<String> notices) {
    this.config = config;
    this.endpoint = endpoint;
    this.notices = notices;
    this.usual = Protocol.named(config.text("api"), config);
  }

  private ModelProfile profile(String model) {
    return profiles.computeIfAbsent(
        model,
        unused -> {
          Optional<ModelFacts> facts =
              ModelCatalog.find(config.catalog(), model)
                  .or(
                      () ->
                          usual instanceof MessagesProtocol
                              ? ModelCatalog.findClaude(model)
                              : Optional.empty());
          boolean imitator =
              facts.isEmpty()
                  && config.customAddress().isPresent()
                  && config.builtIn().has("apiElsewhere")
                  && !config.own().has("api");
          return new ModelProfile(
              new ModelRef(config.name(), model),
              facts.orElse(null),
              imitator ? Protocol.named(config.text("apiElsewhere"), config) : usual,
              config,
              notices);
        });
  }

  @Override
  public Reply complete(ModelRequest request, Consumer<String> onText, Consumer<Usage> onWaste)
      throws ModelException, InterruptedException {
    ModelProfile profile = profile(request.model());
    Protocol protocol = profile.protocol();
    try {
      return complete(profile, protocol, request, onText, onWaste);
    } catch (ModelException e) {
      // Many proxies in front of these services pass on nothing but Chat Completions.
      if (!(protocol instanceof ResponsesProtocol)
          || config.customAddress().isEmpty()
          || !Set.of(404, 405, 501).contains(e.status())) {
        throw e;
      }
      var chat = new ChatProtocol(config);
      Reply reply = complete(profile, chat, request, onText, onWaste);
      profile.speaks(chat);
      return reply;
    }
  }

  private Reply complete(
      ModelProfile profile,
      Protocol protocol,
      ModelRequest request,
      Consumer<String> onText,
      Consumer<Usage> onWaste)
      throws ModelException, InterruptedException {
    profile.beforeRequest(endpoint);
    Adjustments adjustments = profile.adjustments();
    for (int attempt = 0; ; attempt++) {
      ModelRequest fitted = adjustments.fit(request, profile.facts(), protocol.presumesEffort());
      ObjectNode body = body(profile, protocol, fitted);
      try {
        Reply reply = send(protocol, fitted, body, onText, onWaste);
        adjustments.accepted(request, fitted);
        profile.afterReply(endpoint);
        return reply;
      } catch (ModelException e) {
        if (e.kind() == ModelException.Kind.TOO_LONG) {
          profile.overflowed(e);
        }
        if (attempt == MAX_ADJUSTMENTS || !adjustments.learn(e, fitted, body)) {
          throw e;
        }
      }
    }
  }

  @Override
  public @Nullable Duration cacheLife(String model) {
    Prices prices = prices(model, 0);
    return prices == null
            || prices.cacheRead() >= prices.input()
            || config.host().isOn("DISABLE_PROMPT_CACHING")
        ? null
        : Duration.ofMillis((long) (config.get("cacheSeconds").asDouble(300) * 1000));
  }

  /** Other services promise no life, and charge nothing extra for a write. */
  @Override
  public boolean renewsCache(String model) {
    return profile(model).protocol() instanceof MessagesProtocol
        || (profile(model).protocol() instanceof ChatProtocol && model.contains("claude"));
  }

  @Override
  public Reply touch(ModelRequest request, Consumer<Usage> onWaste)
      throws ModelException, InterruptedException {
    ModelProfile profile = profile(request.model());
    ModelRequest fitted =
        profile.adjustments().fit(request, profile.facts(), profile.protocol().presumesEffort());
    return send(
        profile.protocol(),
        fitted,
        body(profile, profile.protocol(), fitted).put("max_tokens", 1),
        unused -> {},
        onWaste);
  }

  private static ObjectNode body(ModelProfile profile, Protocol protocol, ModelRequest fitted) {
    ObjectNode body =
        protocol.body(fitted, profile.adjustments().options(profile.facts(), profile.window()));
    profile.adjustments().trim(body);
    return body;
  }

  private Reply send(
      Protocol protocol,
      ModelRequest request,
      ObjectNode body,
      Consumer<String> onText,
      Consumer<Usage> onWaste)
      throws ModelException, InterruptedException {
    ReplyStream stream = protocol.reader(request.model(), onText);
    try {
      endpoint.stream(protocol.path(request.model()), protocol.headers(), body, stream);
      Reply reply = stream.reply();
      return new Reply(reply.blocks(), reply.stop(), cost(request, stream, reply.usage()));
    } catch (ModelException | InterruptedException e) {
      boolean refused =
          e instanceof ModelException fault && fault.kind() == ModelException.Kind.TOO_LONG;
      if (stream.hasBegun() && !refused) {
        Usage counted = stream.usage();
        long uncounted =
            counted.total() == 0 ? 0 : Math.max(0, stream.estimatedTokens() - counted.output());
        onWaste.accept(cost(request, stream, counted.plus(Usage.of(0, uncounted, 0, 0))));
      }
      throw e;
    }
  }

  private Usage cost(ModelRequest request, ReplyStream stream, Usage counted) {
    Usage usage = priced(request, counted, stream::estimatedTokens);
    Double billed = stream.billed();
    return billed == null
        ? usage
        : new Usage(
            usage.input(),
            usage.output(),
            usage.cacheRead(),
            usage.cacheWrite(),
            billed,
            false,
            usage.saved());
  }

  @Override
  public int contextWindow(String model) {
    return profile(model).window();
  }

  @Override
  public @Nullable Prices prices(String model, long promptTokens) {
    Prices set = config.prices(model);
    if (set != null) {
      return set;
    }
    boolean hosted =
        model.endsWith("cloud") || config.customAddress().orElse("").contains("ollama.com");
    return config.isOn("local") && !hosted
        ? Prices.FREE
        : profile(model).facts().pricesAt(promptTokens);
  }

  @Override
  public void close() {
    endpoint.close();
  }

  @Override
  public boolean seesPictures(String model) {
    return profile(model).facts().has(ModelFacts.Trait.PICTURES);
  }
}
