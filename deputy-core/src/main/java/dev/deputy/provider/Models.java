package dev.deputy.provider;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.model.ModelProvider;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Turns a model's name into a provider and an id, and opens each provider on first use. */
public final class Models implements AutoCloseable {
  public static final String ANTHROPIC = "anthropic";

  private static final List<String> BUILT_IN = List.of(ANTHROPIC, "openai", "ollama");
  private static final String NO_MODEL =
      """
      No model is configured. Set one up with one of these lines:
        Anthropic  export ANTHROPIC_API_KEY=...
        OpenAI     export OPENAI_API_KEY=... DEPUTY_MODEL=openai/MODEL
        Ollama     export DEPUTY_MODEL=ollama/MODEL\
      """;

  private final Host host;
  private final JsonNode configured;
  private final Map<String, String> aliases;
  private final Map<String, ModelProvider> supplied;
  private final Map<String, Lane> lanes = new ConcurrentHashMap<>();

  /**
   * Opens nothing yet.
   *
   * @param configured the {@code providers} setting
   * @param supplied providers that the embedding program made, and closes
   */
  public Models(
      Host host,
      JsonNode configured,
      Map<String, String> aliases,
      Map<String, ModelProvider> supplied) {
    this.host = host;
    this.configured = configured;
    this.aliases = aliases;
    this.supplied = supplied;
  }

  /**
   * Resolves a name. Only a name or alias mapping that spells out a provider leaves the parent's.
   */
  public ModelRef resolve(String written, @Nullable ModelRef parent) {
    String name = written.strip().replace("[1m]", "");
    String family = familyNamedBy(name);
    name = aliases.getOrDefault(name, family == null ? name : aliases.getOrDefault(family, name));
    int slash = name.indexOf('/');
    if (slash > 0) {
      String provider = name.substring(0, slash);
      if (!providerNames().contains(provider) || slash == name.length() - 1) {
        throw new DeputyException(
            "The model '"
                + name
                + "' names no known provider. Write PROVIDER/MODEL with one of "
                + String.join(", ", providerNames())
                + ", or add the provider to the providers setting.");
      }
      return provider.equals(ANTHROPIC)
          ? resolveClaude(name.substring(slash + 1), parent)
          : new ModelRef(provider, name.substring(slash + 1));
    }
    if (name.equalsIgnoreCase("inherit")) {
      return parent == null ? resolve("sonnet", null) : parent;
    }
    if (parent == null || parent.provider().equals(ANTHROPIC)) {
      return resolveClaude(name, parent);
    }
    return familyNamedBy(name) != null || name.startsWith("claude-")
        ? parent
        : new ModelRef(parent.provider(), name);
  }

  private ModelRef resolveClaude(String name, @Nullable ModelRef parent) {
    String family = familyNamedBy(name);
    if (family == null) {
      return new ModelRef(ANTHROPIC, name);
    }
    if (parent != null
        && parent.provider().equals(ANTHROPIC)
        && family.equals(ClaudeModels.family(parent.id()))) {
      return parent;
    }
    String pinned =
        host.variable("ANTHROPIC_DEFAULT_" + family.toUpperCase(Locale.ROOT) + "_MODEL");
    return new ModelRef(
        ANTHROPIC, pinned != null ? pinned : requireNonNull(ClaudeModels.NEWEST.get(family)));
  }

  /** The family that an alias or a display name such as "Claude Sonnet 4.5" stands for. */
  private static @Nullable String familyNamedBy(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    if (lower.equals("best") || lower.equals("opusplan") || lower.equals("default")) {
      return lower.equals("best") ? "fable" : "sonnet";
    }
    return ClaudeModels.FAMILIES.contains(lower) || lower.contains(" ")
        ? ClaudeModels.family(lower)
        : null;
  }

  /** Whether a model may ask for this by name. It may not choose a provider. */
  public boolean isAlias(String name) {
    return aliases.containsKey(name)
        || ClaudeModels.FAMILIES.contains(name)
        || name.equals("inherit");
  }

  /** Whether this is a Claude model above the given family. */
  public static boolean outranks(ModelRef model, String family) {
    String own = model.provider().equals(ANTHROPIC) ? ClaudeModels.family(model.id()) : null;
    return own != null
        && ClaudeModels.FAMILIES.indexOf(own) < ClaudeModels.FAMILIES.indexOf(family);
  }

  /** The variables that hold keys, which no child process and no journal may get. */
  public Set<String> keyVariables() {
    Set<String> names =
        new HashSet<>(
            Set.of(
                "ANTHROPIC_API_KEY",
                "ANTHROPIC_AUTH_TOKEN",
                "ANTHROPIC_CUSTOM_HEADERS",
                "CLAUDE_CODE_OAUTH_TOKEN",
                "OPENAI_API_KEY",
                "OLLAMA_API_KEY"));
    configured.forEach(provider -> names.addAll(Json.texts(provider.path("apiKeyEnv"))));
    return names;
  }

  public Lane lane(ModelRef model) {
    return lanes.computeIfAbsent(
        model.provider(),
        name ->
            new Lane(
                supplied.containsKey(name) ? requireNonNull(supplied.get(name)) : open(name),
                configured.path(name),
                host));
  }

  private SequencedSet<String> providerNames() {
    SequencedSet<String> names = new LinkedHashSet<>(BUILT_IN);
    names.addAll(configured.propertyNames());
    names.addAll(supplied.keySet());
    return names;
  }

  private ModelProvider open(String name) {
    JsonNode config = configured.path(name);
    String prefix = name.toUpperCase(Locale.ROOT);
    boolean builtIn = BUILT_IN.contains(name);
    boolean ollama = name.equals("ollama");
    String api =
        requireNonNullElse(Json.text(config.path("api")), ollama ? OpenAiProvider.API : name);
    String address = Json.text(config.path("baseUrl"));
    if (address == null && builtIn) {
      address = ollama ? ollamaAddress() : host.variable(prefix + "_BASE_URL");
    }
    if (!Set.of(AnthropicProvider.API, OpenAiProvider.API).contains(api)
        || (address == null && !builtIn)) {
      throw new DeputyException(
          "The setting providers."
              + name
              + " needs a baseUrl, and an api of \"anthropic\" or \"openai\".");
    }
    String keyName =
        requireNonNullElse(
            Json.text(config.path("apiKeyEnv")),
            builtIn ? prefix + "_API_KEY" : "the apiKeyEnv setting");
    String key = host.variable(keyName);
    String token = name.equals(ANTHROPIC) ? host.variable("ANTHROPIC_AUTH_TOKEN") : null;
    if (key == null && token == null && (address == null || config.has("apiKeyEnv"))) {
      throw new DeputyException(
          name.equals(ANTHROPIC)
              ? NO_MODEL
              : "The provider " + name + " has no key. Run: export " + keyName + "=...");
    }
    Map<String, String> headers = new LinkedHashMap<>();
    if (api.equals(OpenAiProvider.API)) {
      if (key != null) {
        headers.put("authorization", "Bearer " + key);
      }
      return new OpenAiProvider(
          new Endpoint(
              join(address, "https://api.openai.com/v1", "/chat/completions"),
              headers,
              keyName,
              host),
          ollama);
    }
    headers.put("anthropic-version", "2023-06-01");
    if (token != null) {
      headers.put("authorization", "Bearer " + token);
    } else if (key != null) {
      headers.put("x-api-key", key);
    }
    if (name.equals(ANTHROPIC)) {
      host.env()
          .getOrDefault("ANTHROPIC_CUSTOM_HEADERS", "")
          .lines()
          .map(line -> line.split(":", 2))
          .filter(pair -> pair.length == 2)
          .forEach(pair -> headers.put(pair[0].strip(), pair[1].strip()));
    }
    return new AnthropicProvider(
        new Endpoint(
            join(address, "https://api.anthropic.com", "/v1/messages").replace("/v1/v1/", "/v1/"),
            headers,
            keyName,
            host),
        host);
  }

  /** As Ollama reads the variable: without a scheme, the port defaults to 11434. */
  private String ollamaAddress() {
    String address =
        requireNonNullElse(host.variable("OLLAMA_HOST"), "127.0.0.1").replaceFirst("(/v1)?/*$", "");
    return (address.contains("://")
            ? address
            : "http://" + address + (address.matches(".*:\\d+") ? "" : ":11434"))
        + "/v1";
  }

  private static String join(@Nullable String address, String fallback, String path) {
    String base = requireNonNullElse(address, fallback);
    return (base.endsWith("/") ? base.substring(0, base.length() - 1) : base) + path;
  }

  @Override
  public void close() {
    lanes.forEach(
        (name, lane) -> {
          if (!supplied.containsKey(name)) {
            lane.provider().close();
          }
        });
  }

  /** Whether this model's provider can search the web itself. */
  public boolean searchesWeb(ModelRef model) {
    return model.provider().equals(ANTHROPIC) && !supplied.containsKey(ANTHROPIC);
  }
}
