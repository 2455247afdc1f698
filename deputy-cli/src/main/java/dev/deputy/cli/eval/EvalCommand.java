package dev.deputy.cli.eval;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.OnSignal;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.show.ShowCommand;
import dev.deputy.definition.Budget;
import dev.deputy.model.Usage;
import dev.deputy.stored.Draft;
import dev.deputy.stored.SessionSummary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code deputy eval}. */
public final class EvalCommand {
  private static final String CASES = ".claude/evals";

  private final Arguments arguments;
  private final Stdio io;
  private final Deputy real;
  private final Path results;
  private final List<Trial> trials = new ArrayList<>();

  private EvalCommand(Arguments arguments, Stdio io, Deputy real, Path results) {
    this.arguments = arguments;
    this.io = io;
    this.real = real;
    this.results = results;
  }

  public static int run(Arguments arguments, Stdio io) throws IOException, InterruptedException {
    try (Deputy real = Setup.builder(arguments, io).build()) {
      List<EvalCase> cases = cases(arguments, io, real.isTrusted());
      Path results =
          arguments.has(Flag.REPORT)
              ? Files.createDirectories(io.cwd().resolve(arguments.required(Flag.REPORT)))
              : Files.createTempDirectory("deputy-eval");
      return new EvalCommand(arguments, io, real, results).runAll(cases);
    }
  }

  /** All are read before any runs, so that a typing slip costs nothing. */
  private static List<EvalCase> cases(Arguments arguments, Stdio io, boolean trusted)
      throws IOException {
    List<EvalCase> cases = new ArrayList<>();
    for (String word : arguments.words.isEmpty() ? List.of(CASES) : arguments.words) {
      Path path = io.cwd().resolve(word);
      List<Path> files =
          Files.isRegularFile(path)
              ? List.of(path)
              : Disk.list(path).stream()
                  .filter(file -> Disk.name(file).matches("(?i)[^.].*\\.ya?ml"))
                  .toList();
      if (files.isEmpty()) {
        throw new DeputyException(
            path + " holds no case. Write one as NAME.yaml, with a prompt and an expect section.");
      }
      for (Path file : files) {
        cases.add(EvalCase.read(file));
        if (cases.getLast().needsTrust() && !trusted) {
          throw new DeputyException(
              file
                  + " has allowedTools or a command, and this folder is not trusted. Run deputy trust, or add --trust.");
        }
      }
    }
    return cases;
  }

  private int runAll(List<EvalCase> cases) throws IOException, InterruptedException {
    List<String> models =
        arguments.all(Flag.MODEL).isEmpty() ? List.of("") : arguments.all(Flag.MODEL);
    int runs = arguments.count(Flag.RUNS).orElse(1);
    for (int run = 0; run < runs; run++) {
      for (EvalCase test : cases) {
        for (String model : models) {
          Trial trial = trial(test, model);
          trials.add(trial);
          io.warn(
              trials.size()
                  + "/"
                  + runs * cases.size() * models.size()
                  + " "
                  + trial.name()
                  + " on "
                  + trial.model()
                  + ": "
                  + (trial.passed() ? "passed" : String.join("; ", trial.faults())));
        }
      }
    }
    var report = new EvalReport(trials);
    Files.writeString(results.resolve("junit.xml"), report.junit());
    io.say(
        report.table()
            + "\n\nTranscripts: "
            + Files.writeString(results.resolve("index.html"), report.page()));
    return trials.stream().allMatch(Trial::passed) ? 0 : 1;
  }

  private Trial trial(EvalCase test, String model) throws IOException, InterruptedException {
    Optional<Double> left =
        arguments
            .amount(Flag.MAX_BUDGET)
            .map(
                budget -> budget - trials.stream().mapToDouble(trial -> trial.usage().usd()).sum());
    if (left.isPresent() && left.get() <= 0) {
      return new Trial(
          test.name(),
          model.isEmpty() ? trials.getLast().model() : model,
          List.of("not run: the budget is spent"),
          Usage.NONE,
          0,
          null);
    }
    Path scratch = Files.createTempDirectory("deputy-case").toRealPath();
    try {
      DeputyBuilder builder =
          Setup.builder(arguments, io)
              .project(copyProject(scratch.resolve("project")))
              .trust(real.isTrusted())
              .sessionFolder(scratch.resolve("sessions"));
      test.allowedTools().forEach(builder::allow);
      left.map(Budget::ofUsd).ifPresent(builder::budget);
      try (Deputy deputy = (model.isEmpty() ? builder : builder.model(model)).build();
          var _ = OnSignal.thenExit(deputy::close)) {
        Trial trial = Trial.run(test, deputy);
        Optional<SessionSummary> kept = deputy.sessions().list(null).findFirst();
        if (kept.isPresent()) {
          ShowCommand.writePage(
              deputy.sessions(), kept.get(), results.resolve(kept.get().id() + ".html"), io.host());
        }
        return new Trial(
            trial.name(),
            model.isEmpty() ? trial.model() : model,
            trial.faults(),
            trial.usage(),
            trial.millis(),
            kept.map(SessionSummary::folder).orElse(null));
      }
    } finally {
      Disk.deleteTree(scratch);
    }
  }

  /**
   * The whole repository, since its settings count too. The cases hold the answers, and a {@code
   * .git} file would lead back to the original.
   */
  private Path copyProject(Path copy) throws IOException {
    Path root = requireNonNullElse(Disk.repositoryRoot(real.folder()), real.folder());
    try (Stream<Path> all = Files.walk(root)) {
      for (Path file : all.toList()) {
        String name = "/" + root.relativize(file) + "/";
        boolean leftOut =
            Stream.of(CASES, Draft.FOLDER, ".git/worktrees")
                    .anyMatch(folder -> name.contains("/" + folder + "/"))
                || file.startsWith(results)
                || file.startsWith(requireNonNull(copy.getParent()))
                || (file.endsWith(".git") && !Files.isDirectory(file, NOFOLLOW_LINKS));
        if (!leftOut && Files.isDirectory(file, NOFOLLOW_LINKS)) {
          Files.createDirectories(copy.resolve(root.relativize(file)));
        } else if (!leftOut && (Files.isSymbolicLink(file) || Files.isRegularFile(file))) {
          Files.copy(
              file,
              copy.resolve(root.relativize(file)),
              NOFOLLOW_LINKS,
              StandardCopyOption.COPY_ATTRIBUTES);
        }
      }
    }
    return copy.resolve(root.relativize(real.folder()));
  }
}
