package dev.deputy.tools.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.TextFile;
import dev.deputy.permission.Action;
import dev.deputy.permission.Confinement;
import dev.deputy.permission.GitQueries;
import dev.deputy.permission.Limits;
import dev.deputy.ports.AgentScope;
import dev.deputy.ports.Events;
import dev.deputy.process.Git;
import dev.deputy.process.Job;
import dev.deputy.process.Sandbox;
import dev.deputy.project.Project;
import dev.deputy.tool.Effect;
import dev.deputy.util.Quoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Starts one agent's commands in their folder, environment and sandbox. */
record CommandLauncher(Project project, AgentScope scope, Events events) {
  /** What lets even a read-only command run on and on. */
  private static final Pattern MAY_LINGER =
      Pattern.compile("\\b(sleep|tail|while|until|seq)\\b|/dev/(?!null)|(?<![&>])&(?!&)");

  /** Linux takes 128 KB in one argument. */
  private static final int MAX_ARGUMENT_BYTES = 100_000;

  /**
   * A sandbox ends all its processes with the command, so only something inside it can see that
   * there were any.
   */
  private static final List<String> TELLS_LEFTOVERS =
      List.of(
          "bash",
          "--norc",
          "-c",
          "\"$@\"; status=$?; [ $$ = 2 ] && kill -0 -1 2>/dev/null && echo \"$0\"; exit $status",
          BashTool.LEFTOVERS);

  private static final String READING_SANDBOX =
      "[It ran unasked in a sandbox: nothing writable, no network, and only the working folders in sight, less what rules deny. Spell out an outside path to ask for it.]";
  private static final String OBJECTS_HIDDEN =
      "[Rules deny some paths, so git's objects are hidden from this command. Use plain git diff, log, show, blame or grep on commits, with literal arguments.]";

  /**
   * They travel in a variable, since a sandbox hides their files and anybody can read arguments.
   */
  private static final String APPLY_EXPORTS =
      "eval \"$DEPUTY_EXPORTS\" >/dev/null 2>&1; unset DEPUTY_EXPORTS; ";

  BashTool.Started start(String command, Path output, boolean restsOnSandbox) throws IOException {
    Limits limits = scope.limits();
    Path cwd = scope.workingFolder().cwd();
    Action action =
        Action.of(
            "Bash",
            Json.object("command", command),
            new Effect.Runs(command),
            scope.workingFolder());
    boolean reading = restsOnSandbox && limits.onlyReads(action);
    boolean wanted =
        restsOnSandbox
            || limits.isConfined()
            || project.settings.sandbox().enabled()
            || (limits.hidesPaths() && action.meansToRead());
    Optional<Path> program = wanted ? project.sandboxProgram() : Optional.empty();
    if (program.isEmpty()
        && !action.isReadOnly()
        && (!limits.scopes().isEmpty() || project.settings.sandbox().enabled())) {
      throw new IOException(
          "This command must run in a sandbox, and there is none. "
              + project.sandboxProblem().orElse(""));
    }

    var confinement =
        new Confinement(
            limits,
            project.settings.sandbox(),
            scope.folders(),
            scope.readable(),
            action,
            restsOnSandbox,
            project.fileNames);
    GitQueries git = confinement.git();
    String exports = reading ? "" : exports();
    List<String> argv =
        List.of(
            "bash",
            "--norc",
            "-c",
            fitting(
                (exports.isEmpty() ? "" : APPLY_EXPORTS)
                    + git.prelude(program.isPresent())
                    + command,
                output));
    boolean query = action.isReadOnly() && !MAY_LINGER.matcher(command).find();
    boolean hides = git.applies() && !action.trees().isEmpty();
    if (program.isPresent()) {
      Sandbox sandbox = confinement.sandbox();
      argv =
          sandbox.wrap(
              program.get(),
              query || Host.MAC
                  ? argv
                  : Stream.concat(TELLS_LEFTOVERS.stream(), argv.stream()).toList(),
              cwd);
      hides |=
          sandbox.hidesQuietly()
              && action.ranges()
              && sandbox.areas().stream()
                  .anyMatch(
                      area ->
                          area.access() == Sandbox.Access.NONE
                              && area.path().startsWith(cwd)
                              && !area.path().toString().contains("/.git/"));
    }
    String leftOut = hides ? "[Paths that rules hide are left out, or read as empty.]" : "";
    List<Path> absent =
        program.isEmpty() || reading || action.isReadOnly() ? List.of() : confinement.absent();
    Map<String, String> env = environment(action, reading, limits.trusted());
    if (!exports.isEmpty()) {
      env.put("DEPUTY_EXPORTS", exports);
    }
    Job job =
        query
            ? Job.query(argv, cwd, env, output, scope.processMark())
            : Job.start(
                argv,
                cwd,
                env,
                new Job.Streams(Job.Streams.NOTHING, output, output),
                scope.processMark(),
                true);
    String whenBlocked =
        program.isPresent() && git.applies() && confinement.hidesObjects()
            ? OBJECTS_HIDDEN
            : reading ? READING_SANDBOX : "";
    return new BashTool.Started(
        job,
        whenBlocked,
        () ->
            absent.stream()
                .filter(path -> Files.exists(path, NOFOLLOW_LINKS))
                .map(this::setAside)
                .collect(joining("\n", leftOut, "")));
  }

  /** What SessionStart hooks wrote to CLAUDE_ENV_FILE. */
  private String exports() throws IOException {
    var text = new StringBuilder();
    for (Path file : Disk.list(scope.sessionFolder().exports())) {
      text.append(TextFile.read(file, MAX_ARGUMENT_BYTES).text()).append('\n');
    }
    return text.toString().strip();
  }

  private Map<String, String> environment(Action action, boolean reading, boolean trusted) {
    Map<String, String> env = new HashMap<>(project.childEnv);
    if (reading) {
      env.keySet()
          .removeIf(
              name ->
                  !Project.USUAL_VARIABLE.matcher(name).matches()
                      && !name.equals("CLAUDE_PROJECT_DIR"));
    }
    env.putAll(scope.variables());
    env.put("PWD", scope.workingFolder().cwd().toString());
    if (reading || action.meansToRead()) {
      env.putAll(Git.INERT);
      env.merge(
          "GIT_CONFIG_PARAMETERS", trusted ? "" : " 'diff.ignoreSubmodules=dirty'", String::concat);
      env.remove("CDPATH");
    }
    return env;
  }

  /** A command that is too long for an argument is read from a file. */
  private static String fitting(String command, Path output) throws IOException {
    if (command.getBytes(UTF_8).length <= MAX_ARGUMENT_BYTES) {
      return command;
    }
    Path file = Files.writeString(output.resolveSibling(Disk.name(output) + ".sh"), command);
    return "eval \"$(< " + Quoting.forShell(file.toString()) + ")\"";
  }

  /**
   * Renames what a command had no right to create. Nothing is deleted, since somebody else may have
   * made it meanwhile.
   */
  private String setAside(Path path) {
    Path aside = path.resolveSibling(Disk.name(path) + ".blocked-" + Disk.randomId());
    String remark =
        path
            + " is protected or denied, and appeared during a sandboxed command. It "
            + (path.toFile().renameTo(aside.toFile())
                ? "is now " + aside
                : "could not be set aside")
            + ".";
    events.notice(remark);
    return remark;
  }
}
