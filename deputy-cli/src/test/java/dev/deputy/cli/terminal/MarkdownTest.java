package dev.deputy.cli.terminal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.jline.utils.AttributedString;
import org.junit.jupiter.api.Test;

class MarkdownTest {
  @Test
  void wrappingLosesNothingAndFitsTheWidth() {
    var random = new Random(1);
    List<String> pieces =
        List.of("word", " ", " ", "合同", "żółć", "\n", "averyveryverylongword", "😀");
    for (int round = 0; round < 500; round++) {
      String text = random.ints(20, 0, pieces.size()).mapToObj(pieces::get).collect(joining());
      int width = 4 + random.nextInt(20);
      List<AttributedString> lines = Styled.wrap(Styled.of(text, Styled.PLAIN), width);
      assertThat(lines).as(text).allMatch(line -> line.columnLength() <= width);
      assertThat(String.join("", lines)).isEqualToIgnoringWhitespace(text);
    }
  }

  @Test
  void boldTextMayEndInChinesePunctuation() {
    assertThat(Markdown.render("**注意：**这是重点", 40).getFirst()).hasToString("注意：这是重点");
  }

  @Test
  void anEscapeWrittenAsAnEntityIsShownToo() {
    assertThat(Markdown.render("1. a &#27;[2J\n   - [b](http://x)", 40))
        .extracting(AttributedString::toString)
        .containsExactly("1. a ␛[2J", "   • b (http://x)");
  }
}
