package dev.deputy.cli.headless;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.base.TextFile;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.OnSignal;
import dev.deputy.cli.io.Progress;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Outcome;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/**
 * {@code deputy -p}: one prompt in, one answer out, and an exit code that says whether it
 * completed.
 */
public final class PrintMode {
  /** What goes in or comes out. */
  public enum Format {
    TEXT,
    JSON,
    STREAM_JSON
  }

  private static final int MAX_INPUT = 10 << 20;

  private PrintMode() {}

  public static int run(Arguments arguments, Stdio io) throws IOException, InterruptedException {
    Format format = arguments.choice(Flag.OUTPUT_FORMAT, Format.class).orElse(Format.TEXT);
    var progress =
        new Progress(
            arguments,
            io,
            io.isTerminal(2) || (arguments.has(Flag.VERBOSE) && format == Format.TEXT));
    DeputyBuilder builder = Setup.builder(arguments, io).listener(progress);
    var result = new ResultJson();
    try (Deputy deputy = builder.build();
        Session session = Setup.session(deputy, arguments)) {
      String words = String.join(" ", arguments.words);
      String piped = piped(io, !words.isBlank());
      if (format != Format.TEXT) {
        session.listen(result);
      }
      if (format == Format.STREAM_JSON) {
        var stream =
            new StreamJson(
                io,
                session,
                arguments.has(Flag.PARTIAL_MESSAGES),
                arguments.has(Flag.FORWARD_TEXT));
        stream.init(deputy);
        session.listen(stream);
      }
      try (var _ = new OnSignal(deputy::close)) {
        Outcome outcome =
            (words.isBlank() ? session.send(piped) : session.send(words, piped)).join();
        if (format == Format.TEXT) {
          printText(outcome, io);
        } else {
          io.emit(result.of(outcome, session.id()));
        }
        deputy.close();
        return outcome.completed() && !io.out().checkError() ? 0 : 1;
      }
    } catch (DeputyException e) {
      if (format != Format.TEXT) {
        io.emit(result.of(Outcome.failure(AgentInfo.MAIN, DeputyException.describe(e)), ""));
      }
      throw e;
    }
  }

  private static void printText(Outcome outcome, Stdio io) {
    String answer = outcome.output() == null ? outcome.report() : Json.write(outcome.output());
    if (!answer.isEmpty()) {
      io.out().println(io.isTerminal(1) ? Text.visible(answer) : answer);
    }
    String denied = outcome.tally().denials();
    if (!denied.isEmpty()) {
      io.warn(denied + ". --verbose shows why; --allowedTools approves calls in advance.");
    }
    if (!outcome.completed()) {
      io.warn(Json.name(outcome.status()) + ": " + outcome.cause());
    }
  }

  /** With a prompt in hand, an input that stays silent was probably only inherited. */
  private static String piped(Stdio io, boolean hasPrompt)
      throws IOException, InterruptedException {
    if (io.isTerminal(0)) {
      return "";
    }
    var begun = new CountDownLatch(1);
    var reading =
        new FutureTask<>(
            () -> {
              var in = new BufferedInputStream(io.in());
              try {
                in.mark(1);
                var _ = in.read();
                in.reset();
              } finally {
                begun.countDown();
              }
              return in.readNBytes(MAX_INPUT + 1);
            });
    Thread.ofPlatform().daemon().start(reading);
    if (!begun.await(3, TimeUnit.SECONDS)) {
      io.warn("waiting for standard input. If there is none, add </dev/null.");
      if (hasPrompt && !begun.await(7, TimeUnit.SECONDS)) {
        io.warn(
            "none came in 10 s, so the prompt goes without it. For a slower source, redirect from a file.");
        return "";
      }
    }
    byte[] piped;
    try {
      piped = reading.get();
    } catch (ExecutionException e) {
      throw new IOException(
          "Standard input cannot be read: "
              + DeputyException.describe(requireNonNullElse(e.getCause(), e)),
          e);
    }
    if (piped.length > MAX_INPUT) {
      throw new DeputyException(
          "Standard input is over 10 MB. Save it to a file, and name the file in the prompt.");
    }
    return TextFile.decode(piped, "Standard input").text();
  }
}
