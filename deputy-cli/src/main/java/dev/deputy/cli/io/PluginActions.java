package dev.deputy.cli.io;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.stored.Plugins;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * {@code deputy plugin} and {@code /plugin}.
 *
 * @param confirms puts a question to the user
 */
public record PluginActions(
    Plugins plugins, Path cwd, Consumer<String> say, Confirmation confirms) {
  public static final String VERBS =
      "list | install NAME@MARKET | update [NAME] | uninstall NAME | enable NAME | disable NAME | marketplace add SOURCE, list, update or remove NAME";

  /** A yes or a no. */
  public interface Confirmation {
    boolean ask(String question) throws IOException;
  }

  /** False if the user declined something. */
  public boolean run(List<String> words) throws IOException {
    String verb = words.isEmpty() ? "list" : words.getFirst();
    switch (verb) {
      case "list" -> list(words.contains("--available"));
      case "marketplace" -> marketplace(words.subList(1, words.size()));
      case "install", "i" -> {
        return install(operand(words));
      }
      case "update" -> {
        boolean all = true;
        for (String id : installed(words.size() > 1 ? operand(words) : "")) {
          all &= install(id);
        }
        return all;
      }
      case "uninstall", "remove" -> {
        plugins.uninstall(operand(words));
        say.accept("Uninstalled " + operand(words) + ".");
      }
      case "enable", "disable" -> {
        plugins.setEnabled(operand(words), verb.equals("enable"));
        say.accept(operand(words) + " is " + verb + "d.");
      }
      default -> throw new UsageException("There is no plugin " + verb + ". Use " + VERBS + ".");
    }
    return true;
  }

  private List<String> installed(String name) {
    List<String> ids =
        plugins.list().stream()
            .filter(entry -> entry.state() != Plugins.State.AVAILABLE)
            .map(Plugins.Entry::id)
            .filter(id -> name.isEmpty() || id.equals(name) || id.startsWith(name + "@"))
            .toList();
    if (ids.isEmpty()) {
      throw new DeputyException(
          "Deputy has installed no plugin" + (name.isEmpty() ? "." : " named " + name + "."));
    }
    return ids;
  }

  private static String operand(List<String> words) {
    if (words.size() != 2) {
      throw new UsageException(words.getFirst() + " takes one name or source. Use " + VERBS + ".");
    }
    return words.get(1);
  }

  private boolean install(String id) throws IOException {
    Plugins.Result result =
        plugins.install(
            id,
            (plugin, preview) -> {
              say.accept(
                  (plugin.id() + " " + plugin.version()).strip()
                      + (plugin.commit().isEmpty() ? "" : ", at the commit " + plugin.commit()));
              preview.forEach(line -> say.accept("  " + line));
              return confirms.ask(
                  "Its hooks, servers and commands run with your rights, in every project. Install it?");
            });
    say.accept(
        switch (result) {
          case INSTALLED -> "Installed " + id + ". It applies from Deputy's next start.";
          case UP_TO_DATE -> id + " is up to date.";
          case DECLINED -> "Nothing has changed. To install without being asked, pass --yes.";
        });
    return result != Plugins.Result.DECLINED;
  }

  private void list(boolean available) {
    List<Plugins.Entry> shown =
        plugins.list().stream()
            .filter(entry -> available || entry.state() != Plugins.State.AVAILABLE)
            .toList();
    var table = new Table().row("PLUGIN", "STATE", "VERSION", "COMMIT", "");
    shown.forEach(
        entry ->
            table.row(
                entry.id(),
                Json.name(entry.state()),
                entry.version(),
                Text.first(entry.commit(), 12),
                Text.line(entry.description(), 60)));
    say.accept(
        shown.isEmpty()
            ? "Deputy has installed no plugin. Add a marketplace, and see what it offers with list --available."
            : table.toString());
  }

  private void marketplace(List<String> words) throws IOException {
    Map<String, String> sources = plugins.marketplaces();
    switch (words.isEmpty() ? "list" : words.getFirst()) {
      case "add" ->
          say.accept(
              "Added the marketplace "
                  + plugins.addMarketplace(operand(words), cwd)
                  + ". See what it offers with list --available.");
      case "remove", "rm" -> {
        plugins.removeMarketplace(operand(words));
        say.accept("Removed the marketplace " + operand(words) + ".");
      }
      case "update" -> {
        for (String name : words.size() > 1 ? List.of(operand(words)) : sources.keySet()) {
          String source =
              Optional.ofNullable(sources.get(name))
                  .orElseThrow(
                      () -> new DeputyException("There is no marketplace named " + name + "."));
          say.accept("Updated the marketplace " + plugins.addMarketplace(source, cwd) + ".");
        }
      }
      case "list" -> {
        var table = new Table().row("MARKETPLACE", "SOURCE");
        sources.forEach(table::row);
        say.accept(sources.isEmpty() ? "No marketplace has been added." : table.toString());
      }
      default ->
          throw new UsageException(
              "Use marketplace add SOURCE, list, update [NAME] or remove NAME.");
    }
  }
}
