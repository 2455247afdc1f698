package dev.deputy.settings;

import dev.deputy.base.Json;
import dev.deputy.base.SettingSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a program or its flags restrict in how a project is read. A session stores this, so its
 * component names are part of the journal's format.
 *
 * @param settings the part of each given setting that restricts. It holds no {@code env}, and so no
 *     key
 * @param sources null if none were chosen
 */
public record ProjectLimits(
    List<Given> settings,
    @Nullable List<SettingSource> sources,
    List<Path> plugins,
    boolean onlyGivenMcpServers,
    boolean withoutSkills) {
  public static final ProjectLimits NONE =
      new ProjectLimits(List.of(), null, List.of(), false, false);

  /** Settings, and the folder that their {@code /path} rules start from. */
  public record Given(Path base, ObjectNode values) {}

  private static final List<String> RESTRICTING =
      List.of(
          "/permissions/deny",
          "/permissions/ask",
          "/permissions/disableBypassPermissionsMode",
          "/permissions/disableAutoMode",
          "/hooks/PreToolUse",
          "/hooks/PermissionRequest",
          "/hooks/UserPromptSubmit",
          "/hooks/PostToolUse",
          "/hooks/Stop",
          "/hooks/SubagentStop",
          "/allowedHttpHookUrls",
          "/sandbox/failIfUnavailable",
          "/sandbox/filesystem/denyRead",
          "/sandbox/filesystem/denyWrite",
          "/sandbox/network/deniedDomains",
          "/allowedMcpServers",
          "/deniedMcpServers",
          "/disabledMcpjsonServers",
          "/disableSkillShellExecution",
          "/maxAgentsPerPrompt");

  /** The restricting part of each layer that has one. */
  public static List<Given> restrictionsIn(List<Settings.Layer> layers) {
    List<Given> given = new ArrayList<>();
    for (Settings.Layer layer : layers) {
      ObjectNode kept = Json.object();
      for (String pointer : RESTRICTING) {
        JsonNode value = layer.values().at(pointer);
        if (!value.isMissingNode()
            && !(pointer.startsWith("/permissions") && value.isArray() && value.isEmpty())) {
          int slash = pointer.lastIndexOf('/');
          (slash == 0 ? kept : kept.withObject(pointer.substring(0, slash)))
              .set(pointer.substring(slash + 1), value);
        }
      }
      if (layer.values().at("/sandbox/enabled").asBoolean(false)) {
        kept.withObject("sandbox")
            .put("enabled", true)
            .put(
                "autoAllowBashIfSandboxed",
                layer.values().at("/sandbox/autoAllowBashIfSandboxed").asBoolean(true));
      }
      if (!kept.isEmpty()) {
        given.add(new Given(layer.base(), kept));
      }
    }
    return given;
  }

  /** These and the earlier ones together. A new choice of sources replaces the old. */
  public ProjectLimits keeping(ProjectLimits earlier) {
    return new ProjectLimits(
        Stream.concat(settings.stream(), earlier.settings.stream()).distinct().toList(),
        sources == null ? earlier.sources : sources,
        Stream.concat(plugins.stream(), earlier.plugins.stream()).distinct().toList(),
        onlyGivenMcpServers || earlier.onlyGivenMcpServers,
        withoutSkills || earlier.withoutSkills);
  }
}
