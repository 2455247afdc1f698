package dev.deputy.tools.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class SearchPatternTest {
  @Provide
  Arbitrary<String> patterns() {
    return Arbitraries.of(
            "ab",
            "ba",
            "a",
            "ż",
            "b?",
            "a*",
            "b+",
            "|",
            "(ab|c)",
            "[ab]",
            ".",
            "\\.",
            "\\w",
            "\\d",
            "\\d{2}",
            "\\d?",
            "[0-9]{1,2}",
            "a{0,2}",
            "^",
            "$",
            "\\s*",
            "[^a]+",
            "\\W?",
            "\\b",
            "(?:a|1)+",
            "[A-Z]{2,}",
            "(\\w\\.){2}",
            "(?:\\w\\d)+",
            "(\\w)",
            "(\\d\\w)?",
            "(.\\d){1,2}",
            "(?!\\d\\d)",
            "(\\w*)")
        .list()
        .ofMinSize(1)
        .ofMaxSize(5)
        .map(parts -> String.join("", parts));
  }

  @Property(seed = "9", tries = 20_000)
  void theLiteralShortcutNeverSkipsAMatch(
      @ForAll("patterns") String source,
      @ForAll boolean ignoreCase,
      @ForAll @Chars({'a', 'b', 'A', 'c', 'ż', 'Ż', '1', '２', '.'}) @StringLength(min = 1, max = 8)
          String line) {
    var pattern = new SearchPattern(source, ignoreCase, false);
    byte[] bytes = line.getBytes(UTF_8);
    assertThat(
            !pattern.matcher(line, () -> false).find()
                || pattern.candidates(bytes, bytes.length).applyAsInt(0) < bytes.length)
        .isTrue();
  }
}
