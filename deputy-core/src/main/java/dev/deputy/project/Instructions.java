package dev.deputy.project;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.SettingSource;
import dev.deputy.base.TextFile;
import dev.deputy.settings.Settings;
import dev.deputy.util.FrontMatter;
import dev.deputy.util.Glob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * CLAUDE.md files, their imports, rules and AGENTS.md.
 *
 * @param trusted whether the project's files may pull in files from outside it
 * @param mayRead applies the deny rules
 */
public record Instructions(
    Host host,
    Path cwd,
    Settings settings,
    Set<SettingSource> sources,
    BooleanSupplier trusted,
    Predicate<Path> mayRead,
    Consumer<String> notices) {
  /**
   * One file's text.
   *
   * @param paths the files that it applies to; none if it always applies
   */
  public record Page(Path file, String text, boolean managed, List<Glob> paths, Path base) {
    public String render() {
      return "Instructions from " + file + ":\n\n" + text;
    }

    public boolean appliesTo(Path read) {
      return read.startsWith(base)
          && paths.stream().anyMatch(glob -> glob.matches(base.relativize(read).toString()));
    }
  }

  private static final int MAX_BYTES = 1 << 20;
  private static final int MAX_HOPS = 4;
  private static final List<String> CLAUDE_FILES =
      List.of("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md");
  private static final List<String> AGENTS_FILES = List.of("AGENTS.md", ".claude/AGENTS.md");
  private static final Pattern CODE_OR_COMMENT =
      Pattern.compile("(?ms)^ *(```|~~~).*?(?:^ *\\1|\\z)|`[^`\\n]*`|(^ *<!--.*?-->\\n?)");
  private static final Pattern IMPORT = Pattern.compile("(?<![\\w@/])@((?:[^\\s\\\\]|\\\\ )+)");

  /** Everything from the organisation, the user, and the root down to the working folder. */
  public List<Page> load() {
    Map<Path, Page> pages = new LinkedHashMap<>();
    if (host.managed() != null) {
      add(host.managed().resolve("CLAUDE.md"), cwd, true, false, 0, pages);
    }
    Path user = host.claudeFolder();
    if (user != null && sources.contains(SettingSource.USER)) {
      add(user.resolve("CLAUDE.md"), cwd, false, false, 0, pages);
      addRules(user, cwd, false, pages);
    }
    // A library that was not given the home folder reads nothing above its project.
    Path top = host.home() == null ? Disk.projectRoot(cwd) : cwd.getRoot();
    List<Path> folders =
        Stream.iterate(
                cwd,
                folder -> folder != null && folder.startsWith(top) && host.mayInherit(cwd, folder),
                Path::getParent)
            .toList()
            .reversed();
    boolean claude =
        folders.stream()
            .anyMatch(
                folder ->
                    CLAUDE_FILES.stream()
                        .map(folder::resolve)
                        .anyMatch(
                            file ->
                                Files.exists(file) && (user == null || !file.startsWith(user))));
    folders.forEach(folder -> addFolder(folder, claude, pages));
    return List.copyOf(pages.values());
  }

  /**
   * The files of one folder below the working folder, for an agent that has just read something in
   * it.
   */
  public List<Page> loadNested(Path folder) {
    Map<Path, Page> pages = new LinkedHashMap<>();
    addFolder(
        folder,
        CLAUDE_FILES.stream()
            .anyMatch(
                name -> Files.exists(folder.resolve(name)) || Files.exists(cwd.resolve(name))),
        pages);
    return List.copyOf(pages.values());
  }

  private void addFolder(Path folder, boolean claude, Map<Path, Page> pages) {
    if (!sources.contains(SettingSource.PROJECT)) {
      return;
    }
    boolean inProject = folder.startsWith(Disk.projectRoot(cwd));
    (claude ? CLAUDE_FILES : AGENTS_FILES)
        .forEach(name -> add(folder.resolve(name), folder, false, inProject, 0, pages));
    addRules(folder.resolve(".claude"), folder, inProject, pages);
  }

  private void addRules(Path claudeFolder, Path base, boolean inProject, Map<Path, Page> pages) {
    Disk.markdownBelow(
            claudeFolder.resolve("rules"), fault -> notices.accept(DeputyException.describe(fault)))
        .keySet()
        .forEach(file -> add(file, base, false, inProject, 0, pages));
  }

  private void add(
      Path file, Path base, boolean managed, boolean inProject, int hops, Map<Path, Page> pages) {
    if (!Files.isRegularFile(file)) {
      return;
    }
    Path real = Disk.real(file);
    if (pages.containsKey(real)
        || (!managed
            && (!mayRead.test(real)
                || settings.excludedInstructions().stream()
                    .anyMatch(glob -> Glob.of(glob).matches(file.toString()))))) {
      return;
    }
    if (inProject
        && !real.startsWith(Disk.projectRoot(cwd))
        && !real.startsWith(cwd)
        && !trusted.getAsBoolean()) {
      notices.accept(
          real
              + " is outside this untrusted folder, so it is not read as instructions. Run deputy trust, or pass --trust.");
      return;
    }
    try {
      String content = TextFile.read(file, MAX_BYTES).text().replace("\r\n", "\n");
      FrontMatter header =
          file.toString().contains("/rules/")
              ? FrontMatter.parse(content, "paths"::equals)
              : new FrontMatter(List.of(), content.strip(), false);
      List<Glob> paths = header.globs("paths");
      String text =
          CODE_OR_COMMENT
              .matcher(header.body())
              .replaceAll(
                  found -> found.group(2) == null ? Matcher.quoteReplacement(found.group()) : "");
      pages.put(real, new Page(file, text, managed, paths, base));
      Matcher imports = IMPORT.matcher(CODE_OR_COMMENT.matcher(text).replaceAll(" "));
      while (hops < MAX_HOPS && paths.isEmpty() && imports.find()) {
        String name = imports.group(1).replace("\\ ", " ");
        for (String spelling :
            new LinkedHashSet<>(List.of(name, name.replaceFirst("[.,;:)。，]+$", "")))) {
          add(
              host.resolve(requireNonNull(real.getParent()), spelling),
              base,
              managed,
              inProject,
              hops + 1,
              pages);
        }
      }
    } catch (IOException | DeputyException | InvalidPathException e) {
      notices.accept(
          file
              + " is not read as instructions: "
              + DeputyException.describe(e).replace(file.toString(), "it"));
    }
  }
}
