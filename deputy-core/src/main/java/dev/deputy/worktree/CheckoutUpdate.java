package dev.deputy.worktree;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.deputy.base.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Brings finished files into a checkout. It looks for everything that is in the way before it
 * changes anything, which {@code git apply} does not.
 *
 * @param incoming for each file of the checkout, where its new version is
 */
record CheckoutUpdate(Path checkout, Map<Path, Path> incoming, Set<Path> deleted) {
  void carryOut() throws IOException {
    for (Path file : Stream.concat(incoming.keySet().stream(), deleted.stream()).toList()) {
      Optional<Path> obstacle = obstacleTo(file);
      if (obstacle.isPresent()) {
        throw new IOException(
            Disk.shown(checkout, obstacle.get())
                + " is in the way of "
                + Disk.shown(checkout, file)
                + ", or cannot be written");
      }
    }
    for (Path file : deleted) {
      Files.deleteIfExists(file);
      Path folder = requireNonNull(file.getParent());
      while (!folder.equals(checkout) && folder.toFile().delete()) {
        folder = requireNonNull(folder.getParent());
      }
    }
    for (var file : incoming.entrySet()) {
      write(file.getValue(), file.getKey());
    }
  }

  private Optional<Path> obstacleTo(Path file) throws IOException {
    if (Files.isDirectory(file, NOFOLLOW_LINKS)) {
      try (Stream<Path> inside = Files.walk(file)) {
        return inside
            .filter(each -> !Files.isDirectory(each, NOFOLLOW_LINKS) && !deleted.contains(each))
            .findFirst();
      }
    }
    if (Files.isRegularFile(file, NOFOLLOW_LINKS) && !deleted.contains(file)) {
      return Optional.of(file).filter(each -> !Files.isWritable(each));
    }
    List<Path> above =
        Stream.iterate(
                file.getParent(),
                folder -> folder != null && folder.startsWith(checkout),
                Path::getParent)
            .filter(folder -> Files.exists(folder, NOFOLLOW_LINKS) && !deleted.contains(folder))
            .toList();
    return above.stream()
        .filter(
            folder ->
                !Files.isDirectory(folder, NOFOLLOW_LINKS)
                    || (folder.equals(above.getFirst()) && !Files.isWritable(folder)))
        .findFirst();
  }

  /** A file that stays a file is written in place, and keeps its hard links and who may read it. */
  private static void write(Path source, Path target) throws IOException {
    if (Files.isRegularFile(source, NOFOLLOW_LINKS)
        && Files.isRegularFile(target, NOFOLLOW_LINKS)) {
      Files.write(target, Files.readAllBytes(source));
      if (Files.isExecutable(source) != Files.isExecutable(target)) {
        target.toFile().setExecutable(Files.isExecutable(source), false);
      }
      return;
    }
    if (Files.isDirectory(target, NOFOLLOW_LINKS)) {
      Disk.deleteTree(target);
    }
    Files.createDirectories(requireNonNull(target.getParent()));
    Files.copy(source, target, NOFOLLOW_LINKS, StandardCopyOption.REPLACE_EXISTING);
  }
}
