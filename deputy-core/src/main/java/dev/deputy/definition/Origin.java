package dev.deputy.definition;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where a definition comes from.
 *
 * @param where its file, or the flag
 * @param folder the project or plugin that it belongs to, if any
 */
public record Origin(Source source, String where, @Nullable Path folder) {
  /** Strongest first. */
  public enum Source {
    MANAGED,
    FLAG,
    PROJECT,
    USER,
    PLUGIN,
    BUILT_IN
  }
}
