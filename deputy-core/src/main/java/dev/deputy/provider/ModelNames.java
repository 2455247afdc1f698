package dev.deputy.provider;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a model's name into a provider and an id. */
public final class ModelNames {
  /** The aliases, from the most to the least capable. */
  private static final List<String> FAMILIES = List.of("fable", "opus", "sonnet", "haiku");

  private static final Map<String, String> ALIASED =
      Map.of(
          "fable", "claude-fable-5-2",
          "opus", "claude-opus-5-5",
          "sonnet", "claude-sonnet-5-5",
          "haiku", "claude-haiku-5-5");

  private final Host host;
  private final ProviderConfigs providers;
  private final Map<String, String> aliases;

  ModelNames(Host host, ProviderConfigs providers, Map<String, String> aliases) {
    this.host = host;
    this.providers = providers;
    this.aliases = aliases;
  }

  /** Only a name or an alias's mapping that spells out a provider leaves the parent's. */
  public ModelRef resolve(String written, @Nullable ModelRef parent) {
    String name = plain(written);
    String family = familyNamedBy(name);
    name = aliases.getOrDefault(name, family == null ? name : aliases.getOrDefault(family, name));
    int slash = name.indexOf('/');
    if (slash > 0) {
      if (isGatewayId(name, providers.find(name.substring(0, slash)))) {
        return new ModelRef(providers.claudeHome().name(), name);
      }
      ProviderConfig provider = providers.get(name.substring(0, slash));
      if (slash == name.length() - 1) {
        throw new DeputyException("'" + name + "' names no model. deputy models lists some.");
      }
      return on(provider, name.substring(slash + 1), parent);
    }
    if (name.equalsIgnoreCase("inherit")) {
      return parent == null ? resolve("sonnet", null) : parent;
    }
    if (parent != null
        && !servesClaude(parent)
        && (familyNamedBy(name) != null || name.startsWith("claude-"))) {
      return parent;
    }
    return on(
        parent == null ? providers.claudeHome() : providers.get(parent.provider()), name, parent);
  }

  /**
   * A gateway's or cloud's own ids hold a slash, often after the name of another company. Claude
   * Code's variables mean such an id, and so does any name that starts with no provider.
   */
  private boolean isGatewayId(String name, @Nullable ProviderConfig named) {
    ProviderConfig home = providers.claudeHome();
    if (home.name().equals(ModelRef.ANTHROPIC) && home.customAddress().isEmpty()) {
      return false;
    }
    return named == null
        || host.env().entrySet().stream()
            .filter(variable -> plain(variable.getValue()).equals(name))
            .map(Map.Entry::getKey)
            .anyMatch(
                variable ->
                    variable.matches("ANTHROPIC_(\\w+_)?MODEL")
                        || (variable.equals("CLAUDE_CODE_SUBAGENT_MODEL")
                            && (named.equals(home) || !providers.isUsersOwn(named))));
  }

  private ModelRef on(ProviderConfig provider, String name, @Nullable ModelRef parent) {
    String family = provider.servesClaude() ? familyNamedBy(name) : null;
    if (family == null) {
      return new ModelRef(provider.name(), idAt(provider, name));
    }
    if (parent != null
        && parent.provider().equals(provider.name())
        && family.equals(family(parent.id()))) {
      return parent;
    }
    String pinned =
        host.variable("ANTHROPIC_DEFAULT_" + family.toUpperCase(Locale.ROOT) + "_MODEL");
    return new ModelRef(
        provider.name(),
        pinned != null ? plain(pinned) : idAt(provider, requireNonNull(ALIASED.get(family))));
  }

  /** Bedrock puts its region and the maker before a Claude id, and sometimes a version after it. */
  private static String idAt(ProviderConfig provider, String id) {
    String prefix =
        Json.textMap(provider.get("claudePrefixes")).entrySet().stream()
            .filter(region -> provider.region().startsWith(region.getKey()))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse("");
    if (prefix.isEmpty() || !id.startsWith("claude-")) {
      return id;
    }
    String model = ModelCatalog.plainClaudeName(id);
    return ModelCatalog.all(provider.name()).stream()
        .map(ModelFacts::id)
        .filter(
            known -> known.startsWith(prefix) && ModelCatalog.plainClaudeName(known).equals(model))
        .findFirst()
        .orElse(prefix + id);
  }

  private static String plain(String written) {
    return written.strip().replace("[1m]", "");
  }

  /** The family that an alias or a display name such as "Claude Sonnet 4.5" stands for. */
  private static @Nullable String familyNamedBy(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    if (lower.equals("best") || lower.equals("opusplan") || lower.equals("default")) {
      return lower.equals("best") ? "fable" : "sonnet";
    }
    return FAMILIES.contains(lower) || lower.contains(" ") ? family(lower) : null;
  }

  private static @Nullable String family(String name) {
    return FAMILIES.stream()
        .filter(name.toLowerCase(Locale.ROOT)::contains)
        .findFirst()
        .orElse(null);
  }

  /** Whether an agent may ask for this by name. It may not choose a provider. */
  public boolean isAlias(String name) {
    return aliases.containsKey(name) || FAMILIES.contains(name) || name.equals("inherit");
  }

  /** Whether aliases mean something at this model's provider. */
  public boolean servesClaude(ModelRef model) {
    return providers.get(model.provider()).servesClaude();
  }

  /** Whether this is a Claude model above the given family. */
  public boolean outranks(ModelRef model, String family) {
    String own = servesClaude(model) ? family(model.id()) : null;
    return own != null && FAMILIES.indexOf(own) < FAMILIES.indexOf(family);
  }
}
