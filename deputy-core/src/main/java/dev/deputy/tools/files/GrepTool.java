package dev.deputy.tools.files;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Disk;
import dev.deputy.base.Doc;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import dev.deputy.util.Walk;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Searches the contents of files. */
public record GrepTool(TextCache cache) implements BuiltInTool<GrepTool.Input> {
  enum Output {
    FILES_WITH_MATCHES,
    CONTENT,
    COUNT
  }

  record Input(
      @Doc("Regex") String pattern,
      @Nullable String path,
      @Doc("Such as *.{ts,tsx}") @Nullable String glob,
      @Doc("Such as py") @Nullable String type,
      @Doc("Default files_with_matches") @Nullable Output output_mode,
      @Doc(name = "-i", value = "Ignore case") @Nullable Boolean ignoreCase,
      @Doc(name = "-n", value = "Line numbers; default true") @Nullable Boolean numbers,
      @Doc(name = "-o", value = "Only the match") @Nullable Boolean onlyMatch,
      @Doc(name = "-A") @Nullable Integer after,
      @Doc(name = "-B") @Nullable Integer before,
      @Doc(name = "-C", value = "Lines around") @Nullable Integer around,
      @Nullable Integer context,
      @Doc("Default 250") @Nullable Integer head_limit,
      @Nullable Integer offset,
      @Nullable Boolean multiline) {}

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
              "Grep",
              "Searches the contents of files, documents too. Skips what .gitignore names.",
              Input.class,
              Trait.CONCURRENT)
          .hiding("-n", "context");
  private static final int MAX_ROWS = 5000;
  private static final int MAX_CHARS = 30_000;
  private static final int BATCH = 2048;
  private static final ThreadLocal<byte[]> SCRATCH =
      ThreadLocal.withInitial(() -> new byte[FileSearch.BLOCK]);
  private static final Duration TIME_LIMIT = Duration.ofSeconds(60);

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  @Override
  public Effect effect(Input input, ToolContext context) {
    return new Effect.Reads(context.resolve(requireNonNullElse(input.path, "")));
  }

  @Override
  public ToolResult run(Input input, ToolContext context) throws IOException {
    Output output = requireNonNullElse(input.output_mode, Output.FILES_WITH_MATCHES);
    int limit =
        input.head_limit == null
            ? 250
            : input.head_limit <= 0 ? MAX_ROWS : Math.min(input.head_limit, MAX_ROWS);
    int offset = Math.clamp(requireNonNullElse(input.offset, 0), 0, 100_000);
    FileSearch.Query query = query(input, output, offset + limit + 1);
    var links = new SkippedLinks();
    List<Walk.Found> files = files(input, context, links);
    if (files.isEmpty()) {
      return ToolResult.ok(
              "Nothing was searched: no file there "
                  + (input.glob == null && input.type == null ? "is" : "fits the filter and is")
                  + " both readable and outside .gitignore. To search an ignored file or folder, give it as the path.")
          .and(links.remark(context));
    }
    List<String> rows = new ArrayList<>();
    List<String> unsearched = new ArrayList<>();
    List<String> matched = new ArrayList<>();
    for (int from = 0; from < files.size() && rows.size() <= offset + limit; from += BATCH) {
      List<Walk.Found> batch = files.subList(from, Math.min(files.size(), from + BATCH));
      List<FileMatches> searches = search(batch, query);
      for (int i = 0; i < batch.size(); i++) {
        FileMatches search = searches.get(i);
        if (search.count() == 0 && search.skipped() == null) {
          continue;
        }
        String name = Disk.shown(context.cwd(), batch.get(i).path());
        if (search.skipped() != null
            && (!search.skipped().equals(FileSearch.BINARY) || files.size() == 1)) {
          unsearched.add(name + " (" + search.skipped() + ")");
        }
        if (search.count() > 0) {
          matched.add(name);
        }
        if (output == Output.CONTENT) {
          addLines(
              name,
              search,
              query.before() + query.after() > 0,
              !Boolean.FALSE.equals(input.numbers),
              rows);
        } else if (search.count() > 0) {
          rows.add(
              output == Output.COUNT
                  ? name + ":" + search.count()
                  : (name
                          + " "
                          + (search.lines().isEmpty()
                              ? ""
                              : search.placeOf(search.lines().getFirst())))
                      .stripTrailing());
        }
      }
    }
    ToolResult page = page(rows, offset, limit);
    return page.withData(
            Json.object(
                "mode",
                output,
                "filenames",
                matched,
                "numFiles",
                matched.size(),
                "content",
                output == Output.FILES_WITH_MATCHES ? null : page.text()))
        .and(links.remark(context))
        .and(
            unsearched.isEmpty()
                ? ""
                : "["
                    + Text.count(unsearched.size(), "file")
                    + " not searched; use Read: "
                    + Text.line(String.join(", ", unsearched), 400)
                    + "]");
  }

  private List<FileMatches> search(List<Walk.Found> batch, FileSearch.Query query)
      throws IOException {
    try {
      List<FileMatches> searches =
          batch.parallelStream()
              .filter(unused -> !query.giveUp().getAsBoolean())
              .map(file -> FileMatches.of(file, query, cache, SCRATCH.get()))
              .toList();
      if (query.giveUp().getAsBoolean()) {
        throw new InterruptedIOException(
            "The search took too long. Narrow the path, or try again: the text of documents is kept.");
      }
      return searches;
    } catch (StackOverflowError e) {
      throw new IOException(
          "The pattern repeats a group too often. Use a character class instead.", e);
    }
  }

  private static FileSearch.Query query(Input input, Output output, int rows) {
    boolean multiline = Boolean.TRUE.equals(input.multiline);
    boolean content = output == Output.CONTENT;
    int around = requireNonNullElse(input.around, requireNonNullElse(input.context, 0));
    Thread caller = Thread.currentThread();
    long deadline = System.nanoTime() + TIME_LIMIT.toNanos();
    return new FileSearch.Query(
        new SearchPattern(input.pattern, Boolean.TRUE.equals(input.ignoreCase), multiline),
        multiline,
        Boolean.TRUE.equals(input.onlyMatch),
        content ? Math.clamp(requireNonNullElse(input.before, around), 0, MAX_ROWS) : 0,
        content ? Math.clamp(requireNonNullElse(input.after, around), 0, MAX_ROWS) : 0,
        content ? rows : 0,
        content ? rows : output == Output.COUNT ? Integer.MAX_VALUE : 1,
        () -> caller.isInterrupted() || System.nanoTime() - deadline > 0);
  }

  private static List<Walk.Found> files(Input input, ToolContext context, SkippedLinks links)
      throws IOException {
    Path root = context.resolve(requireNonNullElse(input.path, "")).toRealPath();
    BasicFileAttributes attributes = Files.readAttributes(root, BasicFileAttributes.class);
    if (attributes.isRegularFile()) {
      return List.of(new Walk.Found(root, attributes));
    }
    List<Walk.Found> found =
        Walk.files(
            root,
            Integer.MAX_VALUE,
            true,
            FileFilter.of(input.type, input.glob, List.of(root, context.cwd())),
            links);
    found.stream()
        .filter(file -> file.attributes().isSymbolicLink())
        .map(Walk.Found::path)
        .forEach(links);
    return found.stream()
        .filter(file -> file.attributes().isRegularFile() && context.mayRead(file.path()))
        .toList();
  }

  private static void addLines(
      String name, FileMatches found, boolean separate, boolean numbers, List<String> rows) {
    long previous = -1;
    for (FileSearch.Line line : found.lines()) {
      if (separate && !rows.isEmpty() && line.number() > previous + 1) {
        rows.add("--");
      }
      String mark = line.match() ? ":" : "-";
      rows.add(
          name + mark + (numbers ? line.number() + mark : "") + found.placeOf(line) + line.text());
      previous = line.number();
    }
  }

  private static ToolResult page(List<String> rows, int offset, int limit) {
    var text = new StringJoiner("\n");
    int end = offset;
    while (end < Math.min(rows.size(), offset + limit) && text.length() < MAX_CHARS) {
      text.add(rows.get(end++));
    }
    return ToolResult.ok(
            end > offset ? text.toString() : rows.isEmpty() ? "No matches." : "No more matches.")
        .and(end < rows.size() ? "[More follow. Go on with offset " + end + ".]" : "");
  }
}
