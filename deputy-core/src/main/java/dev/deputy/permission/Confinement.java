package dev.deputy.permission;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.process.Sandbox;
import dev.deputy.process.Sandbox.Access;
import dev.deputy.process.Sandbox.Area;
import dev.deputy.settings.SandboxSettings;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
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
    Limits limits, SandboxSettings settings, List<Path> folders, List<Path> readable) {
  /** Bubblewrap takes 9,000 arguments. */
  private static final int MAX_AREAS = 2500;

  public Sandbox sandbox() throws IOException {
    boolean forAll = settings.enabled();
    WorkingFolder.Isolation worktree = limits.workingFolder().worktree();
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
        Protected.candidates(folder).map(Disk::real).forEach(path -> add(path, Access.READ, areas));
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
    OtherSessions others = limits.otherSessions();
    if (others != null && others.root() != null) {
      add(others.root(), Access.NONE, areas);
      readable.stream()
          .filter(folder -> folder.startsWith(others.own()))
          .forEach(folder -> add(folder, Access.READ, areas));
    }
    addDenied(areas);
    if (areas.size() > MAX_AREAS) {
      throw new IOException(
          "Deny rules match over "
              + Text.grouped(MAX_AREAS)
              + " files, more than a sandbox can hide one by one. The user can deny their folder instead.");
    }
    return new Sandbox(open, areas, !forAll || settings.network());
  }

  /**
   * Protected and denied paths that do not exist yet. A sandbox cannot cover those, so they are
   * checked after the command.
   */
  public List<Path> absent() {
    boolean forAll = settings.enabled();
    List<Rule> rules = denyRules();
    List<Path> writable = writable(forAll);
    Stream<Path> guarded =
        limits.scopes().isEmpty() && !forAll
            ? Stream.empty()
            : writable.stream().flatMap(Protected::candidates);
    return Stream.concat(
            guarded,
            rules.stream()
                .flatMap(rule -> rule.starts().stream())
                .filter(path -> isDenied(rules, path.resolve("\u0001"), true)))
        .filter(
            path ->
                !Files.exists(path, NOFOLLOW_LINKS)
                    && !path.toString().contains("/.git/")
                    && writable.stream().anyMatch(path::startsWith))
        .distinct()
        .toList();
  }

  /** The deny rules, and the sandbox's own lists as rules. */
  private List<Rule> denyRules() {
    List<Rule> rules = new ArrayList<>(limits.rules().deny());
    Map.of("Read", settings.denyRead(), "Edit", settings.denyWrite())
        .forEach(
            (tool, paths) ->
                paths.forEach(
                    path ->
                        rules.add(
                            new Rule(
                                tool + "(" + path + ")",
                                "sandbox",
                                limits.rules().anchors(),
                                true))));
    return rules;
  }

  private boolean isDenied(List<Rule> rules, Path real, boolean writes) {
    return Rules.blocking(rules, List.of(real, limits.workingFolder().inCheckout(real)), writes)
        != null;
  }

  /** The folders that every write scope allows. */
  private List<Path> writable(boolean forAll) {
    WorkingFolder.Isolation worktree = limits.workingFolder().worktree();
    if (limits.scopes().isEmpty()) {
      Stream<Path> usual =
          Stream.concat(
              folders.stream(),
              forAll ? allowedWrites().stream().filter(Files::isDirectory) : Stream.empty());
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
    List<Rule> rules = denyRules();
    List<Path> starts = rules.stream().flatMap(rule -> rule.starts().stream()).toList();
    NavigableSet<Path> roots = new TreeSet<>();
    Stream.concat(starts.stream(), starts.isEmpty() ? Stream.empty() : folders.stream())
        .map(Disk::real)
        .filter(root -> Files.exists(root) && root.getNameCount() > 0)
        .forEach(roots::add);
    List<Area> denied = new ArrayList<>();
    for (Path root : roots) {
      if (roots.headSet(root).stream().noneMatch(root::startsWith)) {
        findDenied(rules, root, denied);
      }
    }
    denied.sort(Comparator.comparing(Area::access));
    areas.addAll(denied);
  }

  private void findDenied(List<Rule> rules, Path root, List<Area> denied) throws IOException {
    Files.walkFileTree(
        root,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            // A name that no rule spells out stands for everything in the folder.
            return folder.endsWith(".git/objects")
                    || note(rules, folder, folder.resolve("\u0001"), denied)
                ? FileVisitResult.SKIP_SUBTREE
                : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (Files.exists(file)) {
              note(rules, attributes.isSymbolicLink() ? Disk.real(file) : file, file, denied);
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
  private boolean note(List<Rule> rules, Path path, Path sample, List<Area> denied) {
    boolean hidden = isDenied(rules, sample, false);
    if ((hidden || isDenied(rules, sample, true))
        && denied.stream()
            .noneMatch(
                area ->
                    path.startsWith(area.path()) && (!hidden || area.access() == Access.NONE))) {
      denied.add(new Area(path, hidden ? Access.NONE : Access.READ));
    }
    return hidden;
  }

  private List<Path> allowedWrites() {
    return settings.allowWrite().stream()
        .map(
            path ->
                Disk.real(
                    limits
                        .workingFolder()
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
