package dev.deputy.provider;

import dev.deputy.base.DeputyException;
import dev.deputy.model.ModelException;
import dev.deputy.model.ModelRequest;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** One API: how a request is written and its reply read. */
interface Protocol {
  /**
   * What shapes a request besides its content.
   *
   * @param window the model's window, as Deputy counts with it
   * @param reasoningContent whether each assistant message needs that member
   */
  record Options(ModelFacts model, int window, int longestReply, boolean reasoningContent) {}

  static Protocol named(String api, ProviderConfig config) {
    return switch (api) {
      case "anthropic" -> new MessagesProtocol(MessagesProtocol.Cloud.NONE, config.host());
      case "bedrock" -> new MessagesProtocol(MessagesProtocol.Cloud.BEDROCK, config.host());
      case "vertex" -> new MessagesProtocol(MessagesProtocol.Cloud.VERTEX, config.host());
      case "openai" -> new ChatProtocol(config);
      case "responses" -> new ResponsesProtocol();
      case "ollama" -> new OllamaProtocol(config);
      default ->
          throw new DeputyException(
              "The setting providers."
                  + config.name()
                  + " needs an api of \"openai\", \"responses\", \"anthropic\" or \"ollama\".");
    };
  }

  /** The request's path below the provider's address. */
  List<String> path(String model);

  default Map<String, String> headers() {
    return Map.of();
  }

  ObjectNode body(ModelRequest request, Options options);

  ReplyStream reader(String model, Consumer<String> onText);

  /** What to assume of a model that the catalogue lacks. */
  default ModelFacts assume(String model, Endpoint endpoint)
      throws ModelException, InterruptedException {
    return ModelFacts.unknown(model);
  }

  /** Whether a model that nothing is known of is sent the default effort. */
  default boolean presumesEffort() {
    return true;
  }

  /** The window of a model that nothing is known of. */
  default int usualWindow() {
    return 128_000;
  }
}
