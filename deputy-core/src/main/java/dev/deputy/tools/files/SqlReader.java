package dev.deputy.tools.files;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Markup;
import dev.deputy.base.Text;
import dev.deputy.model.Block;
import dev.deputy.ports.Calls;
import dev.deputy.spi.Modules;
import dev.deputy.spi.Sheets;
import dev.deputy.spi.SqlEngine;
import dev.deputy.tables.CsvFile;
import dev.deputy.tables.Table;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Read's {@code sql}: loads the tables that a query names, and runs it. */
public record SqlReader(Calls calls, SeenFiles seen) {
  private static final Duration TIME_LIMIT = Duration.ofSeconds(30);
  private static final long MAX_MEMORY = 2L << 30;
  private static final int MAX_ROWS = 2000;
  private static final Pattern NAME =
      Pattern.compile(
          "\"((?:[^\"]|\"\")++)\"|(?i:from|join)\\s+'((?:[^']|'')++)'|'(?:[^']|'')*+'|--.*");
  private static final Pattern PATH =
      Pattern.compile("(?is)(.+?\\.(?:csv|tsv|txt|xls[xm]?|ods))(?:#(.+?))?\\+?");

  /** The header's row, if given, is that of the call's own file. */
  ToolResult run(String sql, Path own, @Nullable Long headerRow, int maxTokens, ToolContext context)
      throws IOException, InterruptedException {
    SqlEngine engine =
        Modules.find(SqlEngine.class)
            .orElseThrow(
                () -> new DeputyException("sql needs the deputy-sql module on the class path."));
    Map<String, Table> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String name :
        NAME.matcher(sql)
            .results()
            .flatMap(
                found ->
                    Stream.ofNullable(
                        found.group(1) != null
                            ? found.group(1).replace("\"\"", "\"")
                            : found.group(2)))
            .distinct()
            .toList()) {
      Matcher path = PATH.matcher(name);
      boolean known = path.matches();
      if (known || Disk.name(own).equals(name) || own.toString().endsWith("/" + name)) {
        String written = known ? path.group(1) : name;
        Path file =
            !Files.exists(context.resolve(written)) && own.endsWith(written)
                ? own
                : context.resolve(written);
        // Each file meets the same gates as a Read of it, hooks included.
        String refusal =
            file.equals(own)
                ? null
                : calls
                    .admit(
                        new Block.Call(
                            context.callId() + "-" + tables.size(),
                            "Read",
                            Json.object("file_path", file)),
                        Calls.Asking.USER)
                    .refusal();
        if (refusal != null) {
          return ToolResult.error(written + ": " + refusal);
        }
        tables.put(
            name.replaceFirst("\\+$", ""),
            new Table(
                source(file, file.equals(own) ? headerRow : null),
                known ? path.group(2) : null,
                file.equals(own) ? headerRow : null));
      }
    }
    if (tables.isEmpty()) {
      return ToolResult.error(
          "Name the table by its path in double quotes, as in: select * from \""
              + Disk.shown(context.cwd(), own)
              + "\" limit 5");
    }
    var notes = new StringJoiner("\n");
    try (SqlEngine.Database database = engine.open(MAX_MEMORY)) {
      for (var table : tables.entrySet()) {
        notes.add(table.getValue().load(table.getKey(), database));
      }
      return ToolResult.ok(
              render(
                  database.query(sql, MAX_ROWS, TIME_LIMIT),
                  maxTokens - Text.tokens(notes.toString())))
          .and(notes.toString());
    } catch (IOException e) {
      return ToolResult.error(DeputyException.describe(e)).and(notes.toString());
    }
  }

  private Sheets.Source source(Path file, @Nullable Long headerRow) throws IOException {
    if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()
        || Files.size(file) > 1L << 30) {
      throw new IOException(file + " is not a regular file of at most 1 GB. Split it.");
    }
    if (FileKind.of(file) == FileKind.TEXT) {
      return CsvFile.of(
          file, seen.encodingOf(file, "Read it first, and pass encoding"), List.of(), headerRow);
    }
    return sheets -> {
      if (FileKind.of(file) != FileKind.OFFICE
          || !DocumentModule.neededBy(file).workbook(file, sheets)) {
        throw new IOException(file + " is not a table. sql takes CSV, .xlsx, .xls and .ods.");
      }
    };
  }

  private static String render(SqlEngine.Answer answer, int maxTokens) {
    var text = new StringBuilder(Markup.row(answer.columns()));
    int shown = 0;
    for (int tokens = 0;
        shown < answer.rows().size() && (shown == 0 || tokens < maxTokens * 9 / 10);
        shown++) {
      String row = Markup.row(answer.rows().get(shown));
      tokens += Text.tokens(row) + 1;
      text.append('\n').append(row);
    }
    return text
        + (answer.rows().isEmpty()
            ? "\n(no rows)"
            : answer.more() || shown < answer.rows().size()
                ? "\n[PARTIAL: only the first "
                    + shown
                    + " rows. Aggregate, or go on with order by and offset "
                    + shown
                    + ".]"
                : "");
  }
}
