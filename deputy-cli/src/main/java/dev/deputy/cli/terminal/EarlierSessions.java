package dev.deputy.cli.terminal;

import dev.deputy.Deputy;
import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Text;
import dev.deputy.cli.io.Describe;
import dev.deputy.event.AgentInfo;
import dev.deputy.stored.SessionSummary;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jline.utils.AttributedString;
import org.jspecify.annotations.Nullable;

/** Picking a kept session, and showing where it left off. */
record EarlierSessions(Deputy deputy, Console console, Host host) {
  private static final int STEPS_SHOWN = 6;

  /** Null if the user backs out. */
  @Nullable String pick(String except) {
    List<SessionSummary> earlier =
        deputy
            .sessions()
            .list(deputy.folder())
            .filter(session -> !session.id().equals(except))
            .limit(100)
            .toList();
    if (earlier.isEmpty()) {
      throw new DeputyException("This folder has no earlier session.");
    }
    int choice =
        console.choose(
            "Resume which session?",
            earlier.stream()
                .map(session -> Describe.moment(session.modified(), host) + "  " + session.title())
                .toList());
    return choice < 0 ? null : earlier.get(choice).id();
  }

  /** The latest prompts and answers. */
  void showEnd(Session session) {
    Deque<dev.deputy.stored.Step> latest = new ArrayDeque<>();
    deputy
        .sessions()
        .readSteps(
            session.journal(AgentInfo.MAIN),
            step -> {
              if (step.kind() == dev.deputy.stored.Step.Kind.SAID
                  || step.label().matches("prompt|rewind")) {
                latest.add(step);
              }
              if (latest.size() > STEPS_SHOWN) {
                latest.remove();
              }
            });
    for (var step : latest) {
      console.print(
          step.label().equals("prompt")
              ? Styled.lines("> " + Text.line(step.text(), 300), Styled.BOLD)
              : Markdown.render(Text.ends(step.text(), 4000), console.width()));
      console.print(List.of(AttributedString.EMPTY));
    }
  }
}
