package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.model.Effort;
import dev.deputy.model.ModelRequest;
import dev.deputy.testkit.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a skill's header and mentions do. */
class SkillFieldsTest extends EngineTest {
  private void skill(String header, String body) throws IOException {
    bench.write(
        ".claude/commands/job.md", "---\ndescription: Does the job\n" + header + "\n---\n" + body);
  }

  @Test
  void allowedToolsCoverSubagentsWithinTheirOwnLimitsAndForOneRun() throws Exception {
    skill("allowed-tools: Write", "Delegate.");
    bench.agent("free");
    bench.agent("bound", "writes: []");
    model
        .agent("main")
        .delegates("free", "a")
        .delegates("bound", "b")
        .says("ok")
        .delegates("free", "c")
        .says("ok");
    model
        .agent("free")
        .then(
            unused ->
                Script.reply(
                    Script.call(
                        "Write", file(Files.exists(bench.path("first")) ? "later" : "first", "x"))))
        .says("r");
    model.agent("bound").calls("Write", file("bound", "x")).says("r");
    try (Deputy deputy = bench.builder().trust(true).build();
        Session session = deputy.newSession()) {
      session.run("/job");
      session.run("Again");
    }
    assertThat(List.of("first", "bound", "later"))
        .filteredOn(name -> Files.exists(bench.path(name)))
        .containsExactly("first");
  }

  @Test
  void modelAndEffortLastForThatPrompt() throws Exception {
    skill("model: ollama/small\neffort: low", "Be brief.");
    model.agent("main").says("ok");
    try (Deputy deputy = bench.builder().provider("ollama", model).build();
        Session session = deputy.newSession()) {
      session.run("/job");
      assertThat(model.lastRequest("main"))
          .extracting(ModelRequest::model, ModelRequest::effort)
          .containsExactly("small", Effort.LOW);
      session.run("Now this");
      assertThat(model.lastRequest("main").model()).isNotEqualTo("small");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void mentionedFilesComeAlongUnlessDeniedOrOutsideWithoutTrust(boolean trusted) throws Exception {
    skill("author: us\ntags: [a]", "Use @style.md, @~/flow.md and @secret.md on @$ARGUMENTS");
    for (String name : List.of("style", "~/flow", "secret", "draft")) {
      bench.write(name + ".md", "TEXT-OF-" + name);
    }
    model.agent("main").says("ok");
    bench.run(bench.builder().trust(trusted).deny("Read(secret.md)"), "/job draft.md");
    assertThat(lastText("main"))
        .contains("TEXT-OF-style", "TEXT-OF-draft")
        .doesNotContain("TEXT-OF-secret");
    assertThat(lastText("main").contains("TEXT-OF-~/flow")).isEqualTo(trusted);
    assertThat(bench.notices()).isEmpty();
  }

  @Test
  void aSkillWithPathsIsOfferedOnceSuchAFileIsRead() throws Exception {
    skill("paths: \"src/**/*.{ts,tsx}\"", "Typed.");
    bench.write("a.txt", "a");
    bench.write("src/ui/b.tsx", "b");
    model.agent("main").calls("Read", file("a.txt")).calls("Read", file("src/ui/b.tsx")).says("ok");
    run();
    assertThat(model.requests("main"))
        .extracting(request -> request.text().contains("Does the job"))
        .containsExactly(false, false, true);
  }

  @Test
  void aHookWithOnceRunsOnce() throws Exception {
    skill(
        "hooks: {PostToolUse: [{hooks: [{type: command, command: 'echo x >> ran', once: true}]}]}",
        "Go.");
    model
        .agent("main")
        .calls("Glob", Map.of("pattern", "a"))
        .calls("Glob", Map.of("pattern", "b"))
        .says("ok");
    bench.run(bypassing(), "/job");
    assertThat(bench.read("ran")).isEqualTo("x\n");
  }

  @Test
  void toolsThatDeputyLacksGetOneNotice() throws Exception {
    bench.agent("w", "tools: Read, TaskUpdate, LSP");
    model.agent("main").delegates("w", "a").delegates("w", "b").says("ok");
    model.agent("w").says("r");
    run();
    assertThat(bench.notices()).containsOnlyOnce("no TaskUpdate, LSP");
  }
}
