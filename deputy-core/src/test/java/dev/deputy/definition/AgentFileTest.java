package dev.deputy.definition;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AgentFileTest {
  private static AgentFile parse(String text) {
    return AgentFile.parse(text, new Origin(Origin.Source.PROJECT, "a.md", null), "");
  }

  private static AgentFile withHeader(String lines) {
    return parse("---\nname: a\ndescription: d\n" + lines + "\n---\nBody");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tools: Read, Grep",
        "tools: [Read, Grep]",
        "tools:\n  - Read\n  - Grep",
        "tools:\n\t- Read\n\t- Grep",
        "Tools: Read Grep",
        "allowed-tools: Read，Grep",
        "allowedTools: \"Read, Grep\"",
        "tools：Read、Grep"
      })
  void aToolListIsReadHoweverItIsTyped(String line) {
    assertThat(withHeader(line).definition().tools()).containsExactly("Read", "Grep");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tools: {Read: true}",
        "tools: [Read",
        "tools: Read\ntools: Bash",
        "maxTurns: 0",
        "writes: ['!a']",
        "budget: {euros: 1}",
        "budget: 5",
        "isolation: docker",
        "permissionMode: strict",
        "hooks: {PreToolUse: [{hooks: [{type: command}]}]}",
        "outputSchema: gone.json",
        "  permissionMode: plan",
        "PreToolUse: []"
      })
  void aRestrictionThatCannotBeReadStopsTheAgent(String line) {
    assertThat(withHeader(line).definition()).isNull();
    assertThat(withHeader(line).problems())
        .anyMatch(problem -> problem.severity() == Problem.Severity.ERROR && problem.line() >= 3);
  }

  @Test
  void aDescriptionThatIsNotYamlKeepsItsExamples() {
    AgentDefinition agent =
        parse(
                "---\r\nname: 审查\r\ndescription: Use it. Example: x\r\nuser: \"hi\"\r\nassistant: yes\r\nTools: Read\r\n---\r\nBody")
            .definition();
    assertThat(agent.description()).contains("Example: x", "assistant: yes");
    assertThat(agent.tools()).containsExactly("Read");
  }

  @Test
  void emptyToolsMeansNoneAndUnknownFieldsAreReported() {
    AgentFile file = withHeader("tools:\nmood: calm");
    assertThat(file.definition().tools()).isEmpty();
    assertThat(file.problems())
        .singleElement()
        .extracting(Problem::message)
        .asString()
        .contains("mood");
  }

  @Property(seed = "1", tries = 500)
  void aRestrictionNeverVanishesIntoADescription(
      @ForAll
          @Chars({'a', ' ', ':', '"', '\'', '[', '{', '#', '>', '|', '&', '*', '\\', '-'})
          @StringLength(max = 12)
          String description) {
    AgentDefinition agent =
        parse("---\nname: a\ndescription: " + description + "\ntools: Read\n---\nBody")
            .definition();
    assertThat(agent == null ? List.of("Read") : agent.tools()).containsExactly("Read");
  }

  @Property(seed = "2", tries = 500)
  void anyHeaderLoadsOrSaysWhyNot(@ForAll @StringLength(max = 60) String noise) {
    AgentFile file = withHeader(noise);
    assertThat(file.definition() == null)
        .isEqualTo(
            file.problems().stream()
                .anyMatch(problem -> problem.severity() == Problem.Severity.ERROR));
  }
}
