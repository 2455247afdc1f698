package dev.deputy.tools.files;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.base.TextFile;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Replaces exact text in a file. */
public record EditTool(SeenFiles seen) implements BuiltInTool<EditTool.Input> {
  record Input(
      String file_path, String old_string, String new_string, @Nullable Boolean replace_all) {}

  private static final List<String> LOOK_ALIKE = List.of("['‘’‚ʼ]", "[\"“”„«»]", "[-‐‑–—−]", "\\h");

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "Edit",
          "Replaces exact text in a file. old_string must occur once, unless replace_all is true. Copy it from Read's output without the line numbers.",
          Input.class);

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  @Override
  public Effect effect(Input input, ToolContext context) {
    return new Effect.Writes(context.resolve(input.file_path));
  }

  @Override
  public ToolResult run(Input input, ToolContext context) throws IOException {
    return FileChange.apply(input.file_path, context, seen, (file, old) -> edit(input, file, old));
  }

  @Override
  public void rehearse(Input input, ToolContext context) throws IOException {
    FileChange.changed(
        Disk.real(context.resolve(input.file_path)), seen, (file, old) -> edit(input, file, old));
  }

  /** Names the place that differs only in characters that look alike. */
  private static String nearMiss(String wanted, String text) {
    String loose =
        wanted
            .codePoints()
            .mapToObj(Character::toString)
            .map(
                each ->
                    LOOK_ALIKE.stream()
                        .filter(each::matches)
                        .findFirst()
                        .orElse(each.equals("\n") ? "\\h*+\r?\n" : Pattern.quote(each)))
            .collect(joining());
    return Pattern.compile(loose.replaceAll("(\\\\h)+(?!\\*)", "\\\\h+"))
        .matcher(text)
        .results()
        .findFirst()
        .map(
            found ->
                "It differs only in quotes, dashes or spaces"
                    + found
                        .group()
                        .codePoints()
                        .filter(c -> c > 127 && wanted.indexOf(c) < 0)
                        .distinct()
                        .mapToObj(" U+%04X"::formatted)
                        .collect(joining())
                    + ". Copy this exactly:\n"
                    + Text.ends(found.group(), 2000))
        .orElse("Read the file and copy the text exactly, with its indentation.");
  }

  private static String edit(Input input, Path file, @Nullable TextFile old) throws IOException {
    if (input.old_string.isEmpty() && (old == null || old.text().isEmpty())) {
      return input.new_string;
    }
    if (old == null) {
      throw new NoSuchFileException(file.toString());
    }
    if (input.old_string.isEmpty() || input.old_string.equals(input.new_string)) {
      throw new IOException("old_string must be non-empty and differ from new_string.");
    }
    String text = old.text();
    // Read shows no carriage returns, so the model's line breaks stand for either kind.
    Matcher match =
        Pattern.compile(
                Arrays.stream(input.old_string.split("\r?\n", -1))
                    .map(Pattern::quote)
                    .collect(joining("\r?\n")))
            .matcher(text);
    long count = match.results().count();
    if (count == 0) {
      throw new IOException(
          "old_string is not in " + file + ". " + nearMiss(input.old_string, text));
    }
    if (count > 1 && !Boolean.TRUE.equals(input.replace_all)) {
      throw new IOException(
          "old_string occurs "
              + count
              + " times in "
              + file
              + ". Add the lines around it, or set replace_all.");
    }
    return match.replaceAll(Matcher.quoteReplacement(old.withLineEndings(input.new_string)));
  }
}
