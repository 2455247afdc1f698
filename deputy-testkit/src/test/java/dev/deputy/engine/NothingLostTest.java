package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.event.Decision;
import dev.deputy.event.Event;
import dev.deputy.stored.Draft;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Edits, searches, commands and drafts lose nothing, and say what they left out. */
class NothingLostTest extends EngineTest {
  private static final String KEY = "sk-test-0123456789abcdef";

  private static Map<String, String> edit(String path, String old, String fresh) {
    return Map.of("file_path", path, "old_string", old, "new_string", fresh);
  }

  private String result(String tool, Map<String, ?> input) throws InterruptedException {
    model.agent("main").calls(tool, input).says("ok");
    bench.run(bypassing(), "Go");
    return model.results("main").getFirst();
  }

  @Test
  void anEditKeepsHardLinksAndTheInode() throws Exception {
    Path file = bench.write("rates.txt", "rate 100\n");
    Files.createLink(bench.path("deployed.txt"), file);
    result("Edit", edit("rates.txt", "100", "2"));
    assertThat(bench.read("deployed.txt")).isEqualTo("rate 2\n");
    assertThat(Disk.list(bench.project())).hasSize(2);
  }

  @Test
  void aMissOnQuotesAndSpacesGivesTheTextToCopy() throws Exception {
    bench.write("letter.md", "We can’t pay 1\u00a0000 „today”.\n");
    assertThat(result("Edit", edit("letter.md", "can't pay 1 000 \"today\"", "x")))
        .contains("U+00A0", "can’t pay 1\u00a0000 „today”");
  }

  @Test
  void nobodyIsAskedAboutAnEditThatCannotApplyUnlessItsFileIsOutside() throws Exception {
    bench.write("a.txt", "one");
    bench.write("~/b.txt", "one");
    model
        .agent("main")
        .calls("Edit", edit("a.txt", "absent", "x"))
        .calls("Write", file("a.txt", "x"))
        .calls("Edit", edit("~/b.txt", "absent", "x"))
        .says("ok");
    bench.run(bench.builder().approver(request -> Decision.deny("no")), "Go");
    assertThat(bench.events(Event.Approval.class))
        .singleElement()
        .matches(asked -> Json.write(asked.call().input()).contains("b.txt"));
  }

  @Test
  void aSavedRuleCountsInLaterSessionsUntilItIsTakenBack() throws Exception {
    model.agent("main").calls("Bash", command("touch made")).says("ok");
    try (Deputy deputy = bench.builder().build()) {
      deputy.newSession().allowAlways(List.of("Bash(touch made)"));
    }
    try (Deputy deputy = bench.builder().build();
        Session session = deputy.newSession()) {
      assertThat(session.run("Go").tally().denied()).isEmpty();
      assertThat(session.revoke("Bash(touch made)")).isTrue();
      assertThat(session.rules()).isEmpty();
      assertThat(deputy.run("Go").tally().denied()).containsKey("Bash");
    }
  }

  @Test
  void theMaskIsNotWrittenOverAKeyAndKeptOutputHoldsNone() throws Exception {
    bench.env().putAll(Map.of("ANTHROPIC_API_KEY", KEY, "OPENAI_API_KEY", "not-needed"));
    bench.write("app.conf", "KEY=" + KEY + "\nnot-needed\n");
    model
        .agent("main")
        .calls("Read", file("app.conf"))
        .calls("Write", file("app.conf", "KEY=[key withheld]\n"))
        .calls("Bash", command("seq 20000; cat app.conf; seq 20000"))
        .says("ok");
    bench.run(bypassing(), "Go");
    assertThat(model.results("main").getFirst()).contains("not-needed").doesNotContain(KEY);
    assertThat(bench.read("app.conf")).contains(KEY);
    Path output = Disk.list(bench.path("~/.deputy/sessions")).getFirst().resolve("output");
    assertThat(Files.readString(Disk.list(output).getFirst()))
        .contains("KEY=[key withheld]")
        .doesNotContain(KEY);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "glob|*.py, *.tsx|b.tsx",
        "glob|*.py *.tsx|b.tsx",
        "glob|./src/*.{ts,tsx}|b.tsx",
        "glob|src/|b.tsx",
        "glob|!*.tsx|Makefile",
        "type|make|Makefile",
        "type|TypeScript|b.tsx",
        "type|cobol|Nothing was searched"
      })
  void grepReadsFiltersAsModelsWriteThem(String field, String filter, String expected)
      throws Exception {
    bench.write("src/b.tsx", "NEEDLE");
    bench.write("Makefile", "NEEDLE");
    assertThat(result("Grep", Map.of("pattern", "NEEDLE", field, filter)))
        .contains(expected)
        .hasLineCount(1);
  }

  @ParameterizedTest
  @CsvSource({"Grep, NEEDLE", "Glob, **/*.md"})
  void aSearchNamesTheLinksThatItDidNotFollow(String tool, String pattern) throws Exception {
    bench.write("store/guide.md", "NEEDLE");
    Files.createSymbolicLink(
        bench.write("site/index.txt", "").resolveSibling("shared"), Path.of("../store"));
    assertThat(result(tool, Map.of("pattern", pattern, "path", "site")))
        .contains("1 link not followed", "site/shared");
  }

  @Test
  void globListsTheProjectsFilesBeforeIgnoredOnes() throws Exception {
    bench.write(".gitignore", "node_modules/\n");
    Files.setLastModifiedTime(bench.write("guide.md", ""), FileTime.fromMillis(0));
    for (int n = 0; n < 110; n++) {
      bench.write("node_modules/" + n + ".md", "");
    }
    assertThat(result("Glob", Map.of("pattern", "**/*.md"))).startsWith("guide.md");
  }

  @ParameterizedTest
  @ValueSource(strings = {"echo third", "sh -c 'echo third'"})
  void aCommandCannotTruncateItsOutputAndHearsOfWhatWasKilled(String last) throws Exception {
    assertThat(result("Bash", command("echo first; echo second > /dev/stderr; sleep 60 & " + last)))
        .startsWith("first\nsecond\nthird")
        .contains("were killed");
  }

  @Test
  void aLongHereDocumentIsWrittenWhole() throws Exception {
    String text = "żółć '合同' $HOME\n".repeat(20_000);
    model
        .agent("main")
        .calls("Bash", command("cat > long.txt <<'END'\n" + text + "END"))
        .says("ok");
    model.contextWindow(2_000_000);
    bench.run(bypassing().deny("Bash(rm *)"), "Go");
    assertThat(bench.read("long.txt")).isEqualTo(text);
  }

  private Draft draftOf(Deputy deputy, String line) throws InterruptedException {
    model.agent("w").calls("Bash", command(line)).says("r");
    deputy.delegate("w", "x");
    assertThat(model.results("w").getFirst()).doesNotStartWith("ERROR");
    return deputy.worktrees().list(bench.project()).getFirst();
  }

  @Test
  void applyBringsInnerRepositoriesAndFilesUnderASubmodule() throws Exception {
    bench.agent("w", "isolation: worktree");
    bench.commit();
    bench.git(
        "update-index",
        "--add",
        "--cacheinfo",
        "160000," + bench.git("rev-parse", "HEAD") + ",vendor");
    bench.git("commit", "-qm", "Submodule");
    Files.createDirectory(bench.path("vendor"));
    try (Deputy deputy = bypassing().build()) {
      deputy
          .worktrees()
          .apply(
              draftOf(
                  deputy,
                  "echo P > vendor/patch.txt; git init -q bare; echo B > bare/b.txt; git init -q app; echo A > app/a.txt; git -C app add .; git -C app commit -qm x; git add app; git commit -qm y"));
    }
    assertThat(
            List.of(
                bench.read("vendor/patch.txt"), bench.read("bare/b.txt"), bench.read("app/a.txt")))
        .containsExactly("P\n", "B\n", "A\n");
  }

  @Test
  void applyMergesAroundUncommittedEditsAndChangesNothingOnAConflict() throws Exception {
    bench.agent("w", "isolation: worktree");
    bench.write("a.txt", "1\n2\n3\n4\n5\n");
    bench.commit();
    try (Deputy deputy = bypassing().build()) {
      Draft draft = draftOf(deputy, "sed -i s/5/five/ a.txt; echo new > new.txt");
      bench.write("a.txt", "1\n2\n3\n4\nmine\n");
      assertThatThrownBy(() -> deputy.worktrees().apply(draft)).hasMessageContaining("a.txt");
      assertThat(bench.path("new.txt")).doesNotExist();
      bench.write("a.txt", "1\n2\nthree\n4\n5\n");
      deputy.worktrees().apply(draft);
    }
    assertThat(bench.read("a.txt")).isEqualTo("1\n2\nthree\n4\nfive\n");
    assertThat(bench.git("diff", "--cached", "--name-only")).isEmpty();
  }

  @Test
  void applyChangesNothingWhileAFolderIsInTheWayAndThenKeepsModesLinksAndForcedFiles()
      throws Exception {
    bench.agent("w", "isolation: worktree");
    bench.write(".gitignore", "*.log\n");
    bench.write("d/x", "x");
    Path file = bench.write("a.txt", "1\n");
    bench.commit();
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    Files.createLink(bench.path("~/link.txt"), file);
    Path inTheWay = bench.write("d/build.log", "");
    try (Deputy deputy = bypassing().build()) {
      Draft draft =
          draftOf(
              deputy,
              "git rm -qr d; echo f > d; echo 2 >> a.txt; echo k > fixture.log; git add -f fixture.log");
      assertThatThrownBy(() -> deputy.worktrees().apply(draft)).hasMessageContaining("d/build.log");
      assertThat(bench.read("a.txt") + bench.read("d/x")).isEqualTo("1\nx");
      Files.delete(inTheWay);
      deputy.worktrees().apply(draft);
    }
    assertThat(bench.read("~/link.txt") + bench.read("d") + bench.read("fixture.log"))
        .isEqualTo("1\n2\nf\nk\n");
    assertThat(Files.getPosixFilePermissions(file)).hasSize(2);
  }

  @Test
  void aWorktreeThatFailsToStartLeavesNothing() throws Exception {
    bench.agent("w", "isolation: worktree");
    bench.write(".gitattributes", "*.md filter=broken\n");
    bench.commit();
    bench.git("config", "filter.broken.clean", "cat");
    bench.git("config", "filter.broken.smudge", "false");
    bench.git("config", "filter.broken.required", "true");
    assertThat(bench.delegate(bypassing(), "w").completed()).isFalse();
    assertThat(bench.git("worktree", "list")).hasLineCount(1);
    assertThat(bench.git("branch", "--list", "deputy/*")).isEmpty();
  }
}
