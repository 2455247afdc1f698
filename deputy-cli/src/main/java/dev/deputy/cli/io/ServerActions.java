package dev.deputy.cli.io;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.Deputy;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Text;
import dev.deputy.definition.ServerStatus;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** What {@code deputy mcp} and {@code /mcp} both do. */
public record ServerActions(Deputy deputy, Host host) {
  public static String table(List<ServerStatus> servers) {
    var table = new Table().row("SERVER", "FROM", "STATE", "TOOLS", "");
    servers.forEach(
        server ->
            table.row(
                server.name(),
                server.origin(),
                server.status(),
                String.valueOf(server.tools()),
                server.error()));
    return servers.isEmpty() ? "No MCP servers. Add one with deputy mcp add." : table.toString();
  }

  /**
   * Logs in and connects. The future has the address where the login ended, if the user pastes
   * that.
   */
  public String logIn(String server, Consumer<String> say, CompletableFuture<String> pasted)
      throws IOException, InterruptedException {
    deputy.logIn(
        server,
        page -> {
          say.accept("Log in to " + server + " at:\n" + page);
          openBrowser(page, say);
          return pasted;
        });
    ServerStatus status = deputy.connect(server);
    if (!status.error().isEmpty()) {
      throw new DeputyException(
          "You are logged in, but " + server + " still fails: " + status.error());
    }
    return "Logged in. " + server + " has " + Text.count(status.tools(), "tool") + ".";
  }

  private void openBrowser(URI page, Consumer<String> say) {
    // Without a display, xdg-open would start a text browser in this terminal.
    String usual =
        Host.MAC
            ? "open"
            : host.variable("DISPLAY") != null || host.variable("WAYLAND_DISPLAY") != null
                ? "xdg-open"
                : ":";
    var builder =
        new ProcessBuilder(
            "sh",
            "-c",
            requireNonNullElse(host.variable("BROWSER"), usual)
                + " \"$0\" </dev/null >/dev/null 2>&1",
            page.toString());
    builder.environment().clear();
    builder.environment().putAll(deputy.commandEnvironment());
    try {
      builder.start();
    } catch (IOException e) {
      say.accept("No browser could be opened, so open it yourself.");
    }
  }

  public String logOut(String server) throws IOException {
    return deputy.logOut(server)
        ? "The tokens for " + server + " are deleted."
        : "There were no tokens for " + server + ".";
  }
}
