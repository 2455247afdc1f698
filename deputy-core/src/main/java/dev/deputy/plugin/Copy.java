package dev.deputy.plugin;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import java.nio.file.Path;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * A plugin's files on this machine.
 *
 * @param id {@code NAME@MARKETPLACE}; empty for a folder that was given directly
 * @param entry what its marketplace says of it
 */
record Copy(String id, Path root, JsonNode entry) {
  /** It has no variables yet. */
  Plugin read() {
    JsonNode manifest = Plugin.manifestOf(root, entry);
    return new Plugin(
        requireNonNullElse(
            Json.text(manifest.path("name")),
            id.isEmpty() ? Disk.name(root) : id.split("@", -1)[0]),
        root,
        manifest,
        Map.of());
  }
}
