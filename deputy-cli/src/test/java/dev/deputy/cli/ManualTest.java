package dev.deputy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ManualTest {
  private static String squeezed(String code) {
    return code.replaceAll("\\s+", "");
  }

  private static List<Path> pages() {
    return Stream.concat(
            Stream.of("README.md", "CONTRIBUTING.md", "examples/README.md")
                .map(Programs.ROOT::resolve),
            Disk.list(Programs.ROOT.resolve("docs")).stream().filter(Files::isRegularFile))
        .toList();
  }

  @Test
  void everyJavaSnippetIsCodeOfTheExampleProject() throws IOException {
    Path sources = Programs.ROOT.resolve("examples/java-library/src");
    String code =
        squeezed(
            Files.readString(sources.resolve("main/java/com/example/Uses.java"))
                + Files.readString(sources.resolve("main/java/com/example/Serving.java"))
                + Files.readString(sources.resolve("test/java/com/example/UsesTest.java")));
    List<String> snippets = new ArrayList<>();
    for (Path page : pages()) {
      Pattern.compile("(?s)```java\n(.*?)```")
          .matcher(Files.readString(page))
          .results()
          .forEach(found -> snippets.add(found.group(1)));
    }
    assertThat(snippets).isNotEmpty().allMatch(snippet -> code.contains(squeezed(snippet)));
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsSomewhere(Path page) throws IOException {
    assertThat(
            Pattern.compile("]\\(([^)#:]+)[)#]")
                .matcher(Files.readString(page))
                .results()
                .map(link -> page.resolveSibling(link.group(1))))
        .allMatch(Files::exists);
  }
}
