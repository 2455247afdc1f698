package dev.deputy.stored;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The plugins that Deputy installs for a user, and their marketplaces. A change that fails leaves
 * all as it was.
 */
public interface Plugins {
  /**
   * One plugin.
   *
   * @param id {@code NAME@MARKETPLACE}
   * @param commit the one that it is pinned to; empty if it came from a folder, or is not installed
   */
  record Entry(String id, String description, String version, String commit, State state) {}

  /** Whether a plugin is in use. */
  enum State {
    AVAILABLE,
    ENABLED,
    DISABLED
  }

  /** Decides on a plugin that has been fetched, from what it holds and would run, a line each. */
  interface Consent {
    boolean isGiven(Entry plugin, List<String> preview) throws IOException;
  }

  /** What came of an install. */
  enum Result {
    INSTALLED,
    UP_TO_DATE,
    DECLINED
  }

  /** Each marketplace's source, by its name. */
  Map<String, String> marketplaces();

  /**
   * Adds a marketplace, or fetches it again, and gives its name.
   *
   * @param source a folder, a git URL or GitHub's {@code owner/repo}, perhaps with {@code #REF}
   */
  String addMarketplace(String source, Path cwd) throws IOException;

  /** It refuses while plugins from there are installed. */
  void removeMarketplace(String name) throws IOException;

  /** Those that are installed, and those on offer. */
  List<Entry> list();

  /**
   * Installs what its marketplace offers now, or updates to that. The marketplace may be left out
   * where only one has the name.
   */
  Result install(String id, Consent consent) throws IOException;

  void setEnabled(String id, boolean enabled) throws IOException;

  /**
   * What each plugin in a marketplace's folder would lose, and which could not be checked, a line
   * each.
   */
  List<String> check(Path marketplace);

  /** Its data folder stays. */
  void uninstall(String id) throws IOException;
}
