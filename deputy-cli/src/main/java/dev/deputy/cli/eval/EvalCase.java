package dev.deputy.cli.eval;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.TextFile;
import dev.deputy.tool.ToolNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import tools.jackson.databind.JsonNode;

/** One file in {@code .claude/evals}. */
record EvalCase(
    String name,
    String prompt,
    @Nullable String agent,
    List<String> allowedTools,
    List<String> delegatesTo,
    List<Pattern> answer,
    Map<String, Pattern> files,
    @Nullable String command,
    @Nullable String judge,
    @Nullable Double maxUsd) {
  private static final List<String> FIELDS = List.of("prompt", "agent", "allowedTools", "expect");
  private static final List<String> EXPECTATIONS =
      List.of("delegatesTo", "answer", "files", "command", "judge", "maxUsd");

  /** A case's text, which knows where its keys are. */
  private record CaseText(Path file, String text) {
    DeputyException fault(String key, String problem) {
      long line =
          Pattern.compile("(?m)(^|[\\s{,])" + Pattern.quote(key) + "\\s*:")
              .matcher(text)
              .results()
              .findFirst()
              .map(found -> text.substring(0, found.end()).lines().count())
              .orElse(1L);
      return new DeputyException(file + ":" + line + ": " + problem + ".");
    }

    void requireKnown(JsonNode object, List<String> known) {
      for (String key : object.propertyNames()) {
        if (!known.contains(key)) {
          throw fault(key, "'" + key + "' is not known here. Use " + String.join(", ", known));
        }
        JsonNode value = object.path(key);
        boolean fits =
            switch (key) {
              case "expect", "files" -> value.isObject() && !value.isEmpty();
              case "maxUsd" -> value.isNumber();
              case "allowedTools", "delegatesTo", "answer" ->
                  !Json.texts(value).isEmpty() && Json.texts(value).size() >= value.size();
              default -> !Json.text(object, key).isBlank();
            };
        if (!fits) {
          throw fault(key, key + " is empty or of the wrong kind. See the example in docs/eval.md");
        }
      }
    }

    Pattern pattern(String key, String regex) {
      try {
        return Pattern.compile(regex, Pattern.MULTILINE | Pattern.UNICODE_CHARACTER_CLASS);
      } catch (PatternSyntaxException e) {
        throw fault(
            key,
            "'"
                + regex
                + "' is not a regular expression ("
                + e.getDescription()
                + "). Put \\ before a special character");
      }
    }
  }

  static EvalCase read(Path file) throws IOException {
    var source = new CaseText(file, TextFile.read(file, 1 << 20).text());
    JsonNode all;
    try {
      all = Json.tree(new Load(LoadSettings.builder().build()).loadFromString(source.text));
    } catch (YamlEngineException e) {
      throw new DeputyException(
          file
              + ":"
              + (e instanceof MarkedYamlEngineException marked
                  ? marked.getProblemMark().map(mark -> mark.getLine() + 1).orElse(1)
                      + ": "
                      + marked.getProblem()
                  : "1: " + e.getMessage())
              + ". Mend the YAML; text with a colon needs quotes.",
          e);
    }
    JsonNode expect = all.path("expect");
    source.requireKnown(all, FIELDS);
    source.requireKnown(expect, EXPECTATIONS);
    if (!all.has("prompt") || expect.isEmpty()) {
      throw source.fault(
          "prompt", "a case needs a prompt, and at least one expectation under expect");
    }
    Map<String, Pattern> files = new LinkedHashMap<>();
    Json.textMap(expect.path("files"))
        .forEach((name, regex) -> files.put(name, source.pattern(name, regex)));
    return new EvalCase(
        Disk.name(file).replaceFirst("\\.\\w+$", ""),
        Json.text(all, "prompt"),
        Json.text(all.path("agent")),
        Json.texts(all.path("allowedTools")).stream()
            .flatMap(list -> ToolNames.split(list).stream())
            .toList(),
        Json.texts(expect.path("delegatesTo")),
        Json.texts(expect.path("answer")).stream()
            .map(regex -> source.pattern("answer", regex))
            .toList(),
        files,
        Json.text(expect.path("command")),
        Json.text(expect.path("judge")),
        expect.has("maxUsd") ? expect.path("maxUsd").doubleValue() : null);
  }

  boolean needsTrust() {
    return !allowedTools.isEmpty() || command != null;
  }
}
