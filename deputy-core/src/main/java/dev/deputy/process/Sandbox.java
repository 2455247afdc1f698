package dev.deputy.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the operating system lets one command touch: bubblewrap on Linux, {@code sandbox-exec} on
 * macOS.
 *
 * @param elsewhere what it may do with paths that no area covers
 * @param areas a later one overrides an earlier one
 * @param network whether the command may use the network
 * @param hidesQuietly whether a hidden file reads as empty, so that a search goes on past it
 */
public record Sandbox(Access elsewhere, List<Area> areas, boolean network, boolean hidesQuietly) {
  /** What a command may do with an area. */
  public enum Access {
    WRITE,
    READ,
    NONE
  }

  /** A file or folder that exists, by its real path. */
  public record Area(Path path, Access access) {}

  public static final String HOW_TO_GET =
      Host.MAC
          ? "sandbox-exec must be on the PATH"
          : "Install bubblewrap (apt install bubblewrap) and allow user namespaces";

  private static final String HOW_TO_ALLOW =
      "It needs user namespaces. On Ubuntu 24.04, load an AppArmor profile that grants /usr/bin/bwrap userns."
          + " Start a Docker container with --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined.";

  /** Sockets through which a command could have another program write for it. */
  private static final List<String> HELPERS =
      List.of(
          "/run/user",
          "/run/dbus",
          "/run/docker.sock",
          "/run/containerd",
          "/run/podman",
          "/run/systemd/private");

  /** The sandbox program, if one is on the search path and works here. */
  public static Optional<Path> find(Host host) {
    return onPath(host).filter(program -> complaintOf(program).isEmpty());
  }

  /** Why there is no sandbox here, and the fix. Empty if there is one. */
  public static Optional<String> problem(Host host) {
    Optional<Path> program = onPath(host);
    if (program.isEmpty()) {
      return Optional.of(HOW_TO_GET + ".");
    }
    return complaintOf(program.get())
        .map(
            complaint ->
                program.get() + " failed: " + complaint + (Host.MAC ? "" : "\n" + HOW_TO_ALLOW));
  }

  private static Optional<Path> onPath(Host host) {
    return Stream.of(host.env().getOrDefault("PATH", "").split(":"))
        .map(folder -> Path.of(folder, Host.MAC ? "sandbox-exec" : "bwrap"))
        .filter(program -> program.isAbsolute() && Files.isExecutable(program))
        .findFirst();
  }

  private static Optional<String> complaintOf(Path program) {
    try {
      var builder =
          new ProcessBuilder(
              new Sandbox(Access.READ, List.of(), true, false)
                  .wrap(program, List.of("/bin/sh", "-c", ":"), Path.of("/")));
      builder.environment().clear();
      Process trial = builder.redirectErrorStream(true).start();
      String output = new String(trial.getInputStream().readAllBytes(), UTF_8);
      return trial.onExit().join().exitValue() == 0
          ? Optional.empty()
          : Optional.of(Text.line(output, 300));
    } catch (IOException e) {
      return Optional.of(DeputyException.describe(e));
    }
  }

  public List<String> wrap(Path program, List<String> command, Path cwd) {
    List<String> argv = new ArrayList<>(List.of(program.toString()));
    argv.addAll(Host.MAC ? List.of("-p", seatbeltProfile()) : bubblewrapOptions(cwd));
    argv.addAll(command);
    return argv;
  }

  private List<String> bubblewrapOptions(Path cwd) {
    // Root would keep the capability to remount, unless it is dropped.
    List<String> options =
        new ArrayList<>(
            List.of(
                "--die-with-parent",
                "--new-session",
                "--unshare-pid",
                "--unshare-ipc",
                "--cap-drop",
                "ALL"));
    if (elsewhere != Access.NONE) {
      mount(new Area(Path.of("/"), elsewhere), options);
    }
    options.addAll(List.of("--dev", "/dev", "--proc", "/proc"));
    if (!network) {
      options.add("--unshare-net");
    }
    if (elsewhere != Access.WRITE) {
      options.addAll(List.of("--tmpfs", "/tmp", "--setenv", "TMPDIR", "/tmp"));
    }
    if (elsewhere == Access.READ) {
      HELPERS.stream()
          .map(Path::of)
          .filter(Files::exists)
          .forEach(helper -> mount(new Area(helper, Access.NONE), options));
    }
    areas.forEach(area -> mount(area, options));
    // Last, since a later area may need a mount point inside a hidden folder.
    areas.stream()
        .filter(area -> area.access == Access.NONE && Files.isDirectory(area.path))
        .filter(
            area ->
                areas.stream()
                    .noneMatch(
                        outer ->
                            outer.access == Access.NONE
                                && !outer.path.equals(area.path)
                                && area.path.startsWith(outer.path)))
        .forEach(area -> options.addAll(List.of("--remount-ro", area.path.toString())));
    options.addAll(elsewhere == Access.NONE ? List.of("--remount-ro", "/") : List.of());
    options.addAll(List.of("--chdir", cwd.toString(), "--"));
    return options;
  }

  private void mount(Area area, List<String> options) {
    String path = area.path.toString();
    options.addAll(
        switch (area.access) {
          case WRITE -> List.of("--bind", path, path);
          case READ -> List.of("--ro-bind", path, path);
          case NONE ->
              Files.isDirectory(area.path)
                  ? List.of("--tmpfs", path)
                  : List.of(hidesQuietly ? "--dev-bind" : "--ro-bind", "/dev/null", path);
        });
  }

  String seatbeltProfile() {
    var profile = new StringBuilder("(version 1)(allow default)");
    if (elsewhere == Access.NONE) {
      profile.append("(deny file-read-data (subpath \"/Users\") (subpath \"/Volumes\"))");
    }
    if (elsewhere != Access.WRITE) {
      profile.append(
          "(deny file-write*)(allow file-write* (subpath \"/dev\") (subpath \"/private/tmp\") (subpath \"/private/var/folders\"))");
    }
    for (Area area : areas) {
      String place =
          " (subpath \""
              + area.path.toString().replace("\\", "\\\\").replace("\"", "\\\"")
              + "\"))";
      profile.append(elsewhere == Access.NONE ? "(allow file-read-data" + place : "");
      String rule =
          switch (area.access) {
            case WRITE -> "allow file-write*";
            case READ -> "deny file-write*";
            case NONE -> "deny file-read* file-write*";
          };
      profile.append('(').append(rule).append(place);
    }
    return profile + (network ? "" : "(deny network*)");
  }
}
