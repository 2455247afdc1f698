package dev.deputy.provider;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Every provider that a model's name can lead to: built in, in the settings, or from a program. */
final class ProviderConfigs {
  private static final JsonNode BUILT_IN =
      Json.parse(Text.resource(ProviderConfigs.class, "providers.json"));

  private final Map<String, ProviderConfig> byName = new LinkedHashMap<>();
  private final Set<String> declared = new LinkedHashSet<>();
  private final ProviderConfig claudeHome;

  ProviderConfigs(Host host, JsonNode settings, Set<String> supplied) {
    declared.addAll(settings.propertyNames());
    declared.addAll(supplied);
    for (var entry : BUILT_IN.properties()) {
      String name = entry.getKey();
      byName.put(name, new ProviderConfig(name, entry.getValue(), settings.path(name), host));
    }
    for (String name : declared) {
      byName.putIfAbsent(
          name,
          new ProviderConfig(name, BUILT_IN.path(builtInName(name)), settings.path(name), host));
    }
    claudeHome =
        byName.values().stream()
            .filter(config -> config.isSwitchedOn("chosenBy"))
            .findFirst()
            .orElse(requireNonNull(byName.get(ModelRef.ANTHROPIC)));
  }

  private static String builtInName(String written) {
    String name = written.toLowerCase(Locale.ROOT);
    for (var entry : BUILT_IN.properties()) {
      if (Json.texts(entry.getValue().path("otherNames")).contains(name)) {
        return entry.getKey();
      }
    }
    return name;
  }

  @Nullable ProviderConfig find(String name) {
    return byName.containsKey(name) ? byName.get(name) : byName.get(builtInName(name));
  }

  ProviderConfig get(String name) {
    ProviderConfig config = find(name);
    if (config == null) {
      throw new DeputyException(
          "There is no provider named '"
              + name
              + "'. Write PROVIDER/MODEL with one of "
              + String.join(", ", byName.keySet())
              + ", or add it to the providers setting.");
    }
    return config;
  }

  Collection<ProviderConfig> all() {
    return byName.values();
  }

  /** Where aliases and bare Claude ids go: Anthropic, or the cloud that a variable chooses. */
  ProviderConfig claudeHome() {
    return claudeHome;
  }

  /** Whether the user set up this provider by more than a key. */
  boolean isUsersOwn(ProviderConfig config) {
    return declared.contains(config.name())
        || config.isOn("local")
        || config.customAddress().isPresent();
  }
}
