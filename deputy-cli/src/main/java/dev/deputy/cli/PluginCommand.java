package dev.deputy.cli;

import dev.deputy.Deputy;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.PluginActions;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.UsageException;
import dev.deputy.stored.Plugins;
import java.io.IOException;
import java.util.List;

/** {@code deputy plugin}. */
final class PluginCommand {
  private PluginCommand() {}

  static int run(Arguments arguments, Stdio io) throws IOException {
    if (!arguments.get(Flag.SCOPE).orElse("user").equals("user")) {
      throw new UsageException(
          "A plugin is installed for the user. To keep it from a project, set it to false in enabledPlugins there.");
    }
    Plugins plugins = Deputy.installedPlugins(io.host());
    boolean lists = arguments.word(0, "list").equals("list");
    if (lists && arguments.has(Flag.JSON)) {
      io.emit(
          plugins.list().stream()
              .filter(
                  entry ->
                      arguments.has(Flag.AVAILABLE) || entry.state() != Plugins.State.AVAILABLE)
              .toList());
      return 0;
    }
    var actions =
        new PluginActions(
            plugins,
            io.cwd(),
            io::say,
            question -> arguments.has(Flag.YES) || io.confirms(question));
    return actions.run(
            lists && arguments.has(Flag.AVAILABLE)
                ? List.of("list", "--available")
                : arguments.words)
        ? 0
        : 1;
  }
}
