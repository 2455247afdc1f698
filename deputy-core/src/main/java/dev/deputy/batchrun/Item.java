package dev.deputy.batchrun;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.tables.Header;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One file or row.
 *
 * @param key the same in every run, even if rows are sorted, or rows or unused columns are added
 * @param label what the output calls it: the file's path, or the row's number among the rows
 * @param values what the task's placeholders stand for
 * @param fault why it cannot run; else empty
 */
record Item(String key, JsonNode label, ObjectNode values, @Nullable Path file, String fault) {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{\\s*([^{}]+?)\\s*}}");
  private static final String WHOLE_ROW = "row";

  /** The names that a task uses, apart from the whole row. */
  static List<String> columnsIn(String task) {
    List<String> names =
        PLACEHOLDER.matcher(task).results().map(found -> found.group(1)).distinct().toList();
    if (names.isEmpty()) {
      throw new DeputyException(
          "The task is the same for every item. Put {{path}} in it for files, or {{column}} or {{row}} for rows.");
    }
    return names.stream().filter(name -> !name.equals(WHOLE_ROW)).toList();
  }

  /** One pass, so that a value which looks like a placeholder stays as it is. */
  String fill(String task) {
    if (!fault.isEmpty()) {
      throw new DeputyException(fault);
    }
    return PLACEHOLDER
        .matcher(task)
        .replaceAll(
            found -> {
              String name = found.group(1);
              JsonNode value =
                  values.has(name)
                      ? values.path(name)
                      : values
                          .propertyStream()
                          .filter(member -> Header.isSame(member.getKey(), name))
                          .map(Map.Entry::getValue)
                          .findFirst()
                          .or(
                              () ->
                                  Optional.<JsonNode>of(values)
                                      .filter(unused -> name.equals(WHOLE_ROW)))
                          .orElseThrow(() -> new DeputyException("It has no " + name + "."));
              return Matcher.quoteReplacement(text(value));
            });
  }

  /** A value as a task or a cell shows it. */
  static String text(JsonNode value) {
    return value.isContainer() ? Json.write(value) : requireNonNullElse(Json.text(value), "");
  }

  long modified() {
    return file == null ? 0 : file.toFile().lastModified();
  }

  /** Changes when the file's contents do. */
  String stamp() {
    return file == null ? "" : stamp(file);
  }

  static String stamp(Path file) {
    try (var in = new CheckedInputStream(new FileInputStream(file.toFile()), new CRC32C())) {
      return in.transferTo(OutputStream.nullOutputStream()) + "-" + in.getChecksum().getValue();
    } catch (IOException gone) {
      return "unreadable";
    }
  }
}
