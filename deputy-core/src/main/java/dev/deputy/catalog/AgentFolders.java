package dev.deputy.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Text;
import dev.deputy.definition.AgentFile;
import dev.deputy.definition.Catalog;
import dev.deputy.definition.Origin;
import dev.deputy.definition.Origin.Source;
import dev.deputy.definition.Problem;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds agent files. A new scan parses only the files that changed. */
public final class AgentFolders {
  /**
   * A folder of agent files.
   *
   * @param owner the project or plugin that it belongs to
   * @param plugin that plugin's name, else empty
   */
  public record Folder(
      Source source, Path path, @Nullable Path owner, String plugin, BooleanSupplier trusted) {
    public Folder(Source source, Path path, @Nullable Path owner, String plugin) {
      this(source, path, owner, plugin, () -> true);
    }

    /** Why this file of the folder may not be read, or null. */
    public @Nullable String refusal(Path file) {
      return owner == null
              || source != Source.PROJECT
              || Disk.real(file).startsWith(requireNonNullElse(Disk.repositoryRoot(owner), owner))
              || trusted.getAsBoolean()
          ? null
          : file
              + " links to a place outside this untrusted folder, so it is not read. Run deputy trust to allow that.";
    }
  }

  private record Parsed(FileTime modified, long size, AgentFile file) {}

  private static final List<String> BUILT_IN =
      List.of("general-purpose", "Explore", "Plan", "statusline-setup", "deputy-guide");

  private final List<AgentFile> fixed = new ArrayList<>();
  private final Consumer<List<AgentFile>> onParsed;
  private Map<Path, Parsed> parsed = Map.of();
  private Catalog catalog = Catalog.of(List.of(), 0);

  /**
   * Scans nothing yet.
   *
   * @param given agents from flags and code
   * @param onParsed hears of the files that each scan read anew
   */
  public AgentFolders(Host host, List<AgentFile> given, Consumer<List<AgentFile>> onParsed) {
    this.onParsed = onParsed;
    fixed.addAll(given);
    for (String name :
        host.isOn("CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS") ? List.<String>of() : BUILT_IN) {
      if (!(host.isOn("CLAUDE_CODE_DISABLE_EXPLORE_PLAN_AGENTS") && name.matches("Explore|Plan"))) {
        fixed.add(
            AgentFile.parse(
                Text.resource(AgentFolders.class, name + ".md"),
                new Origin(Source.BUILT_IN, "built in", null),
                ""));
      }
    }
  }

  /** Reads these folders; within one source, an earlier folder wins. One caller at a time. */
  public Catalog scan(List<Folder> folders) {
    Map<Path, Parsed> now = new LinkedHashMap<>();
    List<AgentFile> fresh = new ArrayList<>();
    for (Folder folder : folders) {
      Consumer<IOException> unreadable =
          fault ->
              fresh.add(
                  AgentFile.failed(
                      new Origin(folder.source, folder.path.toString(), null),
                      Problem.Severity.ERROR,
                      DeputyException.describe(fault)));
      Disk.markdownBelow(folder.path, unreadable)
          .forEach(
              (path, attributes) -> {
                String refusal = folder.refusal(path);
                if (refusal != null) {
                  unreadable.accept(new IOException(refusal));
                  return;
                }
                Parsed known = parsed.get(path);
                if (known == null
                    || !known.modified.equals(attributes.lastModifiedTime())
                    || known.size != attributes.size()) {
                  known =
                      new Parsed(
                          attributes.lastModifiedTime(),
                          attributes.size(),
                          AgentFile.read(
                              path,
                              new Origin(folder.source, path.toString(), folder.owner),
                              prefix(folder, path)));
                  fresh.add(known.file);
                }
                now.putIfAbsent(path, known);
              });
    }
    if (!fresh.isEmpty() || now.size() != parsed.size() || catalog.version() == 0) {
      catalog =
          Catalog.of(
              Stream.concat(now.values().stream().map(Parsed::file), fixed.stream())
                  .sorted(Comparator.comparing(file -> file.origin().source()))
                  .toList(),
              catalog.version() + 1);
      onParsed.accept(fresh);
    }
    parsed = now;
    return catalog;
  }

  /** A plugin's agents are named {@code plugin:subfolder:name}. */
  private static String prefix(Folder folder, Path file) {
    if (folder.plugin.isEmpty()) {
      return "";
    }
    Path subfolder = folder.path.relativize(file).getParent();
    return folder.plugin
        + ":"
        + (subfolder == null ? "" : subfolder.toString().replace('/', ':') + ":");
  }
}
