package dev.deputy.cli.terminal;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.cli.io.Version;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.ContextUse;
import dev.deputy.model.Usage;
import dev.deputy.tool.PermissionMode;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jline.utils.AttributedString;
import tools.jackson.databind.JsonNode;

/**
 * The last line of the screen: the mode, then the model and cost, or what the {@code statusLine}
 * command prints.
 */
final class StatusLine {

  private final Deputy deputy;
  private final Session session;
  private final long began = System.nanoTime();
  private final AtomicInteger requested = new AtomicInteger();
  private volatile List<AttributedString> custom = List.of();
  private volatile String fullness = "";

  StatusLine(Deputy deputy, Session session) {
    this.deputy = deputy;
    this.session = session;
  }

  List<AttributedString> lines(String hint) {
    Usage spent = session.spent();
    String usual =
        custom.isEmpty()
            ? " · "
                + session.model()
                + fullness
                + (spent.total() == 0 || spent.unpriced() ? "" : " · " + spent.cost())
            : "";
    AttributedString mode =
        Styled.of(
            session.mode().label() + " mode",
            session.mode() == PermissionMode.DEFAULT
                ? Styled.DIM
                : session.mode() == PermissionMode.BYPASS_PERMISSIONS ? Styled.BAD : Styled.WARN);
    return Stream.concat(
            Stream.of(
                Styled.join(mode, Styled.of(hint.isEmpty() ? usual : " · " + hint, Styled.DIM))),
            custom.stream())
        .toList();
  }

  /**
   * Brings it up to date off the screen's thread. Requests that come meanwhile are served by one
   * more round.
   */
  void refresh(int columns) {
    if (requested.getAndIncrement() > 0) {
      return;
    }
    Thread.startVirtualThread(
        new FutureTask<>(
            () -> {
              for (int served = 1; served > 0; served = requested.addAndGet(-served)) {
                try {
                  update(columns);
                } catch (IOException | DeputyException e) {
                  custom = List.of();
                }
                Thread.sleep(300);
              }
              return true;
            }));
  }

  private void update(int columns) throws IOException, InterruptedException {
    ContextUse context = session.context();
    long percent = context.used() * 100 / context.window();
    fullness = " · " + percent + "% of context";
    JsonNode input =
        Json.object(
            "session_id",
            session.id(),
            "transcript_path",
            session.journal(AgentInfo.MAIN),
            "cwd",
            deputy.folder(),
            "version",
            Version.NUMBER,
            "model",
            Json.object(
                "id", session.model(), "display_name", session.model().replaceFirst("^[^/]*/", "")),
            "workspace",
            Json.object("current_dir", deputy.folder(), "project_dir", deputy.folder()),
            "cost",
            Json.object(
                "total_cost_usd",
                session.spent().usd(),
                "total_duration_ms",
                (System.nanoTime() - began) / 1_000_000),
            "context_window",
            Json.object(
                "total_input_tokens",
                session.spent().prompt(),
                "total_output_tokens",
                session.spent().output(),
                "context_window_size",
                context.window(),
                "used_percentage",
                percent,
                "remaining_percentage",
                100 - percent));
    // Colours are the only escape sequences that it may use.
    custom =
        session
            .statusLine(input, columns)
            .orElse("")
            .lines()
            .limit(3)
            .map(
                line ->
                    AttributedString.fromAnsi(
                        Text.visible(line.replace('\t', ' '))
                            .replaceAll("␛(\\[[\\d;]*m)", "\033$1")))
            .toList();
  }
}
