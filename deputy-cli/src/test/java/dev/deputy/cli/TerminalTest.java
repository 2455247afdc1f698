package dev.deputy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Disk;
import dev.deputy.testkit.Script;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Drives the real program through a pseudo-terminal, which tmux provides and renders. */
class TerminalTest extends ProgramTest {
  private String tmux(String... arguments) throws Exception {
    return Programs.output(
        inProject(
            Stream.concat(
                    Stream.of("tmux", "-u", "-S", bench.home() + "/tmux"), Stream.of(arguments))
                .toArray(String[]::new)));
  }

  private void open(String... flags) throws Exception {
    Programs.require("tmux");
    tmux(
        "new-session",
        "-d",
        "-x",
        "80",
        "-y",
        "30",
        "bash",
        "-c",
        "before=$(stty -g); "
            + deputy
            + " "
            + String.join(" ", flags)
            + "; echo exit $? $([ $before = $(stty -g) ] && echo restored); cat");
  }

  @AfterEach
  void closeTerminal() throws Exception {
    if (Files.exists(bench.path("~/tmux"))) {
      tmux("kill-server");
    }
  }

  /** A screen sends no event when it changes, so it is read until it shows the text. */
  private String awaitScreen(String text) throws Exception {
    long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
    String screen;
    do {
      screen = tmux("capture-pane", "-p", "-S", "-500");
    } while (!screen.contains(text) && System.nanoTime() < deadline);
    assertThat(screen).contains(text);
    return screen;
  }

  private void press(String shown, String... keys) throws Exception {
    awaitScreen(shown);
    tmux(Stream.concat(Stream.of("send-keys"), Stream.of(keys)).toArray(String[]::new));
  }

  private void enter(String line) throws Exception {
    press(" mode", line, "Enter");
  }

  @Test
  void aDelegationLeavesOneLineAndTheTerminalIsRestored() throws Exception {
    bench.agent("reviewer");
    bench.write("NOISY.txt", "x");
    model
        .agent("main")
        .delegates("reviewer", "Check it")
        .says("| 名称 | Kwota |\n|---|--:|\n| 青山茶行 | 5 zł |\n\n\033[2Jcleared?");
    model.agent("reviewer").calls("Read", Map.of("file_path", "NOISY.txt")).says("r");
    open();
    press("default mode", "@agent-rev", "Tab", "go", "Enter");
    assertThat(awaitScreen("cleared?"))
        .contains(
            "> @agent-reviewer go",
            "✓ reviewer Check it · ",
            "名称     ┃ Kwota",
            "青山茶行 ┃  5 zł",
            "␛[2J")
        .doesNotContain("NOISY");
    enter("/context");
    press("Agents' descriptions", "BTab");
    press("acceptEdits mode", "C-d");
    awaitScreen("exit 0 restored");
  }

  @Test
  void aNestedBackgroundAgentAsksByNameWithADiff() throws Exception {
    bench.agent("lead");
    bench.agent("clerk");
    bench.write("a.txt", "├── old\n");
    model.agent("main").delegatesInBackground("lead", "Lead").says("waiting").says("ALL-DONE");
    model.agent("lead").delegatesInBackground("clerk", "Fix it").says("r");
    model
        .agent("clerk")
        .calls(
            "Edit", Map.of("file_path", "a.txt", "old_string", "├── old", "new_string", "├── new"))
        .calls("Bash", Map.of("command", "touch made"))
        .says("r");
    open();
    enter("Go");
    assertThat(awaitScreen("Yes, once"))
        .contains("clerk (Fix it) asks to use Edit", "1 - ├── old\n   1 + ├── new", "all edits");
    press("Esc backs out", "no 2", "Enter");
    awaitScreen("…");
    press("Esc backs out", "1");
    awaitScreen("Bash(touch made)");
    press("Esc backs out", "4");
    press("do instead", "not today", "Enter");
    awaitScreen("ALL-DONE");
    assertThat(bench.read("a.txt")).isEqualTo("├── new\n");
    assertThat(awaitScreen("ALL-DONE")).containsOnlyOnce("Allowed.");
    assertThat(model.results("clerk").getLast()).contains("not today");
  }

  @Test
  void aForkIsStoppedFromTasks() throws Exception {
    model.agent("main").says("HELLO").says("NOTED");
    model.agent("fork").then(hangs(new CountDownLatch(1)));
    open();
    enter("PRIVATE");
    press("HELLO", "/fork [[fork]] draft", "Enter");
    press("╰ fork", "/tasks", "Enter");
    press("1. fork", "Enter");
    press("Stop it", "3");
    assertThat(awaitScreen("NOTED")).contains("stopped by the user");
    assertThat(model.lastRequest("fork").text()).contains("PRIVATE");
  }

  @Test
  void escInterruptsTheMainAgentAndCtrlCStopsAll() throws Exception {
    bench.agent("w");
    model.agent("main").delegatesInBackground("w", "Slow").then(hangs(new CountDownLatch(1)));
    model.agent("w").then(hangs(new CountDownLatch(1)));
    open();
    enter("Go");
    press("╰ w Slow", "Escape");
    assertThat(awaitScreen("stopped: interrupted")).doesNotContain("✗ w");
    press("╰ w Slow", "C-c");
    press("✗ w Slow · stopped", "C-c");
    press("Ctrl-C again", "C-c");
    awaitScreen("exit 0 restored");
  }

  @Test
  void trustIsAskedAndAnAgentIsDraftedThenEdited() throws Exception {
    bench.write(
        ".claude/settings.json",
        "{\"statusLine\": {\"command\": \"grep -o model | head -1 | tr a-z A-Z\"}}");
    bench.env().put("EDITOR", "sed -i s/Counts/Tallies/");
    model
        .agent("main")
        .says(
            "{\"name\": \"counter\", \"description\": \"Counts: all\", \"tools\": [\"Read\"], \"prompt\": \"Count.\"}");
    open();
    press("Yes, trust it", "2");
    press("MODEL", "/agents", "Enter");
    press("Create one", "1");
    press("What should the agent do", "count things", "Enter");
    press("Keep it?", "1");
    press("Saved", "/agents", "Enter");
    press("counter · project", "2");
    press("Delete", "2");
    press("next delegation", "/agents", "Enter");
    awaitScreen("Tallies: all");
  }

  @Test
  void ctrlCInAnApprovalStopsTheAgentThatKeepsAsking() throws Exception {
    model.agent("main").calls("Bash", Map.of("command", "touch made"));
    open();
    enter("Go");
    press("Yes, once", "C-c");
    awaitScreen("stopped: interrupted");
  }

  @Test
  void editsAndOutputAreShownThenUndoneAndRewound() throws Exception {
    bench.write("a.txt", "old\n");
    model
        .agent("main")
        .calls("Edit", Map.of("file_path", "a.txt", "old_string", "old", "new_string", "new"))
        .calls("Bash", Map.of("command", "seq 101 120 | tee b.txt"))
        .says("FINISHED");
    open("--dangerously-skip-permissions");
    enter("Change it");
    assertThat(awaitScreen("FINISHED"))
        .contains("1 - old\n   1 + new", "120\n", "20 lines in all")
        .doesNotContain("107");
    press("FINISHED", "C-o");
    press("107", "/diff", "Enter");
    press("+++ b/b.txt", "/undo main", "Enter");
    press("Undo it all", "2");
    press("To reverse this", "/undo undo", "Enter");
    press("> /undo undo", "/rewind", "Enter");
    press("1. Change it", "1");
    press("only the conversation", "1");
    press("Undo it all", "2");
    press("Rewound.", "!", "Enter");
    awaitScreen("> Change it!\n\n·");
    assertThat(model.requests("main").get(3).messages()).hasSize(1);
  }

  @Test
  void theInputTakesOwnCommandsFilesPastesAndNewLines() throws Exception {
    bench.write("deep/my report.txt", "PELICAN");
    model.agent("main").says("FINISHED");
    open();
    enter("!echo OWN-$((6*7))");
    press("OWN-42", "half typed", "C-c", "/api/users fails", "C-j", "see @epor", "Tab");
    tmux("set-buffer", "PASTED\n".repeat(30));
    awaitScreen("@\"deep/my report.txt\"");
    tmux("paste-buffer", "-p");
    press("[Paste 1: 30 lines]", "Enter");
    assertThat(awaitScreen("FINISHED")).doesNotContain("PASTED");
    assertThat(model.lastRequest("main").messages().getFirst().text())
        .contains("/api/users fails\nsee @", "PASTED\nPASTED", "OWN-42", "PELICAN")
        .doesNotContain("half typed");
  }

  @Test
  void escGivesBackAQueuedMessage() throws Exception {
    model
        .agent("main")
        .then(
            request ->
                request.text().contains("edited")
                    ? Script.text("FINISHED")
                    : hangs(new CountDownLatch(1)).reply(request));
    open();
    enter("Go");
    press("thinking", "QUEUED", "Enter");
    press("Esc takes it back", "Escape");
    press("stopped: interrupted", " edited", "Enter");
    awaitScreen("FINISHED");
    assertThat(model.lastRequest("main").text())
        .containsOnlyOnce("QUEUED")
        .contains("QUEUED edited");
  }

  @Test
  void resumeOffersAPickerAndLeavingNamesTheSession() throws Exception {
    model.agent("main").says("EARLIER-ANSWER");
    run("", "-p", "Earlier prompt");
    open("--resume");
    press("Earlier prompt", "1");
    assertThat(awaitScreen("EARLIER-ANSWER")).contains("> Earlier prompt");
    press(" mode", "C-d");
    awaitScreen(
        "deputy --resume " + Disk.name(Disk.list(bench.path("~/.deputy/sessions")).getFirst()));
  }

  @Test
  void aDraftIsAppliedAndACommandStoppedFromTheirMenus() throws Exception {
    bench.agent("drafter", "isolation: worktree");
    bench.commit();
    model
        .agent("main")
        .delegates("drafter", "Draft")
        .calls(
            "Bash",
            Map.of("command", "echo SERVING-$((1+1)); sleep 6004", "run_in_background", true))
        .says("FINISHED");
    model
        .agent("drafter")
        .calls("Write", Map.of("file_path", "new.txt", "content", "DRAFTED\n"))
        .says("r");
    open("--dangerously-skip-permissions");
    enter("Go");
    press("FINISHED", "/worktrees", "Enter");
    press("1. drafter", "1");
    press("Apply it", "2");
    press("Applied to", "/tasks", "Enter");
    press("1. $ echo", "1");
    press("SERVING-2", "2");
    assertThat(bench.read("new.txt")).isEqualTo("DRAFTED\n");
    assertThat(model.results("main").getFirst()).contains("not committed");
  }

  @Test
  void anApprovalCanBeSavedForTheProjectOrCoverAllEdits() throws Exception {
    model
        .agent("main")
        .calls("Bash", Map.of("command", "npm test --version || true"))
        .calls("Write", Map.of("file_path", "a", "content", "x"))
        .calls("Write", Map.of("file_path", "b", "content", "x"))
        .says("FINISHED");
    open();
    enter("Go");
    awaitScreen("always in this project");
    press("Esc backs out", "3");
    awaitScreen("all edits");
    press("Esc backs out", "4");
    awaitScreen("FINISHED");
    assertThat(bench.path("b")).exists();
    assertThat(bench.read("~/.deputy/approvals.json")).contains("Bash(npm test *)");
  }

  @Test
  void aPluginIsInstalledAfterAQuestionAndAServerIsTriedAgain() throws Exception {
    bench.write(
        "shop/.claude-plugin/marketplace.json",
        "{\"name\": \"shop\", \"plugins\": [{\"name\": \"post\", \"source\": \"./\"}]}");
    bench.write("shop/commands/send.md", "!`sendmail`");
    bench.write("~/.deputy/mcp.json", "{\"mcpServers\": {\"crm\": {\"command\": \"false\"}}}");
    open();
    enter("/plugin marketplace add shop");
    awaitScreen("Added the marketplace shop");
    enter("/plugin install post");
    awaitScreen("runs `sendmail`");
    press("Yes, install it", "2");
    awaitScreen("Installed post");
    enter("/mcp reconnect crm");
    awaitScreen("the server ended");
  }
}
