package dev.deputy.permission;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Disk;
import dev.deputy.process.Sandbox;
import dev.deputy.stored.Draft;
import dev.deputy.util.Folders;
import dev.deputy.util.NameIndex;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A sandbox knows no patterns, so this lists the paths that rules restrict and that exist now. */
record DeniedPaths(List<Rule> rules, WorkingFolder workingFolder, NameIndex index) {
  /**
   * @param repositories the checkouts whose history may hold a path that must not be read
   */
  record Found(List<Sandbox.Area> areas, Set<Path> repositories) {}

  private record Search(Path root, int depth) {}

  /**
   * @param folders where a pattern without a fixed start is looked for
   * @param onlyThere whether the command sees nothing else
   */
  Found in(List<Path> folders, boolean onlyThere) {
    Set<Path> candidates = new TreeSet<>();
    Map<Search, Set<String>> searches = new HashMap<>();
    Path checkout =
        requireNonNullElse(
            Disk.repositoryRoot(workingFolder.inCheckout(workingFolder.cwd())),
            workingFolder.cwd());
    List<Path> drafts =
        rules.isEmpty()
            ? List.of()
            : Disk.list(checkout.resolve(Draft.FOLDER)).stream()
                .filter(Files::isDirectory)
                .toList();
    for (PathPattern.Form form : rules.stream().flatMap(rule -> rule.forms().stream()).toList()) {
      Path start = workingFolder.inWorktree(form.folder());
      List<Path> copies =
          Stream.concat(
                  Stream.of(form.folder(), start),
                  drafts.stream()
                      .filter(draft -> form.folder().startsWith(checkout))
                      .map(draft -> draft.resolve(checkout.relativize(form.folder()))))
              .toList();
      candidates.addAll(copies);
      if (form.coversFolder()) {
        continue;
      }
      boolean deep = form.depth() == Integer.MAX_VALUE;
      Stream<Path> own =
          copies.stream()
              .map(Disk::real)
              .filter(
                  root ->
                      !deep
                          || (onlyThere
                              ? folders.stream().anyMatch(root::startsWith)
                              : root.getNameCount() > 0));
      List<Path> roots =
          Stream.concat(
                  own,
                  folders.stream()
                      .filter(folder -> deep && (form.anywhere() || folder.startsWith(start))))
              .filter(Files::isDirectory)
              .distinct()
              .toList();
      (deep ? Folders.outermost(roots) : roots)
          .forEach(
              root ->
                  searches
                      .computeIfAbsent(
                          new Search(root, form.depth()), search -> new HashSet<>(Set.of(".git")))
                      .add(form.lastName()));
    }
    candidates.addAll(folders);
    searches.forEach(
        (search, names) -> candidates.addAll(index.find(search.root, search.depth, names)));

    List<Sandbox.Area> areas = new ArrayList<>();
    Map<Path, Sandbox.Access> covered = new HashMap<>();
    Set<Path> repositories = new HashSet<>();
    for (Path candidate : candidates) {
      Sandbox.Access access = accessTo(candidate);
      if (candidate.endsWith(".git")
          || folders.contains(candidate)
          || access == Sandbox.Access.NONE) {
        Stream.ofNullable(Disk.repositoryRoot(candidate))
            .filter(this::hasHiddenPaths)
            .forEach(repositories::add);
      }
      Path real = Disk.real(candidate);
      if (access != Sandbox.Access.WRITE
          && Files.exists(real)
          && Stream.iterate(real, Objects::nonNull, Path::getParent)
              .map(covered::get)
              .noneMatch(outer -> outer == access || outer == Sandbox.Access.NONE)) {
        covered.put(real, access);
        areas.add(new Sandbox.Area(real, access));
      }
    }
    areas.sort(Comparator.comparing(Sandbox.Area::access));
    return new Found(areas, repositories);
  }

  private boolean hasHiddenPaths(Path repository) {
    return !GitQueries.exclusions(rules, workingFolder.inCheckout(repository)).isEmpty();
  }

  private Sandbox.Access accessTo(Path path) {
    // A name that no rule spells out stands for everything in the folder.
    Path sample = Files.isDirectory(path) ? path.resolve("\u0001") : path;
    List<Path> spellings = List.of(sample, workingFolder.inCheckout(sample));
    return Rules.blocking(rules, spellings, false) != null
        ? Sandbox.Access.NONE
        : Rules.blocking(rules, spellings, true) != null
            ? Sandbox.Access.READ
            : Sandbox.Access.WRITE;
  }
}
