package dev.deputy.util;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the entries with certain names in a tree, again and again. Each call checks every folder,
 * and lists only those that have changed.
 */
public final class NameIndex {
  /**
   * A folder can change again within one tick of its clock, so a listing this fresh is not relied
   * on.
   */
  private static final long SETTLES_MILLIS = 2000;

  private static final int MAX_KEPT = 8;

  private record Query(Path root, int depth, Set<String> globs) {}

  /**
   * @param changed its ctime, which unlike mtime no program can set back; null if it must be listed
   *     again
   */
  private record Listing(
      Path folder, @Nullable FileTime changed, List<Path> matches, List<Listing> below) {}

  private final Map<Query, Listing> known = new ConcurrentHashMap<>();

  /**
   * The entries at most this deep whose own name fits a glob. It follows no link and does not enter
   * {@code .git}.
   */
  public List<Path> find(Path root, int depth, Set<String> globs) {
    var query = new Query(root, depth, globs);
    List<Glob> names = globs.stream().map(glob -> Glob.of(glob, Host.MAC)).toList();
    Listing listing = refresh(known.getOrDefault(query, unlisted(root)), depth, names);
    if (depth > 1) {
      if (known.size() >= MAX_KEPT && !known.containsKey(query)) {
        known.clear();
      }
      known.put(query, listing);
    }
    List<Path> found = new ArrayList<>();
    collect(listing, found);
    return found;
  }

  private static Listing unlisted(Path folder) {
    return new Listing(folder, null, List.of(), List.of());
  }

  private static void collect(Listing listing, List<Path> found) {
    found.addAll(listing.matches);
    listing.below.forEach(inner -> collect(inner, found));
  }

  private static Listing refresh(Listing old, int depth, List<Glob> names) {
    Listing now;
    try {
      var changed = (FileTime) Files.getAttribute(old.folder, "unix:ctime", NOFOLLOW_LINKS);
      now = changed.equals(old.changed) ? old : list(old, changed, depth, names);
    } catch (IOException | UncheckedIOException goneOrClosed) {
      // A folder that can be entered but not listed may hold a match, so it counts as one.
      return new Listing(
          old.folder,
          null,
          Files.isDirectory(old.folder, NOFOLLOW_LINKS) ? List.of(old.folder) : List.of(),
          List.of());
    }
    return now.below.isEmpty()
        ? now
        : new Listing(
            now.folder,
            now.changed,
            now.matches,
            (now.below.size() > 8 ? now.below.parallelStream() : now.below.stream())
                .map(inner -> refresh(inner, depth - 1, names))
                .toList());
  }

  private static Listing list(Listing old, FileTime changed, int depth, List<Glob> names)
      throws IOException {
    boolean settled = System.currentTimeMillis() - changed.toMillis() > SETTLES_MILLIS;
    Map<Path, Listing> earlier =
        old.below.stream().collect(Collectors.toMap(Listing::folder, inner -> inner));
    List<Path> matches = new ArrayList<>();
    List<Listing> below = new ArrayList<>();
    try (Stream<Path> entries = Files.list(old.folder)) {
      entries.forEach(
          entry -> {
            String name = Disk.name(entry);
            if (names.stream().anyMatch(glob -> glob.matches(name))) {
              matches.add(entry);
            }
            if (depth > 1 && !name.equals(".git") && Files.isDirectory(entry, NOFOLLOW_LINKS)) {
              below.add(earlier.getOrDefault(entry, unlisted(entry)));
            }
          });
    }
    return new Listing(old.folder, settled ? changed : null, matches, below);
  }
}
