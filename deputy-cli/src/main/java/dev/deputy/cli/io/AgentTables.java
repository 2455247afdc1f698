package dev.deputy.cli.io;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.AgentFile;
import dev.deputy.definition.Catalog;
import dev.deputy.definition.Origin;
import dev.deputy.definition.Setting;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/**
 * The catalog and one agent's effective values, as {@code deputy agents} and {@code /agents} show
 * them.
 */
public final class AgentTables {
  private AgentTables() {}

  public static String list(Catalog catalog, Path cwd) {
    var table = new Table().row("NAME", "SOURCE", "MODEL", "FILE", "");
    for (AgentFile file :
        catalog.files().stream()
            .filter(each -> each.name() != null)
            .sorted(
                Comparator.comparing(
                    each -> requireNonNull(each.name()), String.CASE_INSENSITIVE_ORDER))
            .toList()) {
      AgentDefinition agent = file.definition();
      String note =
          agent == null
              ? "does not load"
              : catalog.isShadowed(file)
                  ? "shadowed by " + where(requireNonNull(catalog.winners().get(agent.name())), cwd)
                  : Text.line(agent.description(), 60);
      table.row(
          requireNonNull(file.name()),
          Json.name(file.origin().source()).replace('_', '-'),
          agent == null || agent.model() == null ? "inherit" : agent.model(),
          where(file, cwd),
          note);
    }
    return table.toString();
  }

  private static String where(AgentFile file, Path cwd) {
    return file.origin().source() == Origin.Source.BUILT_IN
        ? ""
        : file.origin().where().replace(cwd + "/", "");
  }

  public static String explain(List<Setting> settings, Path cwd) {
    var table = new Table().row("FIELD", "FROM", "VALUE");
    settings.forEach(
        setting ->
            table.row(setting.field(), setting.source().replace(cwd + "/", ""), setting.value()));
    return table.toString();
  }
}
