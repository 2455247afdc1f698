package dev.deputy.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.definition.AgentDefinition;
import dev.deputy.event.Event;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileToolsTest extends EngineTest {
  private String call(String tool, Map<String, ?> input) throws InterruptedException {
    String agent = "a" + model.hashCode() + bench.events(Event.Started.class).size();
    model.agent(agent).calls(tool, input).says("r");
    bench.delegate(bypassing().agent(AgentDefinition.builder(agent, "d", "p").build()), agent);
    return model.results(agent).getFirst();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void anEditKeepsEncodingLineEndingsAndMode(String charset) throws Exception {
    Path file =
        Files.writeString(
            bench.path("a.txt"), "\uFEFFżółć\r\n合同\r\nend\r\n", Charset.forName(charset));
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-x---"));
    call("Edit", Map.of("file_path", "a.txt", "old_string", "żółć\n合同", "new_string", "$1\ntwo"));
    assertThat(Files.readString(file, Charset.forName(charset)))
        .isEqualTo("\uFEFF$1\r\ntwo\r\nend\r\n");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rwxr-x---");
  }

  @Test
  void aChangeThatCouldLoseTextIsRefused() throws Exception {
    bench.write("a.txt", "x x");
    byte[] legacy = "żółć x".getBytes(Charset.forName("windows-1250"));
    Files.write(bench.path("old.txt"), legacy);
    assertThat(call("Edit", Map.of("file_path", "a.txt", "old_string", "x", "new_string", "y")))
        .contains("occurs 2 times");
    assertThat(call("Write", file("a.txt", "new"))).contains("have not read it");
    assertThat(call("Edit", Map.of("file_path", "old.txt", "old_string", "x", "new_string", "y")))
        .contains("not UTF-8");
    assertThat(bench.read("a.txt")).isEqualTo("x x");
    assertThat(bench.path("old.txt")).hasBinaryContent(legacy);
  }

  @Test
  void readPagesThroughALongFile() throws Exception {
    bench.write(
        "a.txt", IntStream.rangeClosed(1, 5000).mapToObj(n -> "line" + n).collect(joining("\r\n")));
    assertThat(call("Read", file("a.txt"))).startsWith("1\tline1\n").endsWith("offset 2001.]");
    assertThat(call("Read", Map.of("file_path", "a.txt", "offset", 5000)))
        .isEqualTo("5000\tline5000\n");
    assertThat(call("Read", Map.of("file_path", "a.txt", "offset", 6000)))
        .contains("only 5,000 lines");
    bench.write(
        "far.txt",
        IntStream.rangeClosed(1, 50_000).mapToObj(n -> "żółć 50%\r" + n + "\n").collect(joining()));
    assertThat(call("Read", Map.of("file_path", "far.txt", "offset", 43_210, "limit", 1)))
        .startsWith("43210\tżółć 50%43210\n");
    assertThat(call("Grep", Map.of("pattern", "43210", "output_mode", "content")))
        .startsWith("far.txt:43210:");
    bench.write("mac.txt", "one\rtwo\r");
    assertThat(call("Read", file("mac.txt"))).isEqualTo("1\tone\n2\ttwo\n");
    assertThat(call("Read", file("none"))).contains("none does not exist");
  }

  @Test
  void grepHonoursGitignoreAndGlobFindsByName() throws Exception {
    bench.write(".gitignore", "out/\n");
    bench.write("out/a.txt", "Needle");
    bench.write("src/b.txt", "one\nNeedle żółć\nthree\n");
    bench.write("src/c.py", "needle");
    assertThat(call("Grep", Map.of("pattern", "Needle"))).isEqualTo("src/b.txt");
    assertThat(
            call(
                "Grep",
                Map.of("pattern", "needle", "-i", true, "type", "py", "output_mode", "count")))
        .isEqualTo("src/c.py:1");
    assertThat(call("Grep", Map.of("pattern", "ż\\w+", "-B", 1, "output_mode", "content")))
        .isEqualTo("src/b.txt-1-one\nsrc/b.txt:2:Needle żółć");
    assertThat(call("Grep", Map.of("pattern", "one.*three", "multiline", true)))
        .isEqualTo("src/b.txt");
    assertThat(call("Grep", Map.of("pattern", "("))).contains("not a valid regular expression");
    assertThat(call("Glob", Map.of("pattern", "**/*.txt")).lines())
        .containsExactlyInAnyOrder("out/a.txt", "src/b.txt");
  }

  @Test
  void longCommandOutputIsCutAndKeptWhole() throws Exception {
    String result = call("Bash", command("seq 100000; exit 3"));
    assertThat(result)
        .startsWith("ERROR: 1\n")
        .contains("100000", "[Exit code 3]")
        .hasSizeLessThan(12_000);
    assertThat(
            Files.readAllLines(Path.of(result.replaceFirst("(?s).*output is in (\\S+)].*", "$1"))))
        .hasSize(100_000);
  }

  @Test
  void aTimeoutEndsTheWholeProcessTree() throws Exception {
    assertThat(
            call(
                "Bash",
                Map.of(
                    "command",
                    "trap '' TERM; setsid sleep 600 & echo $! > pid; wait",
                    "timeout",
                    500)))
        .contains("timed out");
    ProcessHandle.of(Long.parseLong(bench.read("pid").strip()))
        .filter(process -> process.info().command().isPresent())
        .ifPresent(process -> process.onExit().join());
  }
}
