package dev.deputy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Every documented member of the last release still links, unless the changelog says what replaced
 * it.
 */
class ReleasedApiTest {
  @Test
  void releasedSignaturesAreStillThere() throws Exception {
    String changelog = Files.readString(Path.of(System.getProperty("deputy.root"), "CHANGELOG.md"));
    Class<?> type = Object.class;
    List<String> missing = new ArrayList<>();
    for (String line :
        Text.resource(getClass(), "released-api.txt")
            .lines()
            .filter(text -> !text.startsWith("#"))
            .toList()) {
      if (!line.startsWith(" ")) {
        type = Class.forName(line);
      } else if (line.startsWith(" - ")) {
        assertThat(changelog).contains(line.substring(line.indexOf('`')));
      } else if (signatures(type).noneMatch(line.strip()::equals)) {
        missing.add(type.getName() + line);
      }
    }
    assertThat(missing).isEmpty();
  }

  private static Stream<String> signatures(Class<?> type) {
    return Stream.of(type.getConstructors(), type.getMethods(), type.getFields())
        .flatMap(Stream::of)
        .map(
            member ->
                member
                    .toString()
                    .replaceAll(
                        "\\b(public|final|abstract|default|synchronized) |\\b[a-z][a-z0-9.]*\\.(?=[A-Z])|\\b[A-Z][\\w$]*\\.(?=\\w+(\\(|$))",
                        ""));
  }
}
