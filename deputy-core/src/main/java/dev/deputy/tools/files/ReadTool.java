package dev.deputy.tools.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Disk;
import dev.deputy.base.Doc;
import dev.deputy.base.TextFile;
import dev.deputy.model.Block;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.tables.CsvFile;
import dev.deputy.tables.SheetText;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file of any kind that a model can use: text as numbered lines, documents as text,
 * pictures as they are.
 */
public final class ReadTool implements BuiltInTool<ReadTool.Input> {
  record Input(
      String file_path,
      @Doc("First line, from 1") @Nullable Long offset,
      @Doc("Default 2000 lines") @Nullable Long limit,
      @Doc("Of a PDF: 3-5") @Nullable String pages,
      @Doc("Show those pages") @Nullable Boolean picture,
      @Doc("DuckDB query, as in: select sum(x) from \"a.xlsx#Sheet\"") @Nullable String sql,
      @Nullable String encoding) {}

  private record Extract(Path file, FileTime modified, DocumentText document) {}

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "Read",
          "Reads text, a PDF, an Office file, a mail, a notebook or a picture. A long file comes in parts. To count or add up tables, pass sql.",
          Input.class,
          Trait.CONCURRENT,
          Trait.SHOWS_FILE);

  private final SeenFiles seen;
  private final IntSupplier maxTokens;
  private final Sight sight;
  private final SqlReader sql;
  private final Rereads rereads;

  /** A long document is read in parts, and converted once. */
  private volatile @Nullable Extract last;

  public ReadTool(
      SeenFiles seen, IntSupplier maxTokens, Sight sight, SqlReader sql, Rereads rereads) {
    this.rereads = rereads;
    this.seen = seen;
    this.maxTokens = maxTokens;
    this.sight = sight;
    this.sql = sql;
  }

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  @Override
  public Effect effect(Input input, ToolContext context) {
    return new Effect.Reads(pathOf(input, context));
  }

  /** Models copy a table's name, with its sheet, into the path. */
  private static Path pathOf(Input input, ToolContext context) {
    Path file = context.resolve(input.file_path);
    return input.file_path.contains("#") && !Files.exists(file)
        ? context.resolve(input.file_path.replaceFirst("(?is)(\\.(xls[xm]?|ods))#.*", "$1"))
        : file;
  }

  @Override
  public ToolResult run(Input input, ToolContext context) throws IOException, InterruptedException {
    Path file = pathOf(input, context);
    BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
    if (!attributes.isRegularFile()) {
      return ToolResult.error(
          file
              + (attributes.isDirectory()
                  ? " is a folder. List it with Glob."
                  : " is not a regular file."));
    }
    if (input.encoding != null && !input.encoding.isBlank()) {
      seen.noteEncoding(file, Encoding.named(input.encoding));
    }
    if (input.sql != null && !input.sql.isBlank()) {
      return sql.run(
          input.sql,
          file,
          input.offset == null || input.offset < 2 ? null : input.offset,
          maxTokens.getAsInt(),
          context);
    }
    seen.note(file);
    FileKind kind = FileKind.of(file);
    if (kind != FileKind.TEXT && attributes.size() > DocumentText.MAX_BYTES) {
      return ToolResult.error(file + " is over the limit of 200 MB for a document. Split it.");
    }
    return switch (kind) {
      case TEXT -> text(file, attributes.size(), input, context);
      case PDF ->
          PdfPages.read(
              file, input.pages, Boolean.TRUE.equals(input.picture), maxTokens.getAsInt(), sight);
      case IMAGE -> picture(file);
      case NOTEBOOK ->
          ToolResult.ok(
              page(
                      new StringReader(
                          Notebook.parse(TextFile.read(file, DocumentText.MAX_BYTES).text(), file)
                              .render()),
                      0,
                      input)
                  .describe());
      case OFFICE -> {
        DocumentText document = converted(file, attributes.lastModifiedTime(), context);
        yield document.text().isBlank()
            ? ToolResult.error(
                file + " has no text that can be read. It is empty, or holds only pictures.")
            : ToolResult.ok(
                    describe(
                        file, page(new StringReader(document.text()), 0, input), input, context))
                .and(
                    document.sheets() != null && isFirst(input)
                        ? document.sheets().outline(input.file_path)
                        : "");
      }
    };
  }

  private String describe(Path file, Page page, Input input, ToolContext context) {
    if (input.offset == null && input.limit == null) {
      return rereads.describe(file, page, context.callId());
    }
    // What it last read is now this part, which may differ from the copy.
    rereads.forget(file);
    return page.describe();
  }

  private static boolean isFirst(Input input) {
    return input.offset == null || input.offset <= 1;
  }

  private ToolResult picture(Path file) throws IOException, InterruptedException {
    List<Block> blocks = new ArrayList<>();
    for (Block block : DocumentModule.neededBy(file).image(file)) {
      blocks.add(sight.show(block));
    }
    return new ToolResult(blocks, false, null);
  }

  private DocumentText converted(Path file, FileTime modified, ToolContext context)
      throws IOException {
    Extract extract = last;
    if (extract == null || !extract.file.equals(file) || !extract.modified.equals(modified)) {
      extract =
          new Extract(
              file,
              modified,
              DocumentText.of(file, context.newOutputFile().resolveSibling(Disk.randomId()), true));
      last = extract;
    }
    return extract.document;
  }

  /** UTF-8 is tried first, so that the usual file is opened once and no further than its page. */
  private ToolResult text(Path file, long size, Input input, ToolContext context)
      throws IOException {
    boolean reflowed = Reflowed.suits(file, size);
    Charset chosen = seen.chosenEncoding(file);
    Charset charset = requireNonNullElse(chosen, UTF_8);
    Page page = page(file, charset, reflowed, input);
    if (page.isGarbled() && chosen == null) {
      charset = Encoding.of(file, "Pass encoding");
      page = page(file, charset, reflowed, input);
    }
    if (page.text().indexOf(0) >= 0) {
      return ToolResult.error(file + " is not a text file, or is not in " + charset + ".");
    }
    return ToolResult.ok(describe(file, page, input, context))
        .and(reflowed ? Reflowed.NOTE : "")
        .and(
            page.isGarbled()
                ? "[Some bytes are not " + charset + ", and show as \uFFFD.]"
                : chosen == null && !charset.name().startsWith("UTF")
                    ? "[Read as " + charset + ". If letters look wrong, pass encoding.]"
                    : "")
        .and(
            isFirst(input) && Disk.name(file).matches("(?is).*\\.(csv|tsv|xls)")
                ? outline(file, size, charset, input.file_path)
                : "");
  }

  private static String outline(Path file, long size, Charset charset, String name) {
    var outline = SheetText.outlineOnly();
    try {
      if (size > DocumentText.MAX_BYTES) {
        return "[To count or add up its rows, pass sql.]";
      }
      CsvFile.of(file, charset, List.of(), null).handTo(outline);
      return outline.outline(name);
    } catch (IOException noTable) {
      return "";
    }
  }

  private Page page(Path file, Charset charset, boolean reflowed, Input input) throws IOException {
    boolean far =
        input.offset != null && input.offset > 10_000 && charset.equals(UTF_8) && !reflowed;
    try (var in = new PushbackInputStream(Files.newInputStream(file), far ? FileSearch.BLOCK : 1)) {
      long passed = far ? Lines.skipTowards(requireNonNull(input.offset), in) : 0;
      var reader = new InputStreamReader(in, charset);
      return page(reflowed ? new Reflowed(reader) : reader, passed, input);
    }
  }

  private Page page(Reader reader, long passed, Input input) throws IOException {
    return Page.read(
        reader,
        passed,
        Math.max(1, requireNonNullElse(input.offset, 1L)),
        input.limit == null || input.limit < 1 ? 2000 : input.limit,
        maxTokens.getAsInt());
  }
}
