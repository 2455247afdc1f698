package dev.deputy.permission;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.definition.AgentFile;
import dev.deputy.definition.Origin;
import dev.deputy.tool.Effect;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever a model or a file holds gives a result or a clear error. Without JAZZER_FUZZ, only the
 * seeds and earlier finds run.
 */
class ParserFuzzTest {
  @TempDir static Path folder;

  static Stream<byte[]> commandSeeds() {
    return Stream.of(
            "git diff HEAD~1 -- a | head -n 3",
            "cd sub && grep -rn -A 2 x . > out",
            "cat <<'E' | sh -c 'rm -rf \"$HOME\"/{a,b}*'\nx\nE",
            "find . -exec wc {} + ; [ -f a ] || timeout 5 xargs -0 sed -i s/a/b/ `ls`",
            "for f in *; do cp $f ~/x; done")
        .map(line -> line.getBytes(UTF_8));
  }

  static Stream<byte[]> headerSeeds() {
    return Stream.of(
            "---\nname: a\ndescription: b: c\ntools: Read, Bash(git *)\nwrites: [r/**]\nbudget: {usd: 1}\nmaxTurns: 3\n---\nText",
            "---\nname: a\ndescription: b\ntools: Read(a\0b)\noutputSchema: a\0b\nwrites: [\"a\\0\"]\n---\n",
            "\uFEFF---\r\nname: &x a\r\ndescription: >\r\n  b\r\nskills: [*x]\r\nhooks:\r\n  PreToolUse:\r\n    - matcher: Bash\r\n      hooks: [{type: command, command: x}]\r\n---\r\n")
        .map(text -> text.getBytes(UTF_8));
  }

  @MethodSource("commandSeeds")
  @FuzzTest(maxDuration = "3m")
  void commands(byte[] bytes) {
    String line = new String(bytes, UTF_8);
    var working =
        new WorkingFolder(folder, new Host(Map.of(), folder, null, Clock.systemUTC()), null);
    Action action = Action.of("Bash", Json.object("command", line), new Effect.Runs(line), working);
    var anchors = new Rule.Anchors(folder, folder, folder);
    assertThat(action.suggestedRules())
        .allSatisfy(
            rule ->
                assertThat(new Rule(rule, "fuzz", anchors, false).tool())
                    .matches("Bash|Read|Edit"));
    if (action.meansToRead()) {
      assertThat(action.redirected()).isEmpty();
    }
    if (action.isReadOnly()) {
      assertThat(action.meansToRead()).isTrue();
    }
    var unused = action.isCaughtBy(new Rule("Bash(rm *)", "fuzz", anchors, true));
  }

  @MethodSource("headerSeeds")
  @FuzzTest(maxDuration = "3m")
  void headers(byte[] bytes) {
    AgentFile file =
        AgentFile.parse(
            new String(bytes, UTF_8), new Origin(Origin.Source.PROJECT, "a.md", null), "");
    assertThat(file.definition() != null || !file.problems().isEmpty()).isTrue();
  }
}
