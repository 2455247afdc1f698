package dev.deputy.cli.show;

import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.cli.io.Describe;
import dev.deputy.cli.io.Html;
import dev.deputy.model.Usage;
import dev.deputy.stored.AgentRecord;
import dev.deputy.stored.SessionSummary;
import dev.deputy.stored.Sessions;
import dev.deputy.stored.Step;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** A session as one page that needs no network and runs no script. */
record RunPage(
    Sessions sessions, SessionSummary session, AgentRecord main, PrintWriter out, Host host) {
  /**
   * Tool results share this, so that a browser can still open the page. Prompts and reports are
   * whole.
   */
  private static final int RESULT_CHARS = 20_000_000;

  void write() throws IOException {
    List<AgentRecord> agents = main.tree().toList();
    long span =
        Math.max(1, agents.stream().mapToLong(AgentRecord::ended).max().orElse(0) - main.began());
    long mostRead =
        Math.max(
            1,
            agents.stream()
                .skip(agents.size() > 1 ? 1 : 0)
                .mapToLong(agent -> Math.max(agent.tokensRead(), agent.tokensReturned()))
                .max()
                .orElse(0));
    int eachResult =
        Math.clamp(
            RESULT_CHARS / Math.max(1, agents.stream().mapToInt(AgentRecord::calls).sum()),
            400,
            20_000);
    Usage total = RunTable.total(main);
    print(
        """
        <!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
        <title>%s</title>""",
        session.title());
    out.print("<style>" + Text.resource(RunPage.class, "page.css") + "</style>");
    print(
        "<h1>%s</h1><p class=dim>%s · %s · session %s</p><dl>",
        session.title().isEmpty() ? "A Deputy run" : session.title(),
        session.cwd(),
        Describe.moment(Instant.ofEpochMilli(main.began()), host),
        session.id());
    print(
        "<div><dt>Subagents<dd>%s</div><div><dt>Not completed<dd>%s</div><div><dt>Time<dd>%s</div><div><dt>Tokens<dd>%s</div><div><dt>Cost<dd>%s</div><div><dt>Kept out of the main context<dd>%s</div></dl>",
        Text.grouped(agents.size() - 1),
        agents.stream().skip(1).filter(agent -> !agent.status().matches("completed|idle")).count(),
        Describe.time(span),
        Describe.tokens(total.total()),
        total.cost(),
        Describe.tokens(RunTable.keptOut(main)));
    out.print(
        "<div class='row dim'><span>Agent (open for its transcript)</span><span>Status</span><span>Timeline</span><span><b class=read>Read</b> and <b class=returned>returned</b> tokens</span><span>Cost</span></div>");
    for (AgentRecord agent : agents) {
      print(
          "<details id=\"%s\"><summary class=row><span class=name style=\"padding-left:%sem\" title=\"%s\"><b>%s</b> <span class=dim>%s</span></span><span class=\"%s\">%6$s</span>",
          agent.info().id(),
          agent.info().depth(),
          agent.info().description(),
          agent.info().name(),
          agent.info().description(),
          agent.status());
      print(
          "<span class=chart><span class=track><i class=time style=\"margin-left:%s%%;width:%s%%\"></i></span>%s</span>",
          percent(agent.began() - main.began(), span),
          percent(agent.ended() - agent.began(), span),
          Describe.time(agent.ended() - agent.began()));
      print(
          "<span class=chart><span class=track><i class=read style=\"width:%s%%\"></i><i class=returned style=\"width:%s%%\"></i></span>%s → %s</span><span>%s</span></summary><section>",
          percent(agent.tokensRead(), mostRead),
          percent(agent.tokensReturned(), mostRead),
          Describe.tokens(agent.tokensRead()),
          Describe.tokens(agent.tokensReturned()),
          agent.usage().cost());
      sessions.readSteps(agent.journal(), step -> step(step, eachResult));
      out.print("</section></details>\n");
    }
    out.print(
        "<p class=dim>Read and returned tokens are estimated from the text. Each cost is that agent's own, without its subagents'.</p>");
    if (out.checkError()) {
      throw new IOException("The page could not be written whole. Free some space.");
    }
  }

  private void step(Step step, int eachResult) {
    boolean folded =
        step.kind() == Step.Kind.SETUP
            || (step.kind() == Step.Kind.RESULT && step.text().length() > 300);
    print(
        folded
            ? "<details class=\"%s\"><summary>%s</summary><pre>%s</pre></details>"
            : "<div class=\"%s\"><h2>%s</h2><pre>%s</pre></div>",
        "step " + Json.name(step.kind()),
        step.label(),
        step.kind() == Step.Kind.RESULT ? Text.ends(step.text(), eachResult) : step.text());
  }

  private static double percent(long part, long whole) {
    return Math.clamp(Math.floor(part * 1000.0 / whole) / 10, 0, 100);
  }

  /** Every value is escaped here, so no caller can forget. */
  private void print(String template, Object... values) {
    out.printf(
        template, Stream.of(values).map(value -> Html.escape(String.valueOf(value))).toArray());
  }
}
