package dev.deputy.plugin;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.journal.Entry;
import dev.deputy.process.Git;
import dev.deputy.stored.Plugins;
import dev.deputy.util.Mutex;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/**
 * Keeps plugins under Deputy's state folder. New files go into a new folder, which counts once the
 * registry names it.
 */
public final class Installer implements Plugins {
  /** A session that is open may still use a replaced copy. */
  private static final Duration LINGER = Duration.ofDays(7);

  private static final Mutex IN_PROCESS = new Mutex();

  /** Changes a registry. It makes its new folders with the supplier. */
  private interface Change<T> {
    T apply(Registry registry, Supplier<Path> newFolder) throws IOException;
  }

  private final Host host;
  private final Path state;

  public Installer(Host host) {
    this.host = host;
    this.state =
        Optional.ofNullable(host.stateFolder())
            .orElseThrow(
                () ->
                    new DeputyException(
                        "Plugins are installed in a home folder, and this host has none."));
  }

  @Override
  public Map<String, String> marketplaces() {
    Map<String, String> sources = new TreeMap<>();
    Registry.read(state)
        .marketplaces()
        .forEach((name, market) -> sources.put(name, market.source()));
    return sources;
  }

  @Override
  public String addMarketplace(String written, Path cwd) throws IOException {
    Path local =
        host.resolve(cwd, written.replaceFirst("/?\\.claude-plugin/marketplace\\.json$", ""));
    if (!Files.isDirectory(local)
        && !Download.isRemote(Download.urlOf(written.split("#", -1)[0]))
        && !written.startsWith("file://")) {
      throw new DeputyException(written + " is not a folder, a git URL or GitHub's owner/repo.");
    }
    String source = Files.isDirectory(local) ? Disk.real(local).toString() : written;
    return change(
        (registry, newFolder) -> {
          Registry.Market market = fetch(source, newFolder);
          String name = Marketplace.check(folder(market.folder()), written).name();
          Registry.Market old = registry.marketplaces().put(name, market);
          if (old != null && !old.source().equals(source)) {
            throw new DeputyException(
                "The marketplace "
                    + name
                    + " already comes from "
                    + old.source()
                    + ". Remove that first.");
          }
          return name;
        });
  }

  private Registry.Market fetch(String source, Supplier<Path> newFolder) throws IOException {
    if (source.startsWith("/")) {
      return new Registry.Market(source, source);
    }
    String[] parts = source.split("#", 2);
    Path clone = newFolder.get();
    new Download(host).commit(Download.urlOf(parts[0]), parts.length > 1 ? parts[1] : "", clone);
    return new Registry.Market(source, Disk.name(clone));
  }

  @Override
  public void removeMarketplace(String name) throws IOException {
    change(
        (registry, unused) -> {
          List<String> used =
              registry.plugins().keySet().stream().filter(id -> id.endsWith("@" + name)).toList();
          if (!used.isEmpty()) {
            throw new DeputyException(
                "Uninstall its plugins first: " + String.join(", ", used) + ".");
          }
          return Optional.ofNullable(registry.marketplaces().remove(name))
              .orElseThrow(
                  () -> new DeputyException("There is no marketplace named " + name + "."));
        });
  }

  @Override
  public List<Entry> list() {
    Registry registry = Registry.read(state);
    Map<String, Entry> all = new TreeMap<>();
    registry
        .marketplaces()
        .forEach(
            (name, market) ->
                Marketplace.read(folder(market.folder()))
                    .entries()
                    .map(
                        entry ->
                            new Entry(
                                Json.text(entry, "name") + "@" + name,
                                Json.text(entry, "description"),
                                Json.text(entry, "version"),
                                "",
                                State.AVAILABLE))
                    .forEach(entry -> all.put(entry.id(), entry)));
    registry.plugins().forEach((id, install) -> all.put(id, entryOf(id, install)));
    return List.copyOf(all.values());
  }

  private static Entry entryOf(String id, Registry.Install install) {
    return new Entry(
        id,
        Json.text(install.entry(), "description"),
        install.version(),
        install.commit(),
        install.enabled() ? State.ENABLED : State.DISABLED);
  }

  @Override
  public Result install(String written, Consent consent) throws IOException {
    String id =
        written.contains("@")
            ? written
            : only(written, list().stream().map(Entry::id).toList(), "on offer");
    String name = id.substring(0, id.lastIndexOf('@'));
    String from = id.substring(name.length() + 1);
    return change(
        (registry, newFolder) -> {
          Registry.Market known =
              Optional.ofNullable(registry.marketplaces().get(from))
                  .orElseThrow(
                      () ->
                          new DeputyException(
                              "There is no marketplace named "
                                  + from
                                  + ". Add it with deputy plugin marketplace add SOURCE."));
          Marketplace market =
              Marketplace.check(folder(fetch(known.source(), newFolder).folder()), known.source());
          JsonNode entry =
              market
                  .entry(name)
                  .orElseThrow(
                      () ->
                          new DeputyException(
                              "The marketplace "
                                  + from
                                  + " has no plugin named "
                                  + name
                                  + ". See deputy plugin list --available."));
          Path root = newFolder.get();
          try {
            String commit = bring(market, known, entry.path("source"), root, newFolder);
            Plugin plugin = new Copy(id, Disk.real(root), entry).read();
            Marketplace.checkName(name, "It");
            Marketplace.checkName(plugin.name(), "It");
            Registry.Install old = registry.plugins().get(id);
            if (old != null && old.entry().equals(entry) && isSame(folder(old.folder()), root)) {
              return Result.UP_TO_DATE;
            }
            var install =
                new Registry.Install(
                    Disk.name(root),
                    Json.text(plugin.manifest(), "version"),
                    commit,
                    entry,
                    old == null || old.enabled());
            if (!consent.isGiven(entryOf(id, install), Preview.of(plugin))) {
              return Result.DECLINED;
            }
            registry.plugins().put(id, install);
            return Result.INSTALLED;
          } catch (IOException | DeputyException e) {
            throw new DeputyException(
                "Cannot install "
                    + id
                    + ", so nothing has changed. "
                    + DeputyException.describe(e).replace(root + "/", ""),
                e);
          }
        });
  }

  /** Copies a plugin's files, and gives their commit. */
  private String bring(
      Marketplace market,
      Registry.Market known,
      JsonNode source,
      Path root,
      Supplier<Path> newFolder)
      throws IOException {
    if (source.isString()) {
      Download.copy(market.root(), market.pathOf(source.stringValue()), root);
      return known.source().startsWith("/")
          ? ""
          : Files.readString(market.root().resolve(".git/HEAD")).strip();
    }
    if (!Set.of("github", "url", "git", "git-subdir").contains(Json.text(source, "source"))) {
      throw new DeputyException(
          "Its source is of the kind '"
              + Json.text(source, "source")
              + "'. Deputy installs from git and from folders.");
    }
    String url = Download.urlOf(Json.text(source, source.has("repo") ? "repo" : "url"));
    if (!Download.isRemote(url)
        && Download.isRemote(Download.urlOf(known.source().split("#", -1)[0]))) {
      throw new DeputyException(
          "Its source, " + url + ", is on this machine, though its marketplace is not.");
    }
    Path clone = newFolder.get();
    String commit =
        new Download(host).commit(url, Json.text(source, source.has("sha") ? "sha" : "ref"), clone);
    if (!commit.startsWith(Json.text(source, "sha").toLowerCase(Locale.ROOT))) {
      throw new DeputyException(
          "Its repository gave the commit " + commit + " in place of the pinned one.");
    }
    Download.copy(clone, Json.text(source, "path"), root);
    return commit;
  }

  private boolean isSame(Path old, Path fresh) throws IOException {
    return Files.isDirectory(old)
        && new Git(fresh, host.env())
                .attempt("diff", "--no-index", "--quiet", "--", old.toString(), fresh.toString())
                .status()
            == 0;
  }

  @Override
  public void setEnabled(String written, boolean enabled) throws IOException {
    change(
        (registry, unused) ->
            requireNonNull(
                registry
                    .plugins()
                    .computeIfPresent(
                        installed(written, registry),
                        (id, old) ->
                            new Registry.Install(
                                old.folder(), old.version(), old.commit(), old.entry(), enabled))));
  }

  @Override
  public List<String> check(Path folder) {
    return Marketplace.isIn(folder) ? Marketplace.read(folder).losses() : List.of();
  }

  @Override
  public void uninstall(String written) throws IOException {
    Path root =
        folder(
            change(
                    (registry, unused) ->
                        requireNonNull(registry.plugins().remove(installed(written, registry))))
                .folder());
    if (Files.exists(root)) {
      Disk.deleteTree(root);
    }
  }

  private static String installed(String written, Registry registry) {
    return only(written, registry.plugins().keySet(), "installed by Deputy");
  }

  private static String only(String written, Collection<String> ids, String how) {
    List<String> found =
        ids.stream().filter(id -> id.equals(written) || id.startsWith(written + "@")).toList();
    if (found.size() != 1) {
      throw new DeputyException(
          found.isEmpty()
              ? "No plugin named "
                  + written
                  + " is "
                  + how
                  + ". See deputy plugin list --available."
              : "Say which one: " + String.join(", ", found) + ".");
    }
    return found.getFirst();
  }

  private Path folder(String name) {
    return Registry.copies(state).resolve(name);
  }

  private <T> T change(Change<T> change) throws IOException {
    Disk.privateFolder(Registry.copies(state));
    return IN_PROCESS.hold(
        () -> {
          List<Path> made = new ArrayList<>();
          try (var lock =
              new RandomAccessFile(Registry.home(state).resolve("lock").toFile(), "rw")) {
            lock.getChannel().lock();
            Registry registry = Registry.read(state);
            Set<String> before = registry.folders();
            try {
              T result =
                  change.apply(
                      registry,
                      () -> {
                        made.add(folder(Disk.randomId()));
                        return made.getLast();
                      });
              registry.write(state);
              return result;
            } finally {
              sweep(made, before);
            }
          }
        });
  }

  /** Removes the new folders that came to nothing, and those that were replaced long ago. */
  private void sweep(List<Path> made, Set<String> usedBefore) throws IOException {
    Set<String> used = Registry.read(state).folders();
    Instant now = host.clock().instant();
    for (Path copy : Disk.list(Registry.copies(state))) {
      if (used.contains(Disk.name(copy))) {
        continue;
      }
      if (usedBefore.contains(Disk.name(copy))) {
        Files.setLastModifiedTime(copy, FileTime.from(now));
      } else if (made.contains(copy)
          || Files.getLastModifiedTime(copy).toInstant().plus(LINGER).isBefore(now)) {
        Disk.deleteTree(copy);
      }
    }
  }
}
