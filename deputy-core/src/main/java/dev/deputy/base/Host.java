package dev.deputy.base;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything Deputy knows of the machine, passed in so that sessions share no global state.
 *
 * @param env the environment: provider settings, and what commands inherit
 * @param home the user's home folder, or null to read nothing from it
 * @param managed the folder of the organisation's policy, or null for none
 * @param clock the source of dates and durations
 */
public record Host(
    Map<String, String> env, @Nullable Path home, @Nullable Path managed, Clock clock) {
  public static final boolean MAC = System.getProperty("os.name").startsWith("Mac");

  public Host {
    env = Map.copyOf(env);
  }

  /** This process's environment and the machine's policy, but no home folder. */
  public static Host withoutHome() {
    Path managed = Path.of(MAC ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code");
    return new Host(System.getenv(), null, managed, Clock.system(ZoneId.systemDefault()));
  }

  /** As the terminal program sees the machine: with the user's agents, settings and sessions. */
  public static Host withHome() {
    Host host = withoutHome();
    String home = requireNonNullElse(host.variable("HOME"), System.getProperty("user.home"));
    return new Host(host.env, Path.of(home).toAbsolutePath(), host.managed, host.clock);
  }

  public Host withEnv(Map<String, String> replacement) {
    return new Host(replacement, home, managed, clock);
  }

  /** The variable's value, or null if it is unset or blank. */
  public @Nullable String variable(String name) {
    String value = env.get(name);
    return value == null || value.isBlank() ? null : value.strip();
  }

  public boolean isOn(String name) {
    String value = variable(name);
    return value != null && (value.equals("1") || value.equalsIgnoreCase("true"));
  }

  public int number(String name, int fallback, int least) {
    String value = variable(name);
    if (value == null) {
      return fallback;
    }
    if (!value.matches("\\d{1,9}") || Integer.parseInt(value) < least) {
      throw new DeputyException(
          name + " is '" + value + "'. Set it to a whole number of at least " + least + ".");
    }
    return Integer.parseInt(value);
  }

  /** The user's {@code .claude} folder. */
  public @Nullable Path claudeFolder() {
    return inHome("CLAUDE_CONFIG_DIR", ".claude");
  }

  /** Where Deputy keeps sessions and trust. */
  public @Nullable Path stateFolder() {
    return inHome("DEPUTY_HOME", ".deputy");
  }

  /** Where the tokens of MCP servers are kept. No agent may read it. */
  public @Nullable Path credentialsFolder() {
    Path state = stateFolder();
    return state == null ? null : state.resolve("credentials");
  }

  /** Resolves a path as typed, where a leading {@code ~} is the home folder. */
  public Path resolve(Path base, String path) {
    boolean tilde = path.equals("~") || path.startsWith("~/");
    return tilde && home != null ? Path.of(home + path.substring(1)) : base.resolve(path);
  }

  private @Nullable Path inHome(String variable, String name) {
    if (home == null) {
      return null;
    }
    String moved = variable(variable);
    return moved == null ? home.resolve(name) : Path.of(moved).toAbsolutePath();
  }

  @Override
  public String toString() {
    return "Host[home=" + home + "]";
  } // the environment holds keys

  /**
   * Whether a project in this working folder may read settings and instructions from that folder.
   * Without a home, not from {@code $HOME} or above.
   */
  public boolean mayInherit(Path cwd, Path folder) {
    String unread = home == null ? variable("HOME") : null;
    return unread == null || folder.equals(cwd) || !Disk.real(Path.of(unread)).startsWith(folder);
  }

  /** The working folder, then each above it as far as its repository's root. */
  public List<Path> projectFolders(Path cwd) {
    Path top = requireNonNullElse(Disk.repositoryRoot(cwd), cwd);
    return Stream.iterate(
            cwd,
            folder -> folder != null && folder.startsWith(top) && mayInherit(cwd, folder),
            Path::getParent)
        .toList();
  }
}
