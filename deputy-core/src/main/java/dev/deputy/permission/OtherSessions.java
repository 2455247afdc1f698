package dev.deputy.permission;

import dev.deputy.base.Disk;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The journals and saved output of every session but one.
 *
 * @param root where sessions are kept, if they are
 * @param ownWorkingFolder whether this session has one, so that others' may lie anywhere outside it
 */
public record OtherSessions(@Nullable Path root, Path own, boolean ownWorkingFolder) {
  /** How the temporary folder of a session that is not kept starts. */
  public static final String TEMPORARY_PREFIX = "deputy-session";

  private static final String TEMPORARY =
      Disk.real(Path.of(System.getProperty("java.io.tmpdir"))).resolve(TEMPORARY_PREFIX).toString();

  boolean contain(Path real) {
    return !real.startsWith(own)
        && ((root != null && real.startsWith(root)) || real.toString().startsWith(TEMPORARY));
  }

  /** Whether a command that reads or moves this whole folder would reach them. */
  boolean lieBelow(Path folder) {
    return contain(folder)
        || (root != null && root.startsWith(folder))
        || Path.of(TEMPORARY).startsWith(folder);
  }
}
