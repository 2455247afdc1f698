package dev.deputy.provider;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.model.ModelException;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One model at one provider: what the catalogue says of it, and what its server has shown since.
 */
final class ModelProfile {
  /** The limit as vLLM, Anthropic, Qwen, Kimi, xAI, Gemini, llama.cpp and LM Studio state it. */
  private static final String STATED_LIMIT =
      "(?:length is|tokens >|\\[1,|token limit:|allowed \\(|context size \\(|context length (?:of only|of|\\()) ?(\\d{4,8})";

  private final ModelRef model;
  private final ProviderConfig config;
  private final Adjustments adjustments;
  private volatile @Nullable ModelFacts facts;
  private volatile Protocol protocol;
  private volatile int servedWindow;
  private volatile boolean askedWindow;

  ModelProfile(
      ModelRef model,
      @Nullable ModelFacts facts,
      Protocol protocol,
      ProviderConfig config,
      Consumer<String> notices) {
    this.model = model;
    this.facts = facts;
    this.protocol = protocol;
    this.config = config;
    this.adjustments = new Adjustments(model, config, notices);
  }

  ModelFacts facts() {
    ModelFacts known = facts;
    return known == null ? ModelFacts.unknown(model.id()) : known;
  }

  Adjustments adjustments() {
    return adjustments;
  }

  Protocol protocol() {
    return protocol;
  }

  void speaks(Protocol other) {
    protocol = other;
  }

  /** The least of what the user or else the catalogue says, and what the server runs with. */
  int window() {
    int stated = config.contextWindow() > 0 ? config.contextWindow() : facts().window();
    if (protocol instanceof OllamaProtocol && facts().window() > 0) {
      return facts().window();
    }
    if (stated == 0) {
      return servedWindow > 0 ? servedWindow : protocol.usualWindow();
    }
    return servedWindow > 0 ? Math.min(stated, servedWindow) : stated;
  }

  void beforeRequest(Endpoint endpoint) throws ModelException, InterruptedException {
    if (facts == null) {
      facts = protocol.assume(model.id(), endpoint);
    }
  }

  /** A local server knows a model's window only once a request has loaded it. */
  void afterReply(Endpoint endpoint) throws ModelException, InterruptedException {
    if (askedWindow || facts().window() > 0 || config.contextWindow() > 0) {
      return;
    }
    askedWindow = true;
    if (endpoint.server().equals("llama.cpp")) {
      serves(endpoint.lookUp("/props").at("/default_generation_settings/n_ctx").asInt(0));
    } else if (protocol instanceof ChatProtocol) {
      for (JsonNode listed :
          endpoint.lookUp(config.get("modelList").asString("models")).path("data")) {
        if (Json.text(listed, "id").equals(model.id())) {
          Stream.of("loaded_context_length", "max_model_len", "context_window", "context_length")
              .forEach(member -> serves(listed.path(member).asInt(0)));
        }
      }
    }
  }

  void overflowed(ModelException refusal) {
    Matcher limit = Pattern.compile(STATED_LIMIT).matcher(DeputyException.describe(refusal));
    if (limit.find()) {
      serves(Integer.parseInt(limit.group(1)));
    }
  }

  private synchronized void serves(int window) {
    if (window > 0 && (servedWindow == 0 || window < servedWindow)) {
      servedWindow = window;
    }
  }
}
