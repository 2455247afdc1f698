package dev.deputy.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.deputy.base.Disk;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A program in a process group of its own. A small supervisor holds a pipe from Deputy and ends the
 * group when that closes, so the job dies with Deputy even after {@code kill -9}.
 */
public final class Job {
  /**
   * Where a job reads and writes.
   *
   * @param errors may be the same file as the output
   */
  public record Streams(Path input, Path output, Path errors) {
    public static final Path NOTHING = Path.of("/dev/null");
  }

  /** Every descendant inherits this variable, so one that leaves the group can still be found. */
  private static final String MARK = "DEPUTY_JOB";

  private static final String SUPERVISOR =
      """
      set -m
      "${@:5}" <"$1" >>"$2" 2>>"$3" &
      job=$!
      { read -r; kill -TERM -- -$job; sleep 0.5; kill -KILL -- -$job; } <&0 &
      set +m
      wait $job
      status=$?
      [ -n "$4" ] && kill -0 -- -$job && echo leftovers >&2
      kill -KILL -- -$! ${4:+-$job}
      exit $status
      """;

  private final Process process;
  private final String mark;
  private volatile boolean killed;

  private final boolean supervised;
  private volatile @Nullable Thread copier;

  private Job(Process process, String mark, boolean supervised) {
    this.supervised = supervised;
    this.process = process;
    this.mark = mark;
  }

  /**
   * Starts a program.
   *
   * @param owner a prefix by which {@link #sweep} finds the job's processes
   * @param tidy whether to end what the program leaves running when it exits
   */
  public static Job start(
      List<String> command,
      Path cwd,
      Map<String, String> env,
      Streams streams,
      String owner,
      boolean tidy)
      throws IOException {
    // A command can truncate a file through /dev/stderr, but not a pipe.
    boolean piped = streams.output.equals(streams.errors);
    List<String> argv =
        new ArrayList<>(
            List.of(
                "bash",
                "--norc",
                "-c",
                SUPERVISOR,
                "deputy",
                streams.input.toString(),
                piped ? "/dev/stdout" : streams.output.toString(),
                piped ? "/dev/stdout" : streams.errors.toString(),
                tidy ? "tidy" : ""));
    argv.addAll(command);
    var builder = new ProcessBuilder(argv);
    if (!piped) {
      return launch(
          builder
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .redirectError(ProcessBuilder.Redirect.DISCARD),
          cwd,
          env,
          owner,
          true);
    }
    streams.output.toFile().createNewFile();
    Job job = launch(builder, cwd, env, owner, true);
    job.copier =
        Thread.ofPlatform()
            .daemon()
            .start(
                new FutureTask<>(
                    () -> {
                      try (InputStream in = job.process.getInputStream();
                          var out = new FileOutputStream(streams.output.toFile(), true)) {
                        return in.transferTo(out);
                      }
                    }));
    return job;
  }

  /**
   * Starts a query: a command that changes nothing and ends by itself. It needs no supervisor,
   * which would double its cost.
   */
  public static Job query(
      List<String> command, Path cwd, Map<String, String> env, Path output, String owner)
      throws IOException {
    return launch(
        new ProcessBuilder(command)
            .redirectInput(Streams.NOTHING.toFile())
            .redirectOutput(ProcessBuilder.Redirect.appendTo(output.toFile()))
            .redirectErrorStream(true),
        cwd,
        env,
        owner,
        false);
  }

  private static Job launch(
      ProcessBuilder builder, Path cwd, Map<String, String> env, String owner, boolean supervised)
      throws IOException {
    String mark = owner + "/" + Disk.randomId();
    builder.environment().clear();
    builder.environment().putAll(env);
    builder.environment().put(MARK, mark);
    return new Job(builder.directory(cwd.toFile()).start(), mark, supervised);
  }

  /** The exit status, or null if the job still runs after this long. An interrupt kills the job. */
  public @Nullable Integer await(Duration limit) throws InterruptedException {
    try {
      if (!process.waitFor(limit.toNanos(), TimeUnit.NANOSECONDS)) {
        return null;
      }
      Thread copying = copier;
      if (copying != null) {
        copying.join(1000); // a process that detached itself may hold the pipe for ever
      }
      return process.exitValue();
    } catch (InterruptedException e) {
      kill();
      throw e;
    }
  }

  /** Whether the program exited and left processes running, which were then killed. Ask once. */
  public boolean killedLeftovers() throws IOException {
    InputStream remarks = process.getErrorStream();
    return copier != null
        && !killed
        && new String(remarks.readNBytes(remarks.available()), ISO_8859_1).contains("leftovers");
  }

  /** Ends the whole tree: politely for half a second, then by force. */
  public void kill() {
    killed = true;
    List<ProcessHandle> tree = process.descendants().toList();
    try {
      if (supervised) {
        process.getOutputStream().close();
      } else {
        process.destroyForcibly();
      }
      process.onExit().orTimeout(2, TimeUnit.SECONDS).join();
    } catch (IOException | CompletionException e) {
      process.destroyForcibly();
    }
    tree.forEach(ProcessHandle::destroyForcibly);
    sweep(mark);
  }

  /** On Linux, kills this owner's processes that detached themselves from their jobs. */
  public static void sweep(String owner) {
    for (Path entry : Disk.list(Path.of("/proc"))) {
      if (Character.isDigit(Disk.name(entry).charAt(0))
          && environmentOf(entry).contains(MARK + "=" + owner)) {
        ProcessHandle.of(Long.parseLong(Disk.name(entry)))
            .ifPresent(ProcessHandle::destroyForcibly);
      }
    }
  }

  private static String environmentOf(Path process) {
    try {
      return Files.readString(process.resolve("environ"), ISO_8859_1);
    } catch (IOException goneOrNotOurs) {
      return "";
    }
  }
}
