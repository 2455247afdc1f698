package dev.deputy.permission;

import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where an agent works.
 *
 * @param worktree its own copy of the repository, if it has one
 */
public record WorkingFolder(Path cwd, Host host, @Nullable Isolation worktree) {
  /**
   * A worktree, and the checkout that its agent must leave alone.
   *
   * @param gitFolders what git must write to commit on the worktree's branch
   */
  public record Isolation(Path root, Path checkout, List<Path> gitFolders) {
    /** The same file in the main checkout, which is what rules and write scopes name. */
    public Path inCheckout(Path path) {
      return path.startsWith(root) ? checkout.resolve(root.relativize(path)) : path;
    }

    public Path inWorktree(Path path) {
      return forbids(path) ? root.resolve(checkout.relativize(path)) : path;
    }

    boolean forbids(Path real) {
      return real.startsWith(checkout) && !real.startsWith(root);
    }
  }

  RequiredAccess.Touch touch(Path path, boolean writes) {
    Path real = Disk.real(path);
    return new RequiredAccess.Touch(
        new HashSet<>(List.of(path.normalize(), real, inCheckout(real))), real, writes);
  }

  Path inWorktree(Path path) {
    return worktree == null ? path : worktree.inWorktree(path);
  }

  Path inCheckout(Path path) {
    return worktree == null ? path : worktree.inCheckout(path);
  }
}
