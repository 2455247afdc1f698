package dev.deputy.session;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.journal.Entry;
import dev.deputy.project.Options;
import dev.deputy.project.Project;
import dev.deputy.settings.ProjectLimits;
import dev.deputy.tool.PermissionMode;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What binds a session as it opens: what it is given now, together with what bound it before.
 *
 * @param earlier what its journal or task holds
 * @param earlierMode null for a new session
 */
record Restrictions(
    Options options,
    SessionConfig config,
    Entry.RunLimits earlier,
    @Nullable PermissionMode earlierMode) {
  /** A limit set for the session alone outranks the builder's, which is a default for all. */
  Entry.RunLimits limits(Project project, boolean unfinished) {
    ProjectLimits projectLimits = project.limits();
    return new Entry.RunLimits(
        Stream.concat(earlier.deny().stream(), config.deny.stream()).distinct().toList(),
        builtInTools(),
        choose(config.budget, earlier.budget(), options.budget),
        options.outputSchema == null && unfinished ? earlier.outputSchema() : options.outputSchema,
        choose(config.maxTurns, earlier.maxTurns(), options.maxTurns),
        config.cwd == null
            ? earlier.cwd()
            : Project.existingFolder(project.cwd.resolve(config.cwd)),
        projectLimits.equals(ProjectLimits.NONE) ? null : projectLimits,
        (config.setsLimits() || wereSetForSession()) ? Boolean.TRUE : null);
  }

  /** A loose mode is an approval, and must be given again. Any other restricts, and stays. */
  PermissionMode mode(@Nullable PermissionMode configured) {
    PermissionMode kept =
        earlierMode == null
                || earlierMode.isLoose()
                || (earlierMode == PermissionMode.DEFAULT
                    && options.mode == null
                    && configured != null
                    && !configured.isLoose())
            ? null
            : earlierMode;
    return requireNonNullElse(
        choose(
            config.mode,
            kept,
            options.singleUser
                    || kept == null
                    || (options.mode != null
                        && !options.mode.isLoose()
                        && kept == PermissionMode.DEFAULT)
                ? options.mode
                : null),
        requireNonNullElse(configured, PermissionMode.DEFAULT));
  }

  /** One person's new list replaces the old. A server's is a default, and cannot widen it. */
  private @Nullable List<String> builtInTools() {
    List<String> given = options.builtInTools;
    List<String> kept = earlier.builtInTools();
    return given == null
        ? kept
        : kept == null || options.singleUser
            ? given
            : given.stream().filter(kept::contains).toList();
  }

  private boolean wereSetForSession() {
    return Boolean.TRUE.equals(earlier.setForSession());
  }

  private <T> @Nullable T choose(@Nullable T given, @Nullable T kept, @Nullable T builders) {
    return given != null
        ? given
        : kept != null && (builders == null || wereSetForSession()) ? kept : builders;
  }
}
