package dev.deputy.permission;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.process.Sandbox;
import dev.deputy.process.Sandbox.Access;
import dev.deputy.process.Sandbox.Area;
import dev.deputy.process.SystemFiles;
import dev.deputy.settings.SandboxSettings;
import dev.deputy.util.Folders;
import dev.deputy.util.NameIndex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Translates an agent's limits and the sandbox settings into what one command may touch.
 *
 * @param folders the working folders
 * @param readable further folders that must stay visible
 * @param unasked whether the command runs only because it is sandboxed
 */
public record Confinement(
    Limits limits,
    SandboxSettings settings,
    List<Path> folders,
    List<Path> readable,
    Action action,
    boolean unasked,
    NameIndex index) {
  /** Bubblewrap takes 9,000 arguments. */
  private static final int MAX_AREAS = 2500;

  public Sandbox sandbox() throws IOException {
    return unasked && limits.onlyReads(action) ? forReading() : forWork();
  }

  public GitQueries git() {
    return new GitQueries(action, restrictions(), limits.workingFolder());
  }

  /**
   * Git's objects hold every file's history. Only a command that somebody allowed, or a recognised
   * one, sees them.
   */
  public boolean hidesObjects() {
    return (unasked || limits.onlyReads(action)) && !git().maySeeObjects();
  }

  /**
   * Nothing is writable, and only the working folders, what the command names and what programs
   * need are in sight.
   */
  private Sandbox forReading() throws IOException {
    Stream<Path> repositories =
        action.commands().anyMatch(command -> command.program().equals("git"))
            ? action.folders().stream()
                .flatMap(folder -> Stream.ofNullable(Disk.repositoryRoot(folder)))
                .flatMap(root -> Stream.of(root, Disk.projectRoot(root).resolve(".git")))
            : Stream.empty();
    List<Path> visible =
        Folders.outermost(
            Stream.of(folders.stream(), readable.stream(), named(), repositories)
                .flatMap(paths -> paths)
                .toList());
    List<Area> areas = new ArrayList<>();
    Stream.concat(
            SystemFiles.of(limits.workingFolder().host()).stream()
                .filter(path -> visible.stream().noneMatch(path::startsWith)),
            visible.stream())
        .forEach(path -> add(path, Access.READ, areas));
    hide(visible, true, areas);
    return new Sandbox(Access.NONE, areas, false, true);
  }

  /** The files that the command's text names for reading. The gates have passed them. */
  private Stream<Path> named() {
    return action.needs().stream()
        .flatMap(
            need ->
                need instanceof RequiredAccess.Touch touch
                        && !touch.writes()
                        && touch.real().getNameCount() > 0
                        && !touch.real().equals(Path.of("/tmp"))
                        && !touch.real().startsWith("/dev")
                        && !touch.real().startsWith("/proc")
                    ? Stream.of(touch.real())
                    : Stream.empty());
  }

  private Sandbox forWork() throws IOException {
    boolean forAll = settings.enabled();
    WorkingFolder.Isolation worktree = limits.workingFolder().worktree();
    boolean open = limits.scopes().isEmpty() && !forAll;
    List<Area> areas = new ArrayList<>();
    boolean apart = !open && limits.isKeptApart();
    if (apart) {
      Stream.concat(
              SystemFiles.of(limits.workingFolder().host()).stream(),
              Stream.of("resolv.conf", "hosts", "ssl", "pki").map(Path.of("/etc")::resolve))
          .forEach(path -> add(path, Access.READ, areas));
    }
    // Named again because the sandbox has a /tmp of its own, and they may lie in the real one.
    if (!open) {
      Folders.outermost(
              Stream.of(
                      folders.stream(),
                      readable.stream(),
                      named().filter(path -> path.startsWith("/tmp")))
                  .flatMap(paths -> paths)
                  .toList())
          .forEach(folder -> add(folder, Access.READ, areas));
    }
    if (worktree != null) {
      add(worktree.checkout(), Access.READ, areas);
    }
    for (Path folder : action.meansToRead() ? List.<Path>of() : writable(forAll)) {
      boolean mayCreate = limits.trusted() || folders.stream().anyMatch(folder::startsWith);
      add(mayCreate ? Files.createDirectories(folder) : folder, Access.WRITE, areas);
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
    hide(
        Folders.outermost(
            Stream.concat(folders.stream(), named().filter(Files::isDirectory)).toList()),
        false,
        areas);
    return new Sandbox(
        open ? Access.WRITE : apart ? Access.NONE : Access.READ,
        areas,
        !forAll || settings.network(),
        action.meansToRead());
  }

  private void hide(List<Path> visible, boolean onlyThere, List<Area> areas) throws IOException {
    Optional.ofNullable(limits.credentials()).ifPresent(tokens -> add(tokens, Access.NONE, areas));
    OtherSessions others = limits.otherSessions();
    if (others != null && others.root() != null) {
      add(others.root(), Access.NONE, areas);
      readable.stream()
          .filter(folder -> folder.startsWith(others.own()))
          .forEach(folder -> add(folder, Access.READ, areas));
    }
    DeniedPaths.Found denied =
        new DeniedPaths(restrictions(), limits.workingFolder(), index).in(visible, onlyThere);
    List<Area> hidden = new ArrayList<>(denied.areas());
    if (unasked || limits.onlyReads(action)) {
      Path spared = hidesObjects() ? null : git().root();
      for (Path repository : denied.repositories()) {
        Path stored = Disk.projectRoot(repository).resolve(".git");
        boolean isSpared =
            spared != null && stored.equals(Disk.projectRoot(spared).resolve(".git"));
        (isSpared ? Stream.of("lfs") : Stream.of("objects", "modules", "lfs"))
            .forEach(part -> add(Disk.real(stored.resolve(part)), Access.NONE, hidden));
      }
    }
    hidden.stream()
        .distinct()
        .filter(
            area ->
                !onlyThere
                    || (area.access() == Access.NONE
                        && areas.stream()
                            .anyMatch(
                                shown ->
                                    area.path().startsWith(shown.path())
                                        || shown.path().startsWith(area.path()))))
        .toList()
        .forEach(areas::add);
    if (areas.size() > MAX_AREAS) {
      throw new IOException(
          "Deny rules match over "
              + Text.grouped(MAX_AREAS)
              + " files, more than a sandbox can hide one by one. The user can deny their folder instead.");
    }
  }

  /**
   * Protected and denied paths that do not exist yet. A sandbox cannot cover those, so they are
   * checked after the command.
   */
  public List<Path> absent() {
    boolean forAll = settings.enabled();
    List<Rule> rules = restrictions();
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

  /** The deny rules, the sandbox's own lists as rules, and if nobody was asked, the ask rules. */
  private List<Rule> restrictions() {
    List<Rule> rules = new ArrayList<>(limits.rules().deny());
    rules.addAll(unasked ? limits.rules().ask() : List.of());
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
