package dev.deputy.process;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What programs need in sight to run, and nothing of the user's beyond that. */
public final class SystemFiles {
  private static final String IN_ROOT = "usr|s?bin|lib(32|64|x32)?|nix|snap|gnu";
  private static final String IN_ETC =
      "alternatives|passwd|group|nsswitch\\.conf|ld\\.so\\..*|localtime|timezone|locale\\..*|os-release|magic|gitconfig|gitattributes|(java|python|perl).*";

  private SystemFiles() {}

  public static List<Path> of(Host host) {
    Path home = requireNonNullElse(host.home(), Path.of("/nonexistent"));
    // A version manager keeps a program's own files beside its folder on the PATH.
    Stream<Path> programs =
        Stream.of(host.env().getOrDefault("PATH", "").split(":"))
            .map(Path::of)
            .filter(
                folder ->
                    folder.isAbsolute()
                        && !folder.startsWith("/usr")
                        && folder.getNameCount() > 1
                        && !Disk.real(home).startsWith(Disk.real(folder)))
            .flatMap(
                folder ->
                    Stream.concat(
                        Stream.of(folder),
                        home.equals(folder.getParent())
                            ? Stream.empty()
                            : Stream.of("lib", "libexec", "versions", "Cellar", "pyvenv.cfg")
                                .map(folder::resolveSibling)));
    return Stream.of(
            named("/", IN_ROOT),
            named("/etc", IN_ETC),
            programs,
            Stream.of(
                    ".gitconfig",
                    ".gitignore_global",
                    ".config/git/config",
                    ".config/git/ignore",
                    ".config/git/attributes")
                .map(home::resolve))
        .flatMap(paths -> paths)
        .filter(Files::exists)
        .distinct()
        .toList();
  }

  private static Stream<Path> named(String folder, String names) {
    Pattern wanted = Pattern.compile(names);
    return Disk.list(Path.of(folder)).stream()
        .filter(entry -> wanted.matcher(Disk.name(entry)).matches());
  }
}
