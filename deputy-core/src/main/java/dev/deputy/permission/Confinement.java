package dev.deputy.permission;

import dev.deputy.base.Disk;
import dev.deputy.settings.Settings;
import dev.deputy.shell.Sandbox;
import dev.deputy.shell.Sandbox.Access;
import dev.deputy.shell.Sandbox.Area;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Translates an agent's limits and the sandbox settings into what one command may touch.
 *
 * @param folders the working folders
 * @param readable further folders that must stay visible
 */
public record Confinement(
    Limits limits, Settings settings, List<Path> folders, List<Path> readable) {
  public Sandbox sandbox() throws IOException {
    boolean forAll = settings.isOn("/sandbox/enabled");
    Place.Isolation worktree = limits.place().worktree();
    boolean open = limits.scopes().isEmpty() && !forAll;
    List<Area> areas = new ArrayList<>();
    // Named again because the sandbox has a /tmp of its own, and they may lie in the real one.
    if (!open) {
      Stream.concat(folders.stream(), readable.stream())
          .forEach(folder -> add(folder, Access.READ, areas));
    }
    if (worktree != null) {
      add(worktree.checkout(), Access.READ, areas);
    }
    for (Path folder : writable(forAll)) {
      add(Files.createDirectories(folder), Access.WRITE, areas);
      if (!open) {
        Protected.within(folder).forEach(path -> add(path, Access.READ, areas));
      }
    }
    if (worktree != null) {
      add(worktree.root().resolve(".git"), Access.READ, areas);
      for (Path folder :
          limits.scopes().stream().anyMatch(scope -> scope.patterns().isEmpty())
              ? List.<Path>of()
              : worktree.gitFolders()) {
        add(Files.createDirectories(folder), Access.WRITE, areas);
        Stream.of("commondir", "gitdir")
            .forEach(pointer -> add(folder.resolve(pointer), Access.READ, areas));
      }
    }
    configured("denyWrite").forEach(path -> add(path, Access.READ, areas));
    addDenied(areas);
    configured("denyRead").forEach(path -> add(path, Access.NONE, areas));
    return new Sandbox(
        open, areas, !forAll || settings.list("/sandbox/network/allowedDomains").contains("*"));
  }

  /** The folders that every write scope allows. */
  private List<Path> writable(boolean forAll) {
    Place.Isolation worktree = limits.place().worktree();
    if (limits.scopes().isEmpty()) {
      Stream<Path> usual =
          Stream.concat(
              folders.stream(),
              forAll
                  ? configured("allowWrite").stream().filter(Files::isDirectory)
                  : Stream.empty());
      return worktree == null
          ? usual.toList()
          : Stream.concat(
                  usual.filter(
                      folder ->
                          !worktree.forbids(folder) && !worktree.checkout().startsWith(folder)),
                  Stream.of(worktree.root()))
              .toList();
    }
    return limits.scopes().stream()
        .flatMap(scope -> scope.folders().stream())
        .filter(
            folder ->
                limits.scopes().stream()
                    .allMatch(scope -> scope.folders().stream().anyMatch(folder::startsWith)))
        .map(folder -> worktree == null ? folder : worktree.inWorktree(folder))
        .filter(
            folder ->
                Disk.real(folder).equals(folder)
                    && (worktree == null || !worktree.checkout().startsWith(folder)))
        .distinct()
        .toList();
  }

  /** A sandbox knows no patterns, so each denied path that exists now is listed. */
  private void addDenied(List<Area> areas) throws IOException {
    List<Path> starts =
        limits.rules().deny().stream().flatMap(rule -> rule.starts().stream()).toList();
    NavigableSet<Path> roots = new TreeSet<>();
    Stream.concat(starts.stream(), starts.isEmpty() ? Stream.empty() : folders.stream())
        .map(Disk::real)
        .filter(root -> Files.exists(root) && root.getNameCount() > 0)
        .forEach(roots::add);
    List<Area> denied = new ArrayList<>();
    for (Path root : roots) {
      if (roots.headSet(root).stream().noneMatch(root::startsWith)) {
        findDenied(root, denied);
      }
    }
    denied.sort(Comparator.comparing(Area::access));
    areas.addAll(denied);
  }

  private void findDenied(Path root, List<Area> denied) throws IOException {
    Files.walkFileTree(
        root,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            // A name that no rule spells out stands for everything in the folder.
            return folder.endsWith(".git/objects") || note(folder, folder.resolve("\u0001"), denied)
                ? FileVisitResult.SKIP_SUBTREE
                : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (Files.exists(file)) {
              note(attributes.isSymbolicLink() ? Disk.real(file) : file, file, denied);
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException unreadable) {
            return FileVisitResult.CONTINUE;
          }
        });
  }

  /** Adds the path if a rule restricts the sample, and says whether it is hidden. */
  private boolean note(Path path, Path sample, List<Area> denied) {
    boolean hidden = limits.isDenied(sample, false);
    if ((hidden || limits.isDenied(sample, true))
        && denied.stream()
            .noneMatch(
                area ->
                    path.startsWith(area.path()) && (!hidden || area.access() == Access.NONE))) {
      denied.add(new Area(path, hidden ? Access.NONE : Access.READ));
    }
    return hidden;
  }

  private List<Path> configured(String list) {
    return settings.list("/sandbox/filesystem/" + list).stream()
        .map(
            path ->
                Disk.real(
                    limits
                        .place()
                        .host()
                        .resolve(
                            limits.rules().anchors().cwd(), path.replaceFirst("/\\*\\*$", ""))))
        .toList();
  }

  private static void add(Path path, Access access, List<Area> areas) {
    if (Files.exists(path)) {
      areas.add(new Area(path, access));
    }
  }
}
