package dev.deputy.tools.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.deputy.base.Doc;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.ports.CallContext;
import dev.deputy.process.Job;
import dev.deputy.process.Output;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs a shell command, with a time limit and bounded output. */
public record BashTool(Shell shell, BackgroundCommands background, Host host)
    implements BuiltInTool<BashTool.Input> {
  /** How the calling agent's commands are started. */
  public interface Shell {
    /** Starts the command in the agent's folder, environment and sandbox. */
    Started start(String command, Path output, boolean restsOnSandbox) throws IOException;

    /** Takes keys out of output that is kept. */
    void scrub(Path output) throws IOException;
  }

  /**
   * A running command.
   *
   * @param whenBlocked what to say if it seems to have met its sandbox
   * @param afterwards a check for when it has ended, which gives a remark or nothing
   */
  public record Started(Job job, String whenBlocked, Supplier<String> afterwards) {}

  record Input(
      String command,
      @Doc("In ms; default 120000, at most 600000") @Nullable Long timeout,
      @Nullable String description,
      @Doc("For servers and long jobs") @Nullable Boolean run_in_background) {}

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
              "Bash",
              "Runs a bash command in the working folder, with no input. cd, variables and processes do not outlast the call.  For files, prefer the file tools.",
              Input.class)
          .hiding("description");
  static final String LEFTOVERS =
      "[It left processes running, which were killed. For a server, use run_in_background.]";

  /**
   * A tool of its own for waiting would add to every request, and an agent whose file lists Bash
   * would lack it.
   */
  private static final Pattern WAIT = Pattern.compile("\\s*wait\\s+(b[0-9a-f]{12})\\s*");

  private static final long MAX_OUTPUT_BYTES = 5L << 30;
  private static final int MAX_FOLDED_BYTES = 1 << 20;
  private static final Duration CHECK_EVERY = Duration.ofMillis(250);
  private static final Duration BACKGROUND_LIMIT = Duration.ofHours(2);

  private static final Pattern BLOCKED =
      Pattern.compile(
          "No such file|Read-only file|Permission denied|not permitted|unreachable|resolve host|name resolution|Connection refused|(?m:^fatal: )");

  /** Exit status 1 of these is an answer, not a failure. */
  private static final Pattern ANSWERS_WITH_ONE =
      Pattern.compile(
          "(?s)(.*\\|)?\\s*(e?grep|fgrep|rg|diff|cmp|test|\\[|git (diff|grep))[ \\t][^;&|\\n]*");

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  @Override
  public Effect effect(Input input, ToolContext context) {
    return WAIT.matcher(input.command).matches() ? Effect.NONE : new Effect.Runs(input.command);
  }

  @Override
  public ToolResult run(Input input, ToolContext context) throws IOException, InterruptedException {
    long millis =
        input.timeout == null || input.timeout < 1
            ? host.number("BASH_DEFAULT_TIMEOUT_MS", 120_000, 1)
            : Math.min(input.timeout, host.number("BASH_MAX_TIMEOUT_MS", 600_000, 1));
    Matcher wait = WAIT.matcher(input.command);
    if (wait.matches()) {
      return background.await(wait.group(1), Duration.ofMillis(millis));
    }
    Path output = context.newOutputFile();
    Started job =
        shell.start(
            input.command, output, context instanceof CallContext call && call.restsOnSandbox());
    if (!Boolean.TRUE.equals(input.run_in_background)) {
      return finish(job, input.command, output, Duration.ofMillis(millis), false);
    }
    String id =
        background.start(
            input.command,
            output,
            () -> finish(job, input.command, output, BACKGROUND_LIMIT, true));
    return ToolResult.ok(
            "Started in the background. task_id: "
                + id
                + ". Its output goes to "
                + output
                + "\nThe command `wait "
                + id
                + "` waits for its end, or at the timeout gives its new output.")
        .withData(Json.object("backgroundTaskId", id));
  }

  ToolResult finish(Started started, String command, Path output, Duration limit, boolean keep)
      throws IOException, InterruptedException {
    ToolResult result;
    String remark;
    try {
      result = await(started.job, command, output, limit, keep);
    } finally {
      remark = started.afterwards.get();
    }
    return result
        .and(BLOCKED.matcher(result.text()).find() ? started.whenBlocked : "")
        .and(remark)
        .withData(requireNonNull(result.data()));
  }

  private ToolResult await(Job job, String command, Path output, Duration limit, boolean keep)
      throws IOException, InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    Integer status;
    String ending = "";
    while ((status =
            job.await(
                Duration.ofNanos(Math.min(CHECK_EVERY.toNanos(), deadline - System.nanoTime()))))
        == null) {
      if (System.nanoTime() - deadline >= 0 || output.toFile().length() > MAX_OUTPUT_BYTES) {
        job.kill();
        ending =
            System.nanoTime() - deadline >= 0
                ? "[Killed: timed out after " + limit.toMillis() + " ms]"
                : "[Killed: over 5 GB of output]";
        break;
      }
    }
    int inline = host.number("BASH_MAX_OUTPUT_LENGTH", 30_000, 100);
    long size = output.toFile().length();
    String exact =
        Output.ends(output, size > MAX_FOLDED_BYTES ? inline / 3 : MAX_FOLDED_BYTES)
            .stripTrailing();
    String folded = Noise.fold(exact);
    boolean cut =
        size > MAX_FOLDED_BYTES || (size > inline && folded.getBytes(UTF_8).length > inline);
    boolean whole = !cut && folded.equals(exact);
    if (whole && !keep) {
      Files.deleteIfExists(output);
    } else {
      shell.scrub(output);
    }
    // Read again, since a cut must not halve a key.
    String text =
        !cut
            ? folded
            : size > MAX_FOLDED_BYTES || folded.equals(exact)
                ? Noise.fold(Output.ends(output, inline / 3).stripTrailing())
                : Text.ends(
                    Noise.fold(Output.ends(output, MAX_FOLDED_BYTES).stripTrailing()), inline / 3);
    boolean failed =
        status == null
            || (status != 0 && !(status == 1 && ANSWERS_WITH_ONE.matcher(command).matches()));
    String errors = cut ? Output.errorsMissingFrom(text, output) : "";
    return ToolResult.of(text, failed)
        .and(
            errors.isEmpty()
                ? ""
                : "[Lines from the part left out that look like errors:]\n" + Noise.fold(errors))
        .and(
            whole
                ? ""
                : (cut
                        ? "[The whole output is in "
                        : "[Colours and repeats are folded. The exact output is in ")
                    + output
                    + "]")
        .and(job.killedLeftovers() ? LEFTOVERS : "")
        .and(status == null ? ending : status == 0 ? "" : "[Exit code " + status + "]")
        .withData(
            Json.object(
                "stdout",
                text,
                "stderr",
                "",
                "interrupted",
                status == null,
                "persistedOutputPath",
                cut ? output : null));
  }
}
