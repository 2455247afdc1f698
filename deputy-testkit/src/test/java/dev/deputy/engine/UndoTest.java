package dev.deputy.engine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.Disk;
import dev.deputy.event.Checkpoint;
import dev.deputy.event.Outcome;
import dev.deputy.model.Message;
import dev.deputy.stored.AgentChanges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeing and taking back one agent's changes. */
class UndoTest extends EngineTest {
  private Deputy deputy;
  private Session session;

  @BeforeEach
  void open() throws IOException {
    bench.agent("fixer");
    bench.agent("scribe");
    bench.write("a.txt", "1\n2\n3\n4\n5");
    deputy = bypassing().deny("Read(./private.txt)").build();
    session = deputy.newSession();
  }

  @AfterEach
  void close() {
    deputy.close();
  }

  private AgentChanges changes() {
    return deputy.sessions().changes(session.folder(), bench.project());
  }

  private Outcome fixerRuns(String line) throws Exception {
    model.agent("fixer").calls("Bash", command(line)).says("r");
    return session.delegate("fixer", "x").get();
  }

  @Test
  void undoTakesBackAnAgentAndItsChildAroundLaterEditsAndCanBeUndone() throws Exception {
    Files.setPosixFilePermissions(
        bench.write("bin/gone.sh", "żółć\n"), PosixFilePermissions.fromString("rwxr-x---"));
    model.agent("scribe").calls("Write", file("notes.txt", "NOTES")).says("r");
    model
        .agent("fixer")
        .calls("Edit", Map.of("file_path", "a.txt", "old_string", "1", "new_string", "one"))
        .calls("Bash", command("sh -c 'rm -r bin; printf \"\\0\" > made.bin; ln -s a.txt link'"))
        .delegates("scribe", "y")
        .says("r");
    assertThat(session.delegate("fixer", "x").get().tally().changed())
        .containsExactlyInAnyOrder("a.txt", "bin/gone.sh", "made.bin", "link", "notes.txt");
    bench.write("a.txt", "one\n2\n3\n4\nmine");
    assertThat(changes().diff("fixer"))
        .contains("-1\n+one\n", "-żółć", "+NOTES", "Binary files differ")
        .doesNotContain("mine");
    assertThat(changes().diff("scribe")).contains("+NOTES").doesNotContain("a.txt");
    assertThat(changes().inferred("fixer"))
        .extracting(Disk::name)
        .containsExactlyInAnyOrder("gone.sh", "made.bin", "link");

    changes().undo("fixer");
    assertThat(bench.read("a.txt")).isEqualTo("1\n2\n3\n4\nmine");
    assertThat(bench.path("bin/gone.sh")).isExecutable().hasContent("żółć");
    assertThat(Disk.list(bench.project()))
        .extracting(Disk::name)
        .containsExactly(".claude", "a.txt", "bin");
    assertThat(changes().undo("fixer")).isEmpty();
    model.agent("main").says("ok");
    session.run("Go on");
    assertThat(lastText("main")).contains("undid the changes of fixer");

    changes().undo("undo");
    assertThat(bench.read("link")).isEqualTo("one\n2\n3\n4\nmine");
    assertThat(bench.read("notes.txt")).isEqualTo("NOTES");
  }

  @Test
  void aConflictNamesItsFileAndChangesNothing() throws Exception {
    fixerRuns("sed -i s/3/three/ a.txt; touch new.txt");
    bench.write("a.txt", "1\n2\nmine\n4\n5");
    assertThatThrownBy(() -> changes().undo("fixer")).hasMessageContaining("a.txt (it was changed");
    assertThat(bench.path("new.txt")).exists();
  }

  @ParameterizedTest
  @ValueSource(strings = {"rm .gitignore", "mv data.db data.txt", "mv ~/data.txt ."})
  void aFileThatOnlyLooksNewIsNeverDeleted(String line) throws Exception {
    bench.write(".gitignore", "data.db\n");
    for (String name : List.of("data.db", "~/data.txt")) {
      bench.write(name, "MINE");
    }
    // The first command's scan and run put these files' birth well in the past.
    model.agent("scribe").calls("Bash", command("sh -c 'sleep 0.05'")).says("r");
    session.delegate("scribe", "y").get();
    fixerRuns(line);
    assertThatThrownBy(() -> changes().undo("fixer")).hasMessageContaining("data.");
  }

  @Test
  void aRenamedFolderComesBack() throws Exception {
    bench.write("r/.gitignore", "*.log\n");
    fixerRuns("mv r q");
    changes().undo("fixer");
    assertThat(bench.read("r/.gitignore")).isEqualTo("*.log\n");
    assertThat(bench.path("q/.gitignore")).doesNotExist();
  }

  @Test
  void aFileThatBecameAFolderComesBackUnlessTheUserPutSomethingThere() throws Exception {
    fixerRuns("rm a.txt; mkdir a.txt; echo x > a.txt/b");
    assertThat(changes().diff("fixer")).contains("--- a/a.txt\n+++ /dev/null");
    Path mine = bench.write("a.txt/mine", "x");
    assertThatThrownBy(() -> changes().undo("fixer")).hasMessageContaining("a.txt (something else");
    Files.delete(mine);
    changes().undo("fixer");
    assertThat(bench.read("a.txt")).startsWith("1\n2");
    changes().undo("undo");
    assertThat(bench.read("a.txt/b")).isEqualTo("x\n");
  }

  @Test
  void aDeniedFileIsNotCopied() throws Exception {
    bench.write("private.txt", "PLUM");
    fixerRuns("touch new.txt");
    assertThat(Disk.list(session.folder().resolve("changes")))
        .isNotEmpty()
        .allSatisfy(file -> assertThat(file).content(ISO_8859_1).doesNotContain("PLUM"));
  }

  @Test
  void commandsThatOverlapAreNotUndone() throws Exception {
    Path pipes = bench.home();
    assertThat(new ProcessBuilder("mkfifo", pipes + "/go", pipes + "/done").start().waitFor())
        .isZero();
    model
        .agent("scribe")
        .calls("Bash", command("cat ~/go; touch theirs.txt; echo > ~/done"))
        .says("r");
    CompletableFuture<Outcome> other = session.delegate("scribe", "y");
    fixerRuns("echo > ~/go; cat ~/done");
    other.get();
    assertThatThrownBy(() -> changes().undo("fixer"))
        .hasMessageContaining("theirs.txt (another agent's command");
  }

  @Test
  void rewindTakesBackFilesAndWordsButKeepsFactsLimitsAndSpending() throws Exception {
    model.agent("main").says("first").delegates("fixer", "x").says("SECOND-ANSWER");
    model.agent("fixer").calls("Bash", command("echo new > a.txt")).says("r");
    session.run("ONE");
    bench.write("CLAUDE.md", "A-LATER-RULE");
    session.run("TWO");
    session.deny(List.of("Agent"));
    long spent = session.spent().total();
    assertThat(session.checkpoints()).extracting(Checkpoint::prompt).containsExactly("ONE", "TWO");
    assertThat(session.rewind(session.checkpoints().getLast(), true))
        .containsExactly(bench.path("a.txt"));
    assertThat(bench.read("a.txt")).startsWith("1\n2");
    session.close();
    session = deputy.resume(session.id());
    assertThat(session.isUnfinished()).isFalse();
    assertThat(session.spent().total()).isEqualTo(spent);
    session.run("THREE");
    assertThat(lastText("main"))
        .contains("ONE", "first", "A-LATER-RULE", "THREE")
        .doesNotContain("TWO", "SECOND-ANSWER");
    assertThat(model.requests("fixer")).hasSize(2);
    session.rewind(session.checkpoints().getFirst(), false);
    session.run("FOUR");
    assertThat(model.lastRequest("main").messages())
        .singleElement()
        .extracting(Message::text)
        .asString()
        .contains("Working folder", "A-LATER-RULE", "FOUR")
        .doesNotContain("ONE");
  }

  @Test
  void aRewindThatCannotRestoreAFileKeepsTheConversation() throws Exception {
    model.agent("main").calls("Bash", command("echo new > a.txt")).says("ok");
    session.run("ONE");
    bench.write("a.txt", "mine\n");
    assertThatThrownBy(() -> session.rewind(session.checkpoints().getFirst(), true))
        .hasMessageContaining("a.txt");
    assertThat(session.checkpoints()).hasSize(1);
  }

  @Test
  void whatVerifyChangesIsUndoneToo() throws Exception {
    bench.agent("fixer", "verify: echo formatted > a.txt");
    fixerRuns("ls");
    changes().undo("fixer");
    assertThat(bench.read("a.txt")).startsWith("1\n2");
  }
}
