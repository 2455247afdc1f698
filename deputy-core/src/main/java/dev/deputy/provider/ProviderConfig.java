package dev.deputy.provider;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.model.Prices;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One provider's entry in {@code providers.json}, under the user's settings and variables.
 * CONTRIBUTING.md lists the members.
 *
 * @param builtIn a missing node for a provider that only the user declares
 * @param own its entry in the {@code providers} setting, or a missing node
 */
record ProviderConfig(String name, JsonNode builtIn, JsonNode own, Host host) {
  static final String BEARER = "authorization";

  private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w+)}");

  JsonNode get(String member) {
    return own.has(member) ? own.path(member) : builtIn.path(member);
  }

  String text(String member) {
    return requireNonNullElse(Json.text(get(member)), "");
  }

  boolean isOn(String member) {
    return get(member).asBoolean(false);
  }

  /** Whether the variable that this member names is on. */
  boolean isSwitchedOn(String member) {
    return host.isOn(text(member));
  }

  /** Its name in {@link ModelCatalog}. */
  String catalog() {
    return builtIn.has("models") ? text("models") : name;
  }

  boolean servesClaude() {
    return builtIn.has("claudePrefixes");
  }

  String region() {
    return firstSet("regionEnv").orElse(text("region"));
  }

  /** The address that the user gave in place of the provider's own. */
  Optional<String> customAddress() {
    return Optional.ofNullable(Json.text(own.path("baseUrl"))).or(() -> firstSet("addressEnv"));
  }

  HttpUrl address() {
    String written = customAddress().orElseGet(this::usualAddress);
    boolean bareHost = builtIn.has("portIfNone") && !written.contains("://");
    HttpUrl url = HttpUrl.parse(bareHost ? "http://" + written : written);
    if (url == null) {
      throw new DeputyException(
          "'"
              + written
              + "' is not an address for the provider "
              + name
              + ". Give one that starts with http:// or https://.");
    }
    HttpUrl.Builder address = url.newBuilder();
    if (bareHost && !written.matches(".*:\\d+(/.*)?")) {
      address.port(get("portIfNone").asInt());
    }
    String path = url.encodedPath().replaceFirst("/+$", "");
    return address
        .encodedPath((path.isEmpty() ? text("pathIfNone") : path) + filled(text("pathAfter")) + "/")
        .build();
  }

  private String usualAddress() {
    for (JsonNode address : builtIn.path("addresses")) {
      if ((!address.has("region") || Json.texts(address.path("region")).contains(region()))
          && (!address.has("key") || host.variable(Json.text(address, "key")) != null)) {
        return filled(Json.text(address, "url"));
      }
    }
    throw new DeputyException("The setting providers." + name + " needs a baseUrl.");
  }

  private String filled(String template) {
    return PLACEHOLDER
        .matcher(template)
        .replaceAll(
            found -> {
              String value =
                  found.group(1).equals("region") ? region() : host.variable(found.group(1));
              if (value == null) {
                throw new DeputyException(
                    "The provider "
                        + name
                        + " has no address. Set "
                        + found.group(1)
                        + (builtIn.has("pathAfter") ? "" : " or " + addressVariable())
                        + ".");
              }
              return Matcher.quoteReplacement(value);
            });
  }

  /** Where the user can give another address. */
  String addressVariable() {
    List<String> variables = Json.texts(builtIn.path("addressEnv"));
    return variables.isEmpty() ? "providers." + name + ".baseUrl" : variables.getLast();
  }

  /** The variables that may hold its key, strongest first, each with the header that carries it. */
  Map<String, String> keyHeaders() {
    if (isSwitchedOn("skipAuthEnv")) {
      return Map.of("ANTHROPIC_AUTH_TOKEN", BEARER);
    }
    Map<String, String> usual = Json.textMap(builtIn.path("keys"));
    if (!own.has("apiKeyEnv")) {
      return usual;
    }
    return Map.of(
        text("apiKeyEnv"),
        text("api").equals(MessagesProtocol.API)
            ? "x-api-key"
            : usual.values().stream().findFirst().orElse(BEARER));
  }

  Optional<String> keyVariableInUse() {
    return keyHeaders().keySet().stream().filter(key -> host.variable(key) != null).findFirst();
  }

  /** The setting holds one set of prices, or one for each model. */
  @Nullable Prices prices(String model) {
    JsonNode set =
        own.path("prices").has(model) ? own.path("prices").path(model) : own.path("prices");
    if (!set.path("input").isNumber() || !set.path("output").isNumber()) {
      return null;
    }
    double input = set.path("input").asDouble();
    return new Prices(
        input,
        set.path("output").asDouble(),
        set.path("cacheRead").asDouble(input),
        set.path("cacheWrite").asDouble(input));
  }

  /** The window that the user set, or 0. */
  int contextWindow() {
    return host.number("CLAUDE_CODE_MAX_CONTEXT_TOKENS", own.path("contextWindow").asInt(0), 1);
  }

  private Optional<String> firstSet(String member) {
    for (String variable : Json.texts(builtIn.path(member))) {
      String value = host.variable(variable);
      if (value != null) {
        return Optional.of(value);
      }
    }
    return Optional.empty();
  }

  @Override
  public String toString() {
    return name;
  }
}
