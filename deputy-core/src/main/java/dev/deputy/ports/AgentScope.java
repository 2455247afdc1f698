package dev.deputy.ports;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Json;
import dev.deputy.base.SessionInfo;
import dev.deputy.event.AgentInfo;
import dev.deputy.journal.SessionFolder;
import dev.deputy.model.Effort;
import dev.deputy.permission.Limits;
import dev.deputy.permission.Rules;
import dev.deputy.permission.WorkingFolder;
import dev.deputy.resolve.RunSpec;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Who an agent is, where it works and what binds it, as things are now. */
public interface AgentScope {
  SessionInfo session();

  SessionFolder sessionFolder();

  /** The session's working folder. */
  Path sessionCwd();

  AgentInfo info();

  RunSpec spec();

  WorkingFolder workingFolder();

  /** All the folders that it works in. */
  List<Path> folders();

  /** Further folders that it may read unasked. */
  List<Path> readable();

  PermissionMode mode();

  Rules rules();

  Limits limits();

  SkillEffects skillEffects();

  /** The only built-in tools that the session allows, or null for all. */
  @Nullable List<String> enabledBuiltInTools();

  @Nullable Integer maxTurns();

  /** What its report must fit, or null. */
  @Nullable JsonNode outputSchema();

  /** The user's own words, which are all that auto mode's judge takes as authority. */
  List<String> userWords();

  /** What its commands and hooks are told of the session. */
  default Map<String, String> variables() {
    return Map.of(
        "CLAUDECODE",
        "1",
        "CLAUDE_CODE_SESSION_ID",
        session().id(),
        "CLAUDE_EFFORT",
        Json.name(requireNonNullElse(spec().effort(), Effort.MEDIUM)));
  }

  /** Marks its processes. It extends its parent's mark, so one sweep finds a whole subtree's. */
  String processMark();

  /**
   * The {@link System#nanoTime} of its last step that may have changed the disk. Older readings are
   * stale.
   */
  long changedAt();

  void mayHaveChangedDisk();
}
