package dev.deputy.permission;

import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.util.Glob;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The path in a rule such as {@code Read(./private/**)}: gitignore style, with four anchors. */
final class PathPattern {
  /**
   * The part with wildcards, and the folder that it starts from.
   *
   * @param anywhere whether it also names paths outside that folder
   */
  record Form(Path folder, String text, Glob rest, boolean anywhere) {
    /** Whether it is about the folder as a whole, so that nothing in it need be looked for. */
    boolean coversFolder() {
      return text.matches("\\*{0,2}|\\*\\*/\\*");
    }

    int depth() {
      return text.contains("**") ? Integer.MAX_VALUE : text.split("/").length;
    }

    /** A glob for the own name of each file or folder that it names as a whole. */
    String lastName() {
      String name = text.replaceFirst("(/\\*+)+$", "");
      return name.substring(name.lastIndexOf('/') + 1);
    }

    /** A glob in git's style, from this root, for at least what it names there. */
    Optional<String> globBelow(Path root) {
      if (anywhere) {
        return Optional.of(text);
      }
      if (folder.startsWith(root)) {
        String start = root.relativize(folder).toString().replaceAll("[*?\\[\\\\]", "\\\\$0");
        String glob = (start + "/" + text).replaceAll("^/|/$", "");
        return Optional.of(glob.isEmpty() ? "**" : glob);
      }
      boolean reaches =
          root.startsWith(folder)
              && (coversFolder() || depth() > root.getNameCount() - folder.getNameCount());
      return reaches ? Optional.of("**/" + (coversFolder() ? "*" : lastName())) : Optional.empty();
    }

    /** The same without braces, which the other methods cannot take apart. */
    Stream<Form> alternatives() {
      return Glob.alternatives(text).stream()
          .map(choice -> new Form(folder, choice, rest, anywhere));
    }
  }

  private final List<Form> forms = new ArrayList<>();
  private final List<Path> fixed = new ArrayList<>();

  /** A pattern that restricts is read as widely as it could be meant. */
  PathPattern(String written, Rule.Anchors anchors, boolean restricts) {
    String pattern =
        written.length() > 1 && written.endsWith("/")
            ? written.substring(0, written.length() - 1)
            : written;
    if (pattern.startsWith("//")) {
      add(Path.of("/"), pattern.substring(2), restricts);
    } else if (pattern.startsWith("~/") || pattern.equals("~")) {
      if (anchors.home() != null) {
        add(anchors.home(), pattern.substring(Math.min(2, pattern.length())), restricts);
      }
    } else if (pattern.startsWith("/")) {
      add(anchors.base(), pattern.substring(1), restricts);
      if (restricts) {
        add(Path.of("/"), pattern.substring(1), true);
      }
    } else {
      add(anchors.cwd(), pattern, restricts);
      if (!pattern.matches("\\.\\.?(/.*)?") && (restricts || !pattern.contains("/"))) {
        forms.add(
            new Form(
                anchors.cwd(),
                "**/" + pattern,
                Glob.of("**/" + pattern, restricts && Host.MAC),
                restricts));
      }
    }
  }

  private void add(Path anchor, String pattern, boolean restricts) {
    boolean literal = Glob.isLiteral(pattern);
    String folders = literal ? pattern : Glob.fixedFolders(pattern);
    Glob rest = Glob.of(pattern.substring(folders.length()), restricts && Host.MAC);
    // A link inside the pattern widens a restriction, but must not widen a grant.
    for (Path start :
        new LinkedHashSet<>(
            List.of(
                anchor.resolve(folders).normalize(),
                restricts
                    ? Disk.real(anchor.resolve(folders))
                    : Disk.real(anchor).resolve(folders).normalize()))) {
      forms.add(new Form(start, pattern.substring(folders.length()), rest, false));
      fixed.add(start);
    }
  }

  /** Whether the pattern names this very path. The caller also tries the folders above it. */
  boolean names(Path path) {
    for (Form form : forms) {
      if (path.startsWith(form.folder)
          ? form.rest.matches(form.folder.relativize(path).toString())
              && (!path.equals(form.folder) || !form.rest.matches("x"))
          : form.anywhere && !form.folder.startsWith(path) && form.rest.matches(path.toString())) {
        return true;
      }
    }
    return false;
  }

  List<Form> forms() {
    return forms.stream().flatMap(Form::alternatives).toList();
  }

  /** Where matches can lie, apart from the working folders. */
  List<Path> starts() {
    return fixed;
  }
}
