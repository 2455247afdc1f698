package dev.deputy.tools.files;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Disk;
import dev.deputy.util.Glob;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Grep's {@code type} and {@code glob}, read as models write them. */
final class FileFilter {
  /**
   * The types whose files are not simply {@code *.TYPE}. A name with a capital is a whole file
   * name.
   */
  private static final String TYPES =
      """
      js javascript: js jsx mjs cjs vue
      ts typescript: ts tsx mts cts
      py python: py pyi
      rust: rs
      go golang: go
      rb ruby: rb gemspec Gemfile Rakefile
      kt kotlin: kt kts
      c: c h
      cpp c++: cpp cc cxx h hpp hh
      csharp c#: cs
      md markdown: md mdx markdown
      yaml yml: yaml yml
      html: html htm
      css: css scss
      sh bash shell: sh bash zsh
      make makefile: mk Makefile* GNUmakefile
      cmake: cmake CMakeLists.txt
      docker dockerfile: dockerfile Dockerfile* Containerfile
      elixir: ex exs heex
      erlang: erl hrl
      tf terraform: tf tfvars
      haskell: hs lhs
      perl: pl pm
      clojure: clj cljs cljc
      groovy gradle: groovy gradle
      protobuf: proto
      powershell: ps1 psm1
      text: txt
      """;

  /** Spaces and commas part patterns, except inside braces. */
  private static final Pattern ONE_GLOB = Pattern.compile("(?:\\{[^}]*+}|[^\\s,])++");

  private FileFilter() {}

  /**
   * @param bases the folders from which a pattern with a slash may start
   */
  static Predicate<String> of(@Nullable String type, @Nullable String glob, List<Path> bases) {
    String written = requireNonNullElse(glob, "").strip();
    List<String> globs =
        Stream.concat(Stream.of(written).filter(whole -> whole.contains(" ")), parts(written))
            .toList();
    Predicate<String> ofType =
        anyOf(
            parts(requireNonNullElse(type, "")).flatMap(FileFilter::globsOf).toList(), bases, true);
    return ofType
        .and(anyOf(globs.stream().filter(each -> !each.startsWith("!")).toList(), bases, true))
        .and(
            anyOf(
                    globs.stream()
                        .filter(each -> each.startsWith("!"))
                        .map(each -> each.substring(1))
                        .toList(),
                    bases,
                    false)
                .negate());
  }

  private static Stream<String> parts(String text) {
    return ONE_GLOB.matcher(text).results().map(java.util.regex.MatchResult::group);
  }

  private static Stream<String> globsOf(String type) {
    String name = type.toLowerCase(Locale.ROOT).replaceFirst("^\\*?\\.", "");
    return Stream.of(
            TYPES
                .lines()
                .map(row -> row.split(": "))
                .filter(row -> List.of(row[0].split(" ")).contains(name))
                .map(row -> row[1])
                .findFirst()
                .orElse(name)
                .split(" "))
        .map(each -> each.matches("[A-Z].*") ? each : "*." + each);
  }

  /** A pattern without a slash tests the name; one with a slash, the path. */
  private static Predicate<String> anyOf(List<String> patterns, List<Path> bases, boolean ifNone) {
    return patterns.stream()
        .<Predicate<String>>map(
            pattern -> {
              Glob glob = Glob.of(pattern.replaceFirst("^\\./", "").replaceFirst("/$", "/**"));
              return pattern.contains("/")
                  ? file ->
                      glob.matches(file)
                          || bases.stream()
                              .anyMatch(base -> glob.matches(Disk.shown(base, Path.of(file))))
                  : file -> glob.matches(file.substring(file.lastIndexOf('/') + 1));
            })
        .reduce(Predicate::or)
        .orElse(file -> ifNone);
  }
}
