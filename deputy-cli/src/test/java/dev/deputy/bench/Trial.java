package dev.deputy.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.model.Block;
import dev.deputy.testkit.ModelServer;
import dev.deputy.testkit.Script;
import dev.deputy.testkit.ScriptedModel;
import dev.deputy.testkit.Workbench;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A prepared project, and one measured run of the real program in it. A run with a failed call does
 * not count.
 */
final class Trial implements AutoCloseable {
  static final Path ROOT = Path.of(System.getProperty("deputy.root"));

  static final String DEPUTY =
      requireNonNullElse(System.getenv("DEPUTY_UNDER_TEST"), ROOT + "/deputy");

  final Workbench bench = new Workbench();
  final ScriptedModel model = bench.model().forgetRequests().contextWindow(Integer.MAX_VALUE);
  List<String> command =
      new ArrayList<>(List.of(DEPUTY, "-p", "Go", "--trust", "--dangerously-skip-permissions"));
  ModelServer server = new ModelServer(model);

  /** Typed once the screen shows a prompt, if this is set. */
  String keys;

  private int expectedSteps;

  private final Queue<Double> steps = new ConcurrentLinkedQueue<>();
  private final Queue<String> faults = new ConcurrentLinkedQueue<>();
  private final Map<String, Long> repliedAt = new ConcurrentHashMap<>();

  Trial() throws IOException {
    bench.env().put("CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS", "1000");
    bench.agent("w");
    bench.write("a.txt", "an ordinary line of text\n".repeat(40));
    model.agent("main").delegates("w", "Work").says("Done");
  }

  /**
   * The worker makes this call so often, then reports. The time from each reply to the next request
   * is a step.
   */
  void calls(int times, String tool, Map<String, ?> input) {
    calls(times, tool, _ -> input);
  }

  /**
   * The same with an input for each turn, since an agent that keeps repeating a call is stopped.
   */
  void calls(int times, String tool, IntFunction<Map<String, ?>> inputs) {
    expectedSteps = times;
    for (int n = 0; n <= times; n++) {
      boolean last = n == times;
      Map<String, ?> input = inputs.apply(n);
      model
          .agent("w")
          .then(
              request -> {
                if (request.messages().getLast().blocks().getFirst()
                    instanceof Block.Result result) {
                  steps.add((System.nanoTime() - repliedAt.remove(result.callId())) / 1e6);
                  if (result.error()) {
                    faults.add(Block.textOf(result.content()));
                  }
                }
                if (last) {
                  return Script.text("Done");
                }
                Block.Call call = Script.call(tool, input);
                repliedAt.put(call.id(), System.nanoTime());
                return Script.reply(call);
              });
    }
  }

  /** Wall seconds, CPU seconds with children, peak MB, and the median step in ms. */
  double[] run() throws Exception {
    steps.clear();
    var builder =
        new ProcessBuilder(
                Stream.concat(
                        Stream.of("bash", "-c", "TIMEFORMAT='%U %S'; time \"$@\"", "bench"),
                        command.stream())
                    .toList())
            .directory(bench.project().toFile())
            .redirectError(bench.path("~/times").toFile());
    builder.environment().clear();
    builder.environment().putAll(bench.env());
    builder.environment().putAll(server.environment());
    long began = System.nanoTime();
    Process process =
        (keys == null
                ? builder
                    .redirectInput(new File("/dev/null"))
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                : builder)
            .start();
    CompletableFuture<Long> ended = process.onExit().thenApply(_ -> System.nanoTime());
    long peak = 0;
    if (keys != null) {
      new Scanner(process.getInputStream(), UTF_8).findWithinHorizon("> ", 0);
      ended = CompletableFuture.completedFuture(System.nanoTime());
      peak = javaOf(process).map(Trial::peakKb).orElse(0L);
      process.getOutputStream().write(keys.getBytes(UTF_8));
      process.getOutputStream().flush();
    }
    Optional<ProcessHandle> java = Optional.empty();
    while (!process.waitFor(20, TimeUnit.MILLISECONDS)) {
      java = java.or(() -> javaOf(process));
      peak = Math.max(peak, java.map(Trial::peakKb).orElse(0L));
    }
    String errors = bench.read("~/times");
    if (process.exitValue() != 0 || !faults.isEmpty()) {
      throw new IllegalStateException(errors + faults.peek());
    }
    if (steps.size() < expectedSteps) {
      throw new IllegalStateException(
          "Only " + steps.size() + " of " + expectedSteps + " calls were made. " + errors);
    }
    double cpu =
        Stream.of(errors.lines().toList().getLast().split(" "))
            .mapToDouble(Double::parseDouble)
            .sum();
    return new double[] {
      (ended.join() - began) / 1e9,
      cpu,
      peak / 1024.0,
      steps.stream().sorted().skip(steps.size() / 2).findFirst().orElse(0.0)
    };
  }

  private static Optional<ProcessHandle> javaOf(Process process) {
    return process
        .descendants()
        .filter(child -> child.info().command().orElse("").endsWith("/java"))
        .findFirst();
  }

  private static long peakKb(ProcessHandle java) {
    try {
      return Pattern.compile("VmHWM:\\s+(\\d+)")
          .matcher(Files.readString(Path.of("/proc/" + java.pid() + "/status")))
          .results()
          .mapToLong(found -> Long.parseLong(found.group(1)))
          .sum();
    } catch (IOException ended) {
      return 0;
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
    bench.close();
  }
}
