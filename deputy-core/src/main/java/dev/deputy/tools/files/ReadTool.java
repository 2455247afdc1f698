package dev.deputy.tools.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Doc;
import dev.deputy.base.TextFile;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.spi.Documents;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import dev.deputy.util.Modules;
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
import java.util.Optional;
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
      @Doc("Number of lines; default 2000") @Nullable Long limit,
      @Doc("For a PDF, such as 3-5") @Nullable String pages,
      @Doc("Only if text came out garbled") @Nullable String encoding) {}

  private record Extract(Path file, FileTime modified, String text) {}

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "Read",
          "Reads text, a PDF, a Word or Excel file, a notebook or a picture. A long file comes in parts.",
          Input.class,
          Trait.CONCURRENT,
          Trait.SHOWS_FILE);
  private static final long MAX_DOCUMENT_BYTES = 200L << 20;

  private final SeenFiles seen;
  private final IntSupplier maxTokens;

  /** A long document is read in parts, and converted once. */
  private volatile @Nullable Extract last;

  public ReadTool(SeenFiles seen, IntSupplier maxTokens) {
    this.seen = seen;
    this.maxTokens = maxTokens;
  }

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  @Override
  public Effect effect(Input input, ToolContext context) {
    return new Effect.Reads(context.resolve(input.file_path));
  }

  @Override
  public ToolResult run(Input input, ToolContext context) throws IOException {
    Path file = context.resolve(input.file_path);
    BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
    if (!attributes.isRegularFile()) {
      return ToolResult.error(
          file
              + (attributes.isDirectory()
                  ? " is a folder. List it with Glob."
                  : " is not a regular file."));
    }
    seen.note(file);
    FileKind kind;
    boolean far = input.offset != null && input.offset > 10_000 && input.encoding == null;
    try (var in =
        new PushbackInputStream(
            Files.newInputStream(file), far ? FileSearch.BLOCK : FileKind.SIGNATURE)) {
      byte[] start = in.readNBytes(FileKind.SIGNATURE);
      in.unread(start);
      kind = FileKind.of(file, start);
      if (kind == FileKind.TEXT) {
        Charset charset =
            input.encoding == null || input.encoding.isBlank()
                ? TextFile.charsetOf(start)
                : charset(input.encoding);
        long passed =
            far && charset.equals(UTF_8) ? Lines.skipTowards(requireNonNull(input.offset), in) : 0;
        return text(file, page(new InputStreamReader(in, charset), passed, input), input);
      }
    }
    if (attributes.size() > MAX_DOCUMENT_BYTES) {
      return ToolResult.error(file + " is over the limit of 200 MB for a document. Split it.");
    }
    return switch (kind) {
      case PDF -> PdfPages.read(documents(file), file, input.pages, maxTokens.getAsInt());
      case IMAGE -> new ToolResult(documents(file).image(file), false, null);
      case NOTEBOOK ->
          ToolResult.ok(
              page(
                      new StringReader(
                          Notebook.parse(TextFile.read(file, MAX_DOCUMENT_BYTES).text(), file)
                              .render()),
                      input)
                  .describe());
      case OFFICE, TEXT ->
          ToolResult.ok(
              page(new StringReader(converted(file, attributes.lastModifiedTime())), input)
                  .describe());
    };
  }

  private String converted(Path file, FileTime modified) throws IOException {
    Extract extract = last;
    if (extract == null || !extract.file.equals(file) || !extract.modified.equals(modified)) {
      extract = new Extract(file, modified, documents(file).office(file));
      last = extract;
    }
    return extract.text;
  }

  private ToolResult text(Path file, Page asDeclared, Input input) throws IOException {
    Page page = asDeclared;
    String note = "";
    Optional<Documents> documents =
        page.isGarbled() && input.encoding == null
            ? Modules.find(Documents.class)
            : Optional.empty();
    if (documents.isPresent()) {
      Charset charset = documents.get().encoding(file);
      try (var again = new InputStreamReader(Files.newInputStream(file), charset)) {
        page = page(again, input);
      }
      note =
          charset.equals(UTF_8)
              ? ""
              : "[Not UTF-8. Read as "
                  + charset
                  + ", which is a guess: if letters look wrong, pass encoding.]";
    }
    if (page.text().indexOf(0) >= 0) {
      return ToolResult.error(
          file
              + " is not a text file, or is UTF-16 without a byte order mark. For that, pass encoding.");
    }
    return ToolResult.ok(page.describe())
        .and(note)
        .and(
            page.isGarbled()
                ? "[Some bytes do not fit the encoding and show as \uFFFD. Pass encoding, such as windows-1250 or GBK.]"
                : "");
  }

  private static Charset charset(String name) {
    try {
      return Charset.forName(name.strip());
    } catch (IllegalArgumentException e) {
      throw new DeputyException(
          "'" + name + "' is not an encoding. Use one such as windows-1250, GBK or UTF-16LE.", e);
    }
  }

  private static Documents documents(Path file) {
    return Modules.find(Documents.class)
        .orElseThrow(
            () ->
                new DeputyException(
                    "Reading " + file + " needs the deputy-documents module on the class path."));
  }

  private Page page(Reader reader, Input input) throws IOException {
    return page(reader, 0, input);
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
