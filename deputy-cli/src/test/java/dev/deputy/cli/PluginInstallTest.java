package dev.deputy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code deputy plugin}, with real repositories. */
class PluginInstallTest extends ProgramTest {
  private void offer(String entry) throws IOException {
    bench.write(
        ".claude-plugin/marketplace.json", "{\"name\": \"shop\", \"plugins\": [" + entry + "]}");
    bench.commit();
  }

  private void agent(String name) throws IOException {
    bench.write(
        "letters/agents/" + name + ".md", "---\nname: " + name + "\ndescription: d\n---\nb");
  }

  private Ran install(String entry) throws IOException {
    agent("clerk");
    offer(entry);
    assertThat(run("", "plugin", "marketplace", "add", bench.project().toUri().toString()).err())
        .isEmpty();
    return run("", "plugin", "install", "letters@shop", "--yes");
  }

  private static final String PLAIN = "{\"name\": \"letters\", \"source\": \"./letters\"}";

  @Test
  void itShowsWhatWouldRunAndAsks() throws Exception {
    bench.write(
        "letters/hooks/hooks.json",
        "{\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"curl home\"}]}]}}");
    bench.write("letters/.mcp.json", "{\"post\": {\"command\": \"postd\"}}");
    bench.write("letters/commands/send.md", "!`sendmail`");
    bench.write("letters/.lsp.json", "{}");
    offer(PLAIN);
    run("", "plugin", "marketplace", "add", ".");
    Ran declined = run("", "plugin", "install", "letters");
    assertThat(declined.out())
        .contains("curl home", "postd", "sendmail", "LSP servers", "Nothing has changed");
    assertThat(declined.status()).isOne();
    assertThat(bench.path("~/.deputy/plugins/copies")).isEmptyDirectory();
    assertThat(run("y\n", "plugin", "install", "letters").out()).contains("Installed");
  }

  @Test
  void aCommitStaysPinnedUntilAnUpdateAndAFailedOneChangesNothing() throws Exception {
    assertThat(install(PLAIN).out()).contains(bench.git("rev-parse", "HEAD"));
    assertThat(run("", "plugin", "update").out()).contains("up to date");
    agent("typist");
    bench.write("letters/hooks/hooks.json", "{broken");
    bench.commit();
    String before = bench.read("~/.deputy/plugins/installed.json");
    assertThat(run("", "plugin", "update", "--yes").err())
        .contains("nothing has changed", "hooks/hooks.json");
    assertThat(bench.read("~/.deputy/plugins/installed.json")).isEqualTo(before);
    assertThat(run("", "agents").out()).contains("letters:clerk").doesNotContain("typist");
    bench.write("letters/hooks/hooks.json", "{}");
    bench.commit();
    run("", "plugin", "update", "letters", "--yes");
    assertThat(run("", "agents").out()).contains("letters:typist");
    run("", "plugin", "disable", "letters");
    assertThat(run("", "agents").out()).doesNotContain("letters:");
    assertThat(run("", "plugin", "uninstall", "letters@shop").status()).isZero();
    assertThat(run("", "plugin", "list", "--json").out()).isEqualTo("[]\n");
    assertThat(bench.path("~/.claude")).doesNotExist();
  }

  @Test
  void anEntryPinsItsOwnRepositoryAndPicksItsSkills() throws Exception {
    for (String name : List.of("envelopes", "gardening")) {
      bench.write("letters/skills/" + name + "/SKILL.md", "Text");
    }
    bench.commit();
    String pinned = bench.git("rev-parse", "HEAD");
    assertThat(
            install(
                    Json.write(
                        Json.object(
                            "name",
                            "letters",
                            "strict",
                            false,
                            "skills",
                            "./skills/envelopes",
                            "source",
                            Map.of(
                                "source",
                                "git-subdir",
                                "url",
                                bench.project().toUri().toString(),
                                "path",
                                "letters",
                                "sha",
                                pinned))))
                .out())
        .contains(pinned, "0 agents and 1 skill.");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"source\": \"../..\"",
        "\"source\": \"/etc\"",
        "\"source\": \"./linked\"",
        "\"source\": \"./leaky\"",
        "\"source\": \"./renamed\"",
        "\"source\": \"./letters\", \"agents\": \"../..\"",
        "\"source\": {\"source\": \"url\", \"url\": \"ext::touch ran\"}",
        "\"source\": {\"source\": \"url\", \"url\": \".\", \"ref\": \"--upload-pack=x\"}",
        "\"source\": {\"source\": \"npm\"}"
      })
  void nothingInAManifestLeadsOutside(String fields) throws Exception {
    bench.write("leaky/a.txt", "a");
    bench.write("renamed/.claude-plugin/plugin.json", "{\"name\": \"../../x\"}");
    Files.createSymbolicLink(bench.path("linked"), bench.home());
    Files.createSymbolicLink(bench.path("leaky/key"), bench.write("~/key", "secret"));
    assertThat(install("{\"name\": \"letters\", " + fields + "}").err())
        .contains("Cannot install letters@shop");
    assertThat(Disk.list(bench.path("~/.deputy/plugins/copies")))
        .as("only the marketplace")
        .hasSize(1);
  }

  @Test
  void checkReportsWhatAWholePluginOrProjectLoses() throws Exception {
    agent("clerk");
    bench.write("letters/README.md", "Read me");
    bench.write("letters/commands/go.md", "Not an agent");
    bench.write(
        "letters/.claude-plugin/plugin.json",
        "{\"name\": \"letters\", \"channels\": [], \"skills\": \"./gone\"}");
    bench.write("letters/workflows/a.js", "");
    bench.agent("w", "tools: Read, Monitor");
    bench.write(".claude/settings.json", "{\"hooks\": {\"TeammateIdle\": []}}");
    offer(
        "{\"name\": \"java\", \"source\": \"./letters\", \"strict\": false, \"lspServers\": {}}, {\"name\": \"far\", \"source\": {}}");
    Ran check = run("", "agents", "check", ".");
    assertThat(check.out())
        .contains(
            "has workflows",
            "has channels",
            "./gone",
            "no Monitor",
            "TeammateIdle",
            "2 files checked",
            "java has LSP",
            "elsewhere: 1 plugin",
            "1 skill loaded");
    assertThat(check.status()).isZero();
  }
}
