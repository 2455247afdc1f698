package dev.deputy.catalog;

import dev.deputy.base.Text;
import dev.deputy.definition.AgentFile;
import dev.deputy.definition.Catalog;
import dev.deputy.definition.Problem;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Tells the user what is wrong with agent files, in few lines when there are many. */
public final class ProblemReport {
  private static final int SHOWN = 5;

  private ProblemReport() {}

  /** Each line goes to the consumer, with whether it is only a detail. */
  public static void onFiles(List<AgentFile> files, BiConsumer<String, Boolean> lines) {
    List<AgentFile> odd =
        files.stream()
            .filter(
                file ->
                    file.problems().stream()
                        .anyMatch(problem -> problem.severity() != Problem.Severity.INFO))
            .toList();
    long broken = odd.stream().filter(file -> file.definition() == null).count();
    for (AgentFile file : files) {
      for (Problem problem : file.problems()) {
        boolean shown =
            problem.severity() == Problem.Severity.ERROR
                ? broken <= SHOWN
                : problem.severity() == Problem.Severity.WARNING && odd.size() <= SHOWN;
        lines.accept(file.describe(problem), !shown);
      }
    }
    if (odd.size() > SHOWN) {
      lines.accept(
          odd.size()
              + " agent files have problems, and "
              + broken
              + " of them did not load. See deputy agents check.",
          false);
    }
  }

  public static void onSize(Catalog catalog, Consumer<String> lines) {
    if (catalog.agents().stream().mapToInt(agent -> Text.tokens(agent.description())).sum()
        > Catalog.DESCRIPTION_TOKENS) {
      lines.accept(
          "The agents' descriptions pass 15,000 tokens, so the model sees only their starts, and must ask for the rest. Shorten them, or remove agents that you do not use.");
    }
  }
}
