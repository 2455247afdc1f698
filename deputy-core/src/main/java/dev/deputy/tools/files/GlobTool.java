package dev.deputy.tools.files;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Disk;
import dev.deputy.base.Doc;
import dev.deputy.base.Json;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import dev.deputy.util.Glob;
import dev.deputy.util.Walk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds files by name. */
public record GlobTool() implements BuiltInTool<GlobTool.Input> {
  record Input(
      @Doc("Such as src/**/*.{ts,tsx}") String pattern, @Doc("Folder") @Nullable String path) {}

  private static final int MAX_FILES = 100;
  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "Glob",
          "Lists the files whose paths match a pattern, newest first, 100 at most.",
          Input.class,
          Trait.CONCURRENT);

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  @Override
  public Effect effect(Input input, ToolContext context) {
    return new Effect.Reads(base(input, context).resolve(Glob.fixedFolders(input.pattern)));
  }

  @Override
  public ToolResult run(Input input, ToolContext context) throws IOException {
    Path base = base(input, context);
    if (!Files.isDirectory(base)) {
      throw new NotDirectoryException(base.toString());
    }
    var links = new SkippedLinks();
    List<Walk.Found> all = Walk.glob(base, input.pattern, false, links);
    // When not all fit, the project's own files come before those that git ignores.
    Set<Path> own =
        all.size() <= MAX_FILES
            ? Set.of()
            : Walk.glob(base, input.pattern, true, link -> {}).stream()
                .map(Walk.Found::path)
                .collect(Collectors.toSet());
    List<String> names =
        all.stream()
            .filter(found -> context.mayRead(found.path()))
            .sorted(
                Comparator.comparing((Walk.Found found) -> own.contains(found.path()))
                    .thenComparing(found -> found.attributes().lastModifiedTime())
                    .reversed())
            .map(found -> Disk.shown(context.cwd(), found.path()))
            .toList();
    List<String> shown = names.subList(0, Math.min(MAX_FILES, names.size()));
    return ToolResult.ok(names.isEmpty() ? "No files match." : String.join("\n", shown))
        .and(
            names.size() > MAX_FILES
                ? "["
                    + MAX_FILES
                    + " of "
                    + names.size()
                    + " files. Narrow the pattern or the path.]"
                : "")
        .and(links.remark(context))
        .withData(
            Json.object(
                "filenames",
                shown,
                "numFiles",
                shown.size(),
                "truncated",
                names.size() > MAX_FILES));
  }

  private static Path base(Input input, ToolContext context) {
    return context.resolve(requireNonNullElse(input.path, ""));
  }
}
