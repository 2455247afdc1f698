package dev.deputy.cli.show;

import dev.deputy.base.Text;
import dev.deputy.cli.io.Describe;
import dev.deputy.cli.io.Table;
import dev.deputy.model.Usage;
import dev.deputy.stored.AgentRecord;

/** A session's agents as a table, with the totals. */
public final class RunTable {
  private RunTable() {}

  /** The brief form fits 80 columns: it has no ids or tasks, and only the first rows. */
  public static String of(AgentRecord main, boolean brief) {
    var table =
        new Table()
            .row(
                "AGENT",
                "STATUS",
                "TIME",
                "TOKENS",
                "COST",
                "KEPT OUT",
                brief ? "" : "ID",
                brief ? "" : "TASK");
    main.tree()
        .limit(brief ? 40 : Long.MAX_VALUE)
        .forEach(
            agent ->
                table.row(
                    "  ".repeat(agent.info().depth()) + agent.info().name(),
                    agent.status(),
                    Describe.time(agent.ended() - agent.began()),
                    Describe.tokens(agent.usage().total()),
                    agent.usage().cost(),
                    agent.info().isMain() ? "" : Describe.tokens(agent.tokensKeptOut()),
                    brief ? "" : agent.info().id(),
                    brief ? "" : Text.line(agent.info().description(), 40)));
    Usage total = total(main);
    return table
        + "\n"
        + Text.count(main.tree().count() - 1, "subagent")
        + ", "
        + Text.grouped(total.total())
        + " tokens, cost "
        + total.cost()
        + ".\nAbout "
        + Text.grouped(keptOut(main))
        + " tokens stayed out of the main context.\n"
        + cache(total);
  }

  static String cache(Usage usage) {
    return Math.round(usage.hitRate() * 100)
        + "% of the input came from the cache"
        + (usage.saved() == null
            ? "."
            : usage.savedUsd() < 0
                ? ", whose writes have so far cost " + Text.dollars(-usage.savedUsd()) + " extra."
                : ", which saved " + Text.dollars(usage.savedUsd()) + ".");
  }

  static Usage total(AgentRecord main) {
    return main.tree().map(AgentRecord::usage).reduce(Usage.NONE, Usage::plus);
  }

  public static long keptOut(AgentRecord main) {
    return main.children().stream().mapToLong(AgentRecord::tokensKeptOut).sum();
  }
}
