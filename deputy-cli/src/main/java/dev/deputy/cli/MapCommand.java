package dev.deputy.cli;

import dev.deputy.Cluster;
import dev.deputy.Deputy;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.batch.Batch;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Describe;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.OnSignal;
import dev.deputy.cli.io.Progress;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.UsageException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** {@code deputy map}. */
final class MapCommand implements Consumer<Batch.Status> {
  private static final int BAR = 20;

  /** Enough to keep many workers busy. */
  private static final int HANDED_OUT = 200;

  private final Stdio io;
  private final long began = System.nanoTime();
  private long shownAt = began;

  private MapCommand(Stdio io) {
    this.io = io;
  }

  static int run(Arguments arguments, Stdio io) throws IOException, InterruptedException {
    if (arguments.words.size() != 1) {
      throw new UsageException(
          "Name one agent, and put the glob in quotes: " + Command.MAP.example);
    }
    var batch =
        new Batch(
            arguments.words.getFirst(),
            arguments.required(Flag.TASK),
            arguments.get(Flag.FILES).orElse(null),
            arguments.get(Flag.ROWS).map(Path::of).orElse(null),
            Path.of(arguments.required(Flag.OUT)),
            arguments
                .count(Flag.JOBS)
                .orElse(arguments.has(Flag.TEMPORAL) ? HANDED_OUT : Batch.USUAL_JOBS),
            arguments.has(Flag.RESTART),
            new Batch.Layout(
                arguments.get(Flag.SEPARATOR).map(MapCommand::separator).orElse(null),
                arguments.count(Flag.HEADER_ROW).map(Long::valueOf).orElse(null),
                arguments.get(Flag.ENCODING).orElse(null)));
    try (Deputy deputy =
            Setup.builder(arguments, io)
                .listener(new Progress(arguments, io, arguments.has(Flag.VERBOSE)))
                .build();
        Cluster cluster =
            arguments.has(Flag.TEMPORAL) ? WorkerCommand.connect(arguments, io) : null;
        var _ = new OnSignal(deputy::close)) {
      Batch.Status status =
          cluster == null
              ? deputy.map(batch, new MapCommand(io))
              : deputy.map(
                  batch,
                  cluster.runner(
                      deputy,
                      Json.tree(WorkerCommand.Inherited.from(arguments, io, deputy.isTrusted()))),
                  new MapCommand(io));
      io.err().print(io.isTerminal(2) ? "\r\033[K" : "");
      io.say(
          Text.grouped(status.completed())
              + " of "
              + Text.count(status.total(), "item")
              + " completed"
              + (status.kept() > 0 ? " (" + Text.grouped(status.kept()) + " earlier)" : "")
              + ", cost "
              + status.spent().cost()
              + ". The results are in "
              + batch.out()
              + ".");
      if (status.denied() > 0) {
        io.warn(
            "calls were denied in "
                + Text.count(status.denied(), "item")
                + "; see the cause column. Run again with --allowedTools to redo those.");
      }
      if (!status.isComplete()) {
        io.warn(
            (status.halt().isEmpty()
                    ? "each other row has its cause"
                    : "stopped early: " + status.halt())
                + ". Run the same command again to do what is left.");
      }
      return status.isComplete() ? 0 : 1;
    }
  }

  private static char separator(String written) {
    String text = written.matches("(?i)tab|\\\\t") ? "\t" : written;
    if (!text.matches("[^\"#\\r\\n]")) {
      throw new UsageException("--separator must be one character, such as ';', or the word tab.");
    }
    return text.charAt(0);
  }

  /** A bar that redraws itself on a terminal, and elsewhere a line every ten seconds. */
  @Override
  public void accept(Batch.Status status) {
    long now = System.nanoTime();
    int ended = status.completed() + status.failed();
    if (now - shownAt < (io.isTerminal(2) ? 100_000_000L : 10_000_000_000L)
        || ended == status.kept()) {
      return;
    }
    shownAt = now;
    double perMinute = (ended - status.kept()) * 6e10 / (now - began);
    int filled = (int) ((long) ended * BAR / status.total());
    String line =
        "█".repeat(filled)
            + "░".repeat(BAR - filled)
            + " "
            + ended
            + "/"
            + status.total()
            + (status.failed() > 0 ? " · " + status.failed() + " failed" : "")
            + " · "
            + Math.round(perMinute)
            + "/min"
            + (status.spent().unpriced() ? "" : " · " + status.spent().cost())
            + " · "
            + Describe.time((long) ((status.total() - ended) / perMinute * 60_000))
            + " left";
    io.err().print(io.isTerminal(2) ? "\r" + line + "\033[K" : line + "\n");
    io.err().flush();
  }
}
