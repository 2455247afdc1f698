package dev.deputy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.SimpleFileServer;
import dev.deputy.event.Outcome;
import dev.deputy.testkit.ScriptedModel;
import dev.deputy.testkit.Workbench;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs each folder of examples/ as it is shipped. */
class ExamplesTest {
  @AutoClose final Workbench bench = new Workbench();
  final ScriptedModel model = bench.model();

  private void copy(String example) throws IOException {
    bench.copy(Programs.ROOT.resolve("examples").resolve(example));
  }

  private Outcome run(String agent) throws InterruptedException {
    Outcome outcome = bench.delegate(bench.builder().trust(true), agent);
    assertThat(bench.notices()).isEmpty();
    assertThat(outcome.completed()).as(outcome.cause()).isTrue();
    return outcome;
  }

  @Test
  void theCodeReviewerSeesTheDiffAndChangesNothing() throws Exception {
    copy("code-reviewer");
    bench.commit();
    bench.write("discount.py", "BROKEN");
    model
        .agent("code-reviewer")
        .calls("Bash", Map.of("command", "git diff HEAD"))
        .calls("Bash", Map.of("command", "git checkout ."))
        .says("r");
    bench.delegate(bench.builder().allow("Bash"), "code-reviewer");
    assertThat(model.results("code-reviewer").getFirst()).contains("+BROKEN");
    assertThat(bench.read("discount.py")).isEqualTo("BROKEN");
  }

  @Test
  void theReconcilerReadsAWindows1250StatementAndWritesOnlyReports() throws Exception {
    copy("invoice-reconciler");
    model
        .agent("invoice-reconciler")
        .calls("Read", Map.of("file_path", "statements/2026-10.csv"))
        .calls("Write", Map.of("file_path", "reports/2026-10.md", "content", "x"))
        .calls("Write", Map.of("file_path", "invoices.csv", "content", "x"))
        .says("r");
    assertThat(run("invoice-reconciler").receipt())
        .contains("files changed: reports/2026-10.md |", "denied: Write x1");
    assertThat(model.results("invoice-reconciler").getFirst())
        .contains("Księgarnia Pod Dębem", "Młyn Śródmieście");
  }

  @Test
  void theAnalystMayOnlySelect() throws Exception {
    Programs.require("sqlite3");
    Programs.require("jq");
    copy("sales-analyst");
    Stream.of(
            "\"DELETE FROM sales\"",
            "\"SELECT 1; DROP TABLE sales\"",
            "\"SELECT $(rm sales.db)\"",
            "\"SELECT 1\"\nrm sales.db",
            "\"SELECT sum(amount) FROM sales\"")
        .forEach(
            query ->
                model
                    .agent("sales-analyst")
                    .calls("Bash", Map.of("command", "sqlite3 -safe -readonly sales.db " + query)));
    model.agent("sales-analyst").says("r");
    assertThat(run("sales-analyst").tally().denied()).containsEntry("Bash", 4);
    assertThat(model.results("sales-analyst").getLast()).isEqualTo("9100");
  }

  @Test
  void theContractReviewerReadsWordAndPdf() throws Exception {
    copy("contract-reviewer");
    model
        .agent("contract-reviewer")
        .calls("Read", Map.of("file_path", "contracts/najem.docx"))
        .calls("Read", Map.of("file_path", "contracts/cleaning.pdf"))
        .says("{\"notice_days\": 90, \"risks\": []}");
    assertThat(run("contract-reviewer").output().path("notice_days").asInt()).isEqualTo(90);
    assertThat(model.results("contract-reviewer").getFirst())
        .contains("# Umowa najmu", "przedłuża się", "|Czynsz|4 800 zł|");
    assertThat(model.results("contract-reviewer").getLast())
        .contains("[Page 2 of 2]\n3. A late payment");
  }

  @Test
  void theResearcherFetchesPagesAsMarkdown() throws Exception {
    copy("market-researcher");
    HttpServer site =
        SimpleFileServer.createFileServer(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            bench.path("site"),
            SimpleFileServer.OutputLevel.NONE);
    site.start();
    try {
      model
          .agent("market-researcher")
          .calls(
              "WebFetch",
              Map.of("url", "http://127.0.0.1:" + site.getAddress().getPort() + "/ledgerly.html"))
          .says("r");
      run("market-researcher");
    } finally {
      site.stop(0);
    }
    assertThat(model.results("market-researcher").getFirst())
        .contains("# Plans\n|Plan|Per month|\n|Solo|~~59 zł~~ 49 zł|")
        .doesNotContain("trackVisitor");
  }

  @Test
  void theExpertRemembers() throws Exception {
    copy("domain-expert");
    model
        .agent("domain-expert")
        .calls(
            "Write",
            Map.of(
                "file_path",
                ".claude/agent-memory/domain-expert/MEMORY.md",
                "content",
                "Money is in grosze"))
        .says("r");
    run("domain-expert");
    run("domain-expert");
    assertThat(model.lastRequest("domain-expert").messages().getFirst().text())
        .contains("Money is in grosze");
  }

  @Test
  void theCrmServerBelongsToItsAgent() throws Exception {
    Programs.require("node");
    copy("crm-agent");
    model.agent("main").delegates("crm", "x").says("ok");
    model.agent("crm").calls("mcp__crm__find_customer", Map.of("name", "Żytko")).says("r");
    bench.run(bench.builder().trust(true), "Go");
    assertThat(model.results("crm").getFirst()).contains("Second oven");
    assertThat(model.lastRequest("main").text()).doesNotContain("find_customer");
    assertThat(ProcessHandle.current().descendants())
        .noneMatch(process -> process.info().commandLine().orElse("").contains("crm-server"));
  }
}
