package dev.deputy.files;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Doc;
import dev.deputy.base.TextFile;
import dev.deputy.model.ToolSpec;
import dev.deputy.tool.Effect;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.jspecify.annotations.Nullable;

/** Reads a file as numbered lines. */
public record ReadTool(SeenFiles seen, int maxTokens) implements Tool<ReadTool.Input> {
  record Input(
      String file_path,
      @Doc("First line, from 1") @Nullable Long offset,
      @Doc("Number of lines; default 2000") @Nullable Long limit) {}

  private static final ToolSpec SPEC =
      ToolSpec.of(
          "Read", "Reads a file as numbered lines. A long file comes in parts.", Input.class);

  @Override
  public ToolSpec spec() {
    return SPEC;
  }

  @Override
  public Class<Input> input() {
    return Input.class;
  }

  @Override
  public boolean concurrent() {
    return true;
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
    try (var in = new PushbackInputStream(Files.newInputStream(file), 2)) {
      byte[] start = in.readNBytes(2);
      in.unread(start);
      Page page = page(new InputStreamReader(in, TextFile.charsetOf(start)), input);
      if (page.text().indexOf(0) >= 0) {
        return ToolResult.error(file + " is not a text file.");
      }
      return ToolResult.ok(page.describe())
          .and(
              page.text().indexOf('\uFFFD') < 0
                  ? ""
                  : "[Some bytes are not UTF-8 and show as \uFFFD.]");
    }
  }

  private Page page(Reader reader, Input input) throws IOException {
    return Page.read(
        reader,
        Math.max(1, requireNonNullElse(input.offset, 1L)),
        input.limit == null || input.limit < 1 ? 2000 : input.limit,
        maxTokens);
  }
}
