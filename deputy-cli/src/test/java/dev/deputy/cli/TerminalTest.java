package dev.deputy.cli;

import static org.assertj.core.api.Assertions.assertThat;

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

  private void open() throws Exception {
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
}
