package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.testkit.Script;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is shortened to save tokens must still tell the truth. */
class SavingsLoseNothingTest extends EngineTest {
  private List<String> results(Script script) throws InterruptedException {
    script.says("ok");
    bench.run(bypassing(), "Go");
    return model.results("main");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a.c:1: error: bad",
        "--- FAIL: TestX",
        "npm ERR! gone",
        "not ok 7",
        "Segmentation fault"
      })
  void anErrorInTheMiddleOfLongOutputStays(String error) throws Exception {
    assertThat(
            results(
                    model
                        .agent("main")
                        .calls("Bash", command("seq 9000; echo '" + error + "'; seq 9000")))
                .getFirst())
        .contains(error, "left out");
  }

  @ParameterizedTest
  @ValueSource(strings = {"%s,item,1/12/2026", "%s,45%%", "%s;a;45%%"})
  void rowsThatEndInCarriageReturnsAreNoProgressBar(String row) throws Exception {
    assertThat(
            results(
                    model
                        .agent("main")
                        .calls("Bash", command("printf '" + row + "\\r' $(seq 100 300)")))
                .getFirst())
        .contains("100", "200", "300");
  }

  @Test
  void newLineEndingsAreAChange() throws Exception {
    bench.write("a.txt", "a line of text\n".repeat(200));
    List<String> results =
        results(
            model
                .agent("main")
                .calls("Read", file("a.txt"))
                .calls("Bash", command("sed -i 's/$/\\r/' a.txt"))
                .calls("Read", file("a.txt")));
    assertThat(results.getLast()).contains("line endings").doesNotContain("unchanged");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\\r$",
        "\\p{Han}+",
        "\\p{Greek}",
        "^(\\w+\\.){3}\\w+$",
        "(\\w\\.){2,}\\d",
        "(?:\\w\\.)+\\d",
        "(\\d\\.)?\\d",
        "(?!\\d\\d)\\d"
      })
  void grepFindsWhatRipgrepDoes(String pattern) throws Exception {
    bench.write("a.txt", "合同\r\nσ\na.b.c.1\n");
    assertThat(
            results(
                model
                    .agent("main")
                    .calls("Grep", Map.of("pattern", pattern, "output_mode", "count"))))
        .containsExactly("a.txt:1");
  }
}
