package dev.deputy.provider;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.model.ModelProvider;
import dev.deputy.model.ProviderInfo;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The providers of one project. Each is opened on first use. */
public final class Providers implements AutoCloseable {
  private final Host host;
  private final ProviderConfigs configs;
  private final ModelNames names;
  private final Map<String, ModelProvider> supplied;
  private final @Nullable String keyHelper;
  private final Secrets secrets;
  private final Consumer<String> notices;
  private final Map<String, ProviderClient> clients = new ConcurrentHashMap<>();

  /**
   * The settings that concern models.
   *
   * @param providers the {@code providers} setting
   * @param keyHelper the {@code apiKeyHelper} setting
   */
  public record Config(
      JsonNode providers, Map<String, String> aliases, @Nullable String keyHelper) {}

  /**
   * Opens nothing yet.
   *
   * @param supplied providers that the embedding program made, and closes
   */
  public Providers(
      Host host, Config config, Map<String, ModelProvider> supplied, Consumer<String> notices) {
    this.host = host;
    this.configs = new ProviderConfigs(host, config.providers, supplied.keySet());
    this.names = new ModelNames(host, configs, config.aliases);
    this.supplied = supplied;
    this.keyHelper = config.keyHelper;
    this.notices = notices;
    Set<String> variables =
        new HashSet<>(
            Set.of(
                "ANTHROPIC_CUSTOM_HEADERS",
                "CLAUDE_CODE_OAUTH_TOKEN",
                "TEMPORAL_API_KEY",
                "TEMPORAL_TLS_CLIENT_KEY_DATA"));
    for (ProviderConfig provider : configs.all()) {
      variables.addAll(provider.builtIn().path("keys").propertyNames());
      variables.addAll(Json.texts(provider.own().path("apiKeyEnv")));
      if (AwsSigner.isFor(provider)) {
        variables.addAll(AwsSigner.VARIABLES);
      }
    }
    this.secrets = new Secrets(variables);
    secrets.addFrom(host);
  }

  public ModelNames names() {
    return names;
  }

  public Secrets secrets() {
    return secrets;
  }

  /** It throws if the model's provider lacks a key or an address. */
  public ProviderClient client(ModelRef model) {
    return clients.computeIfAbsent(model.provider(), name -> open(configs.get(name)));
  }

  private ProviderClient open(ProviderConfig config) {
    ModelProvider own = supplied.get(config.name());
    if (own != null) {
      return new ProviderClient(new SuppliedBackend(own, config), config);
    }
    Credentials credentials = credentials(config);
    if (credentials.areMissing()) {
      throw new DeputyException(missingKey(config));
    }
    return new ProviderClient(
        new HttpBackend(config, new Endpoint(config, credentials), notices), config);
  }

  /** The {@code apiKeyHelper} setting serves only the provider that Claude Code would use. */
  private Credentials credentials(ProviderConfig config) {
    String helper =
        config.own().has("apiKeyHelper")
            ? config.text("apiKeyHelper")
            : config.equals(configs.claudeHome()) ? keyHelper : null;
    return new Credentials(config, helper, secrets);
  }

  private String missingKey(ProviderConfig config) {
    if (!config.name().equals(ModelRef.ANTHROPIC)) {
      return "The provider "
          + config.name()
          + " has no key. Run: export "
          + usualKey(config)
          + "=..."
          + (host.variable("ANTHROPIC_BASE_URL") == null
              ? ""
              : "\nTo send this id to ANTHROPIC_BASE_URL instead, put anthropic/ before it.");
    }
    String withKeys =
        configs.all().stream()
            .filter(other -> other.keyVariableInUse().isPresent())
            .map(
                other ->
                    "\n  You have a key for this one: export DEPUTY_MODEL="
                        + other.name()
                        + "/MODEL")
            .collect(joining());
    return """
        No model is configured. Set one up with one of these lines; deputy models --all lists more.
          Anthropic  export ANTHROPIC_API_KEY=...
          OpenAI     export OPENAI_API_KEY=... DEPUTY_MODEL=openai/MODEL
          Ollama     export DEPUTY_MODEL=ollama/MODEL"""
        + withKeys;
  }

  private static String usualKey(ProviderConfig config) {
    List<String> keys = List.copyOf(config.keyHeaders().keySet());
    return config
        .keyVariableInUse()
        .or(() -> keys.stream().filter(key -> key.endsWith("_KEY")).findFirst())
        .orElse(keys.isEmpty() ? "" : keys.getFirst());
  }

  /** Whether this model's provider can search the web itself. */
  public boolean searchesWeb(ModelRef model) {
    return configs.get(model.provider()).isOn("searchesWeb")
        && !supplied.containsKey(model.provider());
  }

  /** Every provider with its known models. It connects to none. */
  public List<ProviderInfo> describe() {
    return configs.all().stream().map(this::describe).toList();
  }

  private ProviderInfo describe(ProviderConfig config) {
    String address;
    try {
      address = config.address().newBuilder().username("").password("").query(null).toString();
    } catch (DeputyException incomplete) {
      address = "";
    }
    boolean setUp =
        supplied.containsKey(config.name())
            || config.keyVariableInUse().isPresent()
            || config.isSwitchedOn("chosenBy")
            || (config.equals(configs.claudeHome()) && keyHelper != null)
            || ((config.customAddress().isPresent() || config.own().has("apiKeyHelper"))
                && !credentials(config).areMissing());
    return new ProviderInfo(
        config.name(),
        address.replaceFirst("/$", ""),
        usualKey(config),
        setUp,
        ModelCatalog.all(config.catalog()).stream()
            .map(
                model ->
                    new ProviderInfo.Model(
                        model.id(),
                        config.contextWindow() > 0 ? config.contextWindow() : model.window(),
                        Optional.ofNullable(config.prices(model.id())).orElse(model.pricesAt(0)),
                        requireNonNull(model.efforts()),
                        model.has(ModelFacts.Trait.PICTURES)))
            .toList());
  }

  @Override
  public void close() {
    clients.values().forEach(ProviderClient::close);
  }
}
