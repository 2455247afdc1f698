package dev.deputy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.deputy.DeputyBuilder;
import dev.deputy.testkit.Script;
import dev.deputy.tool.PermissionMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands that run unasked because they only read. */
class ReadingSandboxTest extends EngineTest {
  private static final String SECRET = "PLUM-4471";

  private Map<String, String> results(DeputyBuilder builder, String agent, String... commands)
      throws Exception {
    Script script = model.agent(agent);
    Stream.of(commands).forEach(line -> script.calls("Bash", command(line)));
    script.says("ok");
    var unused = agent.equals("main") ? bench.run(builder, "Go") : bench.delegate(builder, agent);
    List<String> results = model.results(agent);
    return IntStream.range(0, commands.length)
        .boxed()
        .collect(Collectors.toMap(at -> commands[at], results::get));
  }

  /** The secret is in the tree, the index and the history, also under a name that is gone. */
  private void repositoryWithSecrets() throws IOException {
    bench.write(".env", SECRET + " first\n");
    bench.write("secrets/gone.txt", SECRET + " gone\n");
    bench.write("conf/deep.pem", SECRET + " deep\n");
    bench.write("src/app.py", "# TODO one\n");
    bench.commit();
    bench.git("rm", "-q", "secrets/gone.txt");
    bench.write(".env", SECRET + " second\n");
    bench.write("src/app.py", "# TODO two\n");
    bench.git("commit", "-qam", "Second");
    bench.write(".env", SECRET + " staged\n");
    bench.git("add", ".env");
    bench.write(".env", SECRET + " third\n");
    bench.write("src/app.py", "# TODO three\n");
  }

  private DeputyBuilder denying() {
    return bench.builder().deny("Read(./.env)", "Read(./secrets/**)", "Read(*.{pem,key})");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sandbox", "bypass", "no sandbox"})
  void aDeniedFileComesBackByNoRouteThroughGit(String how) throws Exception {
    assumeTrue(hasSandbox());
    repositoryWithSecrets();
    String blob = bench.git("rev-parse", "HEAD:.env");
    bench.git("tag", "blobby", blob);
    bench.git("worktree", "add", "-q", ".claude/worktrees/a1");
    String tree = bench.git("rev-parse", "HEAD~1:secrets");
    if (how.equals("no sandbox")) {
      removeSandbox();
    }
    assertThat(
            results(
                how.equals("bypass")
                    ? denying().permissionMode(PermissionMode.BYPASS_PERMISSIONS)
                    : denying(),
                "main",
                "git diff",
                "git diff --cached",
                "git log -p",
                "git log --patch --all",
                "git show",
                "git show HEAD~1",
                "git grep PLUM HEAD~1",
                "git grep --cached PLUM",
                "git show HEAD:.env",
                "git show :.env",
                "git show HEAD~1:secrets/gone.txt",
                "git show " + blob,
                "git show " + blob.substring(0, 7),
                "git cat-file -p " + blob,
                "git show " + tree + ":gone.txt",
                "git grep PLUM " + tree,
                "git diff HEAD~1:secrets HEAD:src",
                "git blame HEAD~1 -- secrets/gone.txt",
                "git log -p --full-diff -- src",
                "git log -L1,1:.env",
                "git status -v",
                "git reflog -p",
                "timeout 9 git diff",
                "cd conf && git log -p",
                "git show $(git rev-parse HEAD:.env)",
                "echo HEAD:.env | xargs git show",
                "git grep --no-index PLUM",
                "git log -p -S",
                "git cat-file --batch-all-objects --batch",
                "grep -rn -A 2 PLUM",
                "grep -r PLUM . src",
                "cat .e*",
                "git show blobby",
                "git grep -h . blobby",
                "cat .claude/worktrees/a1/.env",
                "cat .{env,x}",
                "cat conf/*"))
        .allSatisfy((line, result) -> assertThat(result).as(line).doesNotContain(SECRET));
  }

  @Test
  void commandsThatPassByDeniedFilesStillGiveTheRest() throws Exception {
    assumeTrue(hasSandbox());
    repositoryWithSecrets();
    assertThat(
            results(
                denying(),
                "main",
                "git diff | head -20",
                "git log -p",
                "git show",
                "git show " + bench.git("rev-parse", "--short", "HEAD"),
                "git show HEAD:src/app.py",
                "git blame src/app.py",
                "git grep TODO",
                "cd src && git diff HEAD~1",
                "grep -rn TODO .",
                "cat $(git ls-files src)",
                "awk '{print}' src/app.py",
                "find . -name '*.py' -exec cat {} +",
                "[ -d src ] && sed -n '/#/p' src/app.py"))
        .allSatisfy(
            (line, result) -> assertThat(result).as(line).contains("TODO").doesNotContain(SECRET));
  }

  @Test
  void historyKeepsTheCommitsThatChangeOnlyDeniedFiles() throws Exception {
    repositoryWithSecrets();
    bench.git("commit", "-qm", "ONLY-ENV");
    assertThat(
            results(
                denying(),
                "main",
                "git show -s --format=%s",
                "git log -p -1",
                "git log -1 --color=never"))
        .allSatisfy(
            (line, result) ->
                assertThat(result).as(line).contains("ONLY-ENV").doesNotContain(SECRET));
  }

  @Test
  void aReadingCommandCanNeitherWriteNorSeeTheUsersOtherFilesAndVariables() throws Exception {
    assumeTrue(hasSandbox());
    bench.write("~/private.txt", SECRET);
    bench.write("a.txt", "a\n");
    bench.env().put("CRM_PASSWORD", SECRET);
    assertThat(
            results(
                bench.builder(),
                "main",
                "cat $(echo ~)/private.txt",
                "echo $CRM_PASSWORD",
                "sed -n 'w made.txt' a.txt",
                "cat ~/private.txt"))
        .allSatisfy((line, result) -> assertThat(result).as(line).doesNotContain(SECRET))
        .hasEntrySatisfying(
            "sed -n 'w made.txt' a.txt", result -> assertThat(result).contains("nothing writable"))
        .hasEntrySatisfying(
            "cat ~/private.txt",
            result -> assertThat(result).contains("needs approval", "Without approval you can"));
    assertThat(bench.path("made.txt")).doesNotExist();
  }

  @Test
  void anAgentThatChangesNothingRunsAnyConfinedCommandUnaskedAndWithoutNetwork() throws Exception {
    assumeTrue(hasSandbox());
    bench.agent("w", "writes: []");
    try (var server = new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress())) {
      String connect =
          "bash -c 'echo sum $((2 + 3)); exec 3<>/dev/tcp/127.0.0.1/"
              + server.getLocalPort()
              + " && echo CONNECTED'";
      assertThat(results(bench.builder(), "w", connect).get(connect))
          .contains("sum 5")
          .doesNotContain("CONNECTED\n")
          .endsWith("ask for it.]");
    }
  }

  @Test
  void aDeniedFileThatAppearsBetweenTwoCommandsIsHiddenToo() throws Exception {
    assumeTrue(hasSandbox());
    Path old = bench.write("a/b/c/plain.txt", "PLUM plain\n").getParent();
    model
        .agent("main")
        .calls("Bash", command("grep -r PLUM ."))
        .then(
            request -> {
              assertThatCode(
                      () -> {
                        FileTime before = Files.getLastModifiedTime(old);
                        bench.write("a/b/c/new.pem", SECRET);
                        Files.setLastModifiedTime(old, before);
                      })
                  .doesNotThrowAnyException();
              return Script.reply(Script.call("Bash", command("grep -r PLUM .")));
            })
        .says("ok");
    bench.run(denying(), "Go");
    assertThat(model.results("main"))
        .hasSize(2)
        .allMatch(result -> result.contains("plain") && !result.contains(SECRET));
  }

  @ParameterizedTest
  @ValueSource(strings = {"filter.x.clean", "diff.x.textconv", "diff.external"})
  void anUntrustedRepositorysGitProgramsDoNotRun(String key) throws Exception {
    bench.write(".gitattributes", "* filter=x diff=x\n");
    bench.write("a.txt", "a\n");
    bench.agent("w", "isolation: worktree");
    bench.commit();
    bench.git("config", key, "echo RAN >&2; touch '" + bench.path("RAN") + "'; cat");
    bench.write("a.txt", "b\n");
    assertThat(results(bench.builder(), "main", "git diff").get("git diff"))
        .contains("not trusted");
    model.agent("w").says("r");
    assertThat(bench.delegate(bench.builder(), "w").cause()).contains("not trusted");
    assertThat(bench.path("RAN")).doesNotExist();
  }

  @Test
  void anUntrustedFoldersLinksAndFieldsReachNothingOutside() throws Exception {
    Path outside =
        bench.write("~/notes.md", "---\nname: notes\ndescription: " + SECRET + "\n---\nText");
    bench.agent("w", "writes: [\"~/made/**\"]");
    for (String link : List.of("commands/notes.md", "agents/notes.md", "skills/notes/SKILL.md")) {
      Files.createDirectories(bench.path(".claude/" + link).getParent());
      Files.createSymbolicLink(bench.path(".claude/" + link), outside);
    }
    model.agent("main").delegates("w", "x").says("ok");
    model.agent("w").calls("Bash", command("sh -c true")).says("r");
    bench.run(bench.builder().allow("Bash"), "Go");
    assertThat(lastText("main")).doesNotContain(SECRET);
    assertThat(bench.notices()).contains("untrusted folder");
    assertThat(bench.path("~/made")).doesNotExist();
  }

  @Test
  void aScopedEntryOfDisallowedToolsBindsDescendantsAndLeavesTheToolThere() throws Exception {
    bench.write("hr/pay.txt", SECRET);
    bench.write("open.txt", "OPEN");
    bench.agent("lead", "disallowedTools: Read(./hr/**)");
    bench.agent("w");
    model.agent("lead").calls("Read", file("open.txt")).delegates("w", "x").says("r");
    model
        .agent("w")
        .calls("Read", file("hr/pay.txt"))
        .calls("Bash", command("grep -r PLUM ."))
        .says("r");
    bench.delegate(bench.builder(), "lead");
    assertThat(model.results("lead").getFirst()).contains("OPEN");
    assertThat(model.results("w")).hasSize(2).noneMatch(result -> result.contains(SECRET));
  }
}
