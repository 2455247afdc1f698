package dev.deputy.session;

import dev.deputy.definition.Budget;
import dev.deputy.event.Approver;
import dev.deputy.tool.PermissionMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a program sets for one session. Null leaves the choice to its journal, and then to the
 * builder.
 */
public final class SessionConfig {
  public @Nullable Object value;
  public @Nullable Approver approver;
  public boolean answersLater;
  public boolean afterClear;
  public @Nullable Path cwd;
  public final List<Path> addedFolders = new ArrayList<>();
  public final List<String> allow = new ArrayList<>();
  public final List<String> deny = new ArrayList<>();
  public @Nullable PermissionMode mode;
  public @Nullable Budget budget;
  public @Nullable Integer maxTurns;

  boolean setsLimits() {
    return mode != null || budget != null || maxTurns != null;
  }
}
