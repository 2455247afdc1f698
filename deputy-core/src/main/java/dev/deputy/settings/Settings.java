package dev.deputy.settings;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.SettingSource;
import dev.deputy.base.Text;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** Settings from every source. The first source with a value wins; lists and maps add up. */
public final class Settings {

  /**
   * One file's settings.
   *
   * @param origin its name in messages
   * @param base the folder that its {@code /path} rules start from
   * @param trusted false if only its harmless part is here
   */
  public record Layer(
      SettingSource source, String origin, Path base, ObjectNode values, boolean trusted) {}

  /** A setting of an untrusted folder that is not applied. */
  public record Withheld(String origin, String key, JsonNode value) {}

  /** What an untrusted folder may set: it runs nothing and grants nothing. */
  private static final Set<String> HARMLESS =
      Set.of(
          "$schema",
          "model",
          "effortLevel",
          "agent",
          "disabledMcpjsonServers",
          "deniedMcpServers",
          "disableSkillShellExecution",
          "permissions.deny",
          "permissions.ask",
          "permissions.disableBypassPermissionsMode",
          "permissions.disableAutoMode");

  /** These could send keys elsewhere or delete the user's sessions, so no project sets them. */
  private static final Set<String> PERSONAL =
      Set.of("providers", "modelAliases", "cleanupPeriodDays");

  private static final Set<String> OTHER_KNOWN =
      Set.of(
          "env",
          "apiKeyHelper",
          "hooks",
          "disableAllHooks",
          "allowManagedHooksOnly",
          "allowManagedPermissionRulesOnly",
          "allowedHttpHookUrls",
          "permissions.allow",
          "permissions.defaultMode",
          "permissions.additionalDirectories",
          "sandbox.enabled",
          "sandbox.failIfUnavailable",
          "sandbox.autoAllowBashIfSandboxed",
          "sandbox.filesystem",
          "sandbox.network",
          "claudeMdExcludes",
          "maxAgentsPerPrompt",
          "statusLine",
          "enabledPlugins",
          "enableAllProjectMcpServers",
          "enabledMcpjsonServers",
          "allowedMcpServers",
          "searxngUrl");

  private static final Set<String> GROUPS = Set.of("permissions", "sandbox");

  private final List<Layer> layers = new ArrayList<>();
  private final List<Withheld> withheld = new ArrayList<>();
  private final List<String> notices = new ArrayList<>();

  private Settings() {}

  /**
   * Reads the files. One that cannot be read stops the run, since it may hold deny rules.
   *
   * @param flags layers from the command line, strongest first
   * @param trusted is asked only if the project has settings
   */
  public static Settings load(
      Host host, Path cwd, List<Layer> flags, Set<SettingSource> sources, BooleanSupplier trusted) {
    var settings = new Settings();
    if (host.managed() != null) {
      for (Path file : Disk.list(host.managed().resolve("managed-settings.d")).reversed()) {
        if (Disk.name(file).endsWith(".json")) {
          settings.read(SettingSource.MANAGED, file, cwd, () -> true);
        }
      }
      settings.read(
          SettingSource.MANAGED, host.managed().resolve("managed-settings.json"), cwd, () -> true);
    }
    flags.forEach(settings::add);
    Path user = host.claudeFolder();
    for (Path folder : new LinkedHashSet<>(List.of(cwd, Disk.projectRoot(cwd)))) {
      if (sources.contains(SettingSource.LOCAL) && host.mayInherit(cwd, folder)) {
        settings.read(
            SettingSource.LOCAL, folder.resolve(".claude/settings.local.json"), folder, trusted);
      }
    }
    // The root's file counts in a subfolder too, as its agents do: they must not run without its
    // deny rules.
    for (Path folder : host.projectFolders(cwd)) {
      if (sources.contains(SettingSource.PROJECT)
          && (user == null || !Disk.real(user).equals(folder.resolve(".claude")))) {
        settings.read(
            SettingSource.PROJECT, folder.resolve(".claude/settings.json"), folder, trusted);
      }
    }
    for (Path folder : Arrays.asList(host.stateFolder(), user)) {
      if (folder != null && sources.contains(SettingSource.USER)) {
        settings.read(SettingSource.USER, folder.resolve("settings.json"), folder, () -> true);
      }
    }
    return settings;
  }

  private void read(SettingSource source, Path file, Path base, BooleanSupplier trusted) {
    ObjectNode values = Json.readConfig(file);
    if (!values.isEmpty()) {
      add(new Layer(source, file.toString(), base, values, trusted.getAsBoolean()));
    }
  }

  private void add(Layer layer) {
    ObjectNode kept = Json.object();
    List<String> unsupported = new ArrayList<>();
    for (var member : layer.values.properties()) {
      String key = spelling(member.getKey());
      if (!GROUPS.contains(key)) {
        admit(layer, key, member.getValue(), kept, unsupported);
      } else if (member.getValue().isObject()) {
        member
            .getValue()
            .properties()
            .forEach(
                inner ->
                    admit(
                        layer,
                        spelling(key + "." + inner.getKey()),
                        inner.getValue(),
                        kept.withObject(key),
                        unsupported));
      } else {
        throw new DeputyException(layer.origin + ": " + key + " must be an object in { }.");
      }
    }
    if (!unsupported.isEmpty()) {
      notices.add(
          layer.origin + ": not supported here, so ignored: " + String.join(", ", unsupported));
    }
    layers.add(new Layer(layer.source, layer.origin, layer.base, kept, layer.trusted));
  }

  /**
   * A key in another letter case still counts, so that a restriction is never lost to its spelling.
   */
  private static String spelling(String key) {
    return Stream.of(GROUPS, HARMLESS, PERSONAL, OTHER_KNOWN)
        .flatMap(Set::stream)
        .filter(known -> known.equalsIgnoreCase(key))
        .findFirst()
        .orElse(key);
  }

  private void admit(
      Layer layer, String key, JsonNode value, ObjectNode into, List<String> unsupported) {
    boolean project = layer.source == SettingSource.PROJECT || layer.source == SettingSource.LOCAL;
    if (key.matches("permissions\\.(allow|ask|deny)")
        && !value.isString()
        && !(value.isArray() && Json.texts(value).size() == value.size())) {
      throw new DeputyException(
          layer.origin + ": " + key + " must be a list of rules, such as [\"Bash(rm *)\"].");
    }
    if (key.equals("sandbox.network")
        && (value.size() != 1 || !Json.texts(value.path("allowedDomains")).equals(List.of("*")))) {
      notices.add(
          layer.origin
              + ": the sandbox's network is all or nothing. It is on only with allowedDomains [\"*\"] and no deniedDomains.");
    }
    if (project
        && key.equals("permissions.defaultMode")
        && Text.key(value.asString("")).matches("bypasspermissions|auto")) {
      notices.add(
          layer.origin
              + ": defaultMode "
              + value.asString()
              + " is not applied. Only you can choose that mode.");
    } else if (PERSONAL.contains(key)
        ? project
        : !HARMLESS.contains(key) && !OTHER_KNOWN.contains(key)) {
      unsupported.add(key);
    } else if (layer.trusted || HARMLESS.contains(key) || restricts(key, value)) {
      into.set(key.substring(key.indexOf('.') + 1), value);
    } else {
      withheld.add(new Withheld(layer.origin, key, value));
    }
  }

  private static boolean restricts(String key, JsonNode value) {
    String text = Json.text(value);
    return (key.equals("permissions.defaultMode")
            && ("plan".equals(text) || "dontAsk".equals(text)))
        || (key.equals("sandbox.filesystem")
            && Set.of("denyRead", "denyWrite").containsAll(value.propertyNames()))
        || (key.equals("sandbox.enabled") && "true".equals(text));
  }

  public List<Layer> layers() {
    return layers;
  }

  public List<Withheld> withheld() {
    return withheld;
  }

  public List<String> notices() {
    return notices;
  }

  /** The main agent's name. */
  public @Nullable String mainAgent() {
    return text("/agent");
  }

  public @Nullable String model() {
    return text("/model");
  }

  /** The model that anything but the project's shared file sets. */
  public @Nullable String usersOwnModel() {
    return Json.text(get("/model", layer -> layer.source != SettingSource.PROJECT));
  }

  public @Nullable String effortLevel() {
    return text("/effortLevel");
  }

  public ObjectNode providers() {
    return members("/providers");
  }

  public Map<String, String> modelAliases() {
    return Json.textMap(members("/modelAliases"));
  }

  public @Nullable String apiKeyHelper() {
    return text("/apiKeyHelper");
  }

  public Map<String, String> env() {
    return Json.textMap(members("/env"));
  }

  public @Nullable PermissionMode defaultMode() {
    String mode = text("/permissions/defaultMode");
    return mode == null ? null : PermissionMode.parse(mode);
  }

  public boolean disables(PermissionMode mode) {
    List<String> values =
        mode == PermissionMode.BYPASS_PERMISSIONS
            ? list("/permissions/disableBypassPermissionsMode")
            : mode == PermissionMode.AUTO ? list("/permissions/disableAutoMode") : List.of();
    return values.stream().anyMatch(value -> !value.equals("false"));
  }

  public boolean allowsOnlyManagedRules() {
    return isPolicy("/allowManagedPermissionRulesOnly");
  }

  public List<String> additionalDirectories() {
    return list("/permissions/additionalDirectories");
  }

  public boolean allowsManagedHooks() {
    return !isPolicy("/disableAllHooks");
  }

  public boolean allowsOwnHooks() {
    return !isOn("/disableAllHooks") && !isPolicy("/allowManagedHooksOnly");
  }

  /** Null if http hooks may use any address. */
  public @Nullable List<String> allowedHttpHookUrls() {
    return get("/allowedHttpHookUrls").isMissingNode() ? null : list("/allowedHttpHookUrls");
  }

  public SandboxSettings sandbox() {
    boolean enabled = isOn("/sandbox/enabled");
    return new SandboxSettings(
        enabled,
        isOn("/sandbox/failIfUnavailable"),
        enabled
            && get("/sandbox/enabled", Layer::trusted).asBoolean(false)
            && get("/sandbox/autoAllowBashIfSandboxed").asBoolean(true),
        !enabled
            || (list("/sandbox/network/allowedDomains").contains("*")
                && list("/sandbox/network/deniedDomains").isEmpty()),
        list("/sandbox/filesystem/allowWrite"),
        list("/sandbox/filesystem/denyRead"),
        list("/sandbox/filesystem/denyWrite"));
  }

  /** A missing node if any server may run. */
  public JsonNode allowedServers() {
    return get("/allowedMcpServers");
  }

  public List<JsonNode> deniedServers() {
    return layers.stream()
        .flatMap(layer -> layer.values.path("deniedMcpServers").valueStream())
        .toList();
  }

  public List<String> disabledProjectServers() {
    return list("/disabledMcpjsonServers");
  }

  public ObjectNode enabledPlugins() {
    return members("/enabledPlugins");
  }

  public boolean disablesSkillCommands() {
    return isOn("/disableSkillShellExecution");
  }

  public List<String> excludedInstructions() {
    return list("/claudeMdExcludes");
  }

  public int maxAgentsPerPrompt() {
    return get("/maxAgentsPerPrompt").asInt(1000);
  }

  /** 0 if sessions are kept for ever. */
  public int cleanupPeriodDays() {
    return get("/cleanupPeriodDays").asInt(0);
  }

  public @Nullable String searxngUrl() {
    return text("/searxngUrl");
  }

  public @Nullable String statusLineCommand() {
    return text("/statusLine/command");
  }

  /** The strongest value at a JSON pointer, or a missing node. */
  private JsonNode get(String pointer) {
    return get(pointer, unused -> true);
  }

  private JsonNode get(String pointer, Predicate<Layer> among) {
    return layers.stream()
        .filter(among)
        .map(layer -> layer.values.at(pointer))
        .filter(value -> !value.isMissingNode() && !value.isNull())
        .findFirst()
        .orElse(MissingNode.getInstance());
  }

  private @Nullable String text(String pointer) {
    return Json.text(get(pointer));
  }

  private boolean isOn(String pointer) {
    return get(pointer).asBoolean(false);
  }

  /** Whether the organisation's policy turns this on. */
  private boolean isPolicy(String pointer) {
    return get(pointer, layer -> layer.source == SettingSource.MANAGED).asBoolean(false);
  }

  private List<String> list(String pointer) {
    return layers.stream().flatMap(layer -> Json.texts(layer.values.at(pointer)).stream()).toList();
  }

  /** The members of this object from every source; the strongest wins each name. */
  private ObjectNode members(String pointer) {
    ObjectNode merged = Json.object();
    for (Layer layer : layers.reversed()) {
      if (layer.values.at(pointer) instanceof ObjectNode members) {
        merged.setAll(members);
      }
    }
    return merged;
  }
}
