package dev.deputy.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.event.Event;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells stderr about notices, and if asked about what subagents do. Stdout stays for the result.
 */
public final class Progress implements Consumer<Event> {
  private final Stdio io;
  private final boolean shown;
  private final @Nullable PrintStream debug;

  public Progress(Arguments arguments, Stdio io, boolean shown) {
    this.io = io;
    this.shown = shown;
    try {
      Optional<String> file = arguments.get(Flag.DEBUG_FILE);
      debug =
          file.isPresent()
              ? new PrintStream(Files.newOutputStream(io.cwd().resolve(file.get())), true, UTF_8)
              : arguments.has(Flag.DEBUG) ? io.err() : null;
    } catch (IOException e) {
      throw new DeputyException("--debug-file: " + DeputyException.describe(e), e);
    }
    arguments.ignored.forEach(flag -> io.warn(flag + " is not supported, so it is ignored."));
  }

  @Override
  public void accept(Event event) {
    if (event instanceof Event.Notice notice && !notice.debug()) {
      io.warn(notice.text());
    } else if (debug != null || shown) {
      String line = line(event);
      boolean detail =
          event instanceof Event.Notice
              || event instanceof Event.Replied
              || (event.agent().isMain() && !(event instanceof Event.Retrying));
      PrintStream target = debug != null ? debug : detail ? null : io.err();
      if (target != null && line != null) {
        target.println(
            Text.visible(
                "  ".repeat(Math.max(0, event.agent().depth() - 1))
                    + event.agent().name()
                    + ": "
                    + line));
      }
    }
  }

  private @Nullable String line(Event event) {
    return switch (event) {
      case Event.Started started ->
          (started.agent().description() + " (" + started.model() + ")").strip();
      case Event.Calling calling -> Describe.call(calling.call(), io.cwd());
      case Event.Denied denied -> "denied: " + Text.line(denied.reason(), 200);
      case Event.Retrying retry ->
          retry.cause()
              + "; retry "
              + retry.attempt()
              + " of "
              + retry.limit()
              + " in "
              + Describe.time(retry.delay().toMillis());
      case Event.Replied replied ->
          replied.model()
              + (replied.failure().isEmpty() ? " replied, " : " gave no reply, ")
              + Json.write(replied.reply().usage());
      case Event.Compacted compacted ->
          "compacted " + Describe.tokens(compacted.tokensBefore()) + " tokens";
      case Event.Ended ended -> Describe.outcome(ended.outcome());
      case Event.Notice notice -> notice.text();
      case Event.Thinking _,
          Event.HooksStarted _,
          Event.HooksEnded _,
          Event.Decided _,
          Event.Streamed _,
          Event.Answered _,
          Event.Approval _,
          Event.Waiting _ ->
          null;
    };
  }
}
