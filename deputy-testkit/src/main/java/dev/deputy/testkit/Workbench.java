package dev.deputy.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.event.Event;
import dev.deputy.event.Outcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A throw-away project and home folder with a scripted model. Agents run in it through the real
 * engine, tools and guards.
 *
 * {@snippet :
 * try (var bench = new Workbench().copy(Path.of("my-project"))) {
 *   bench.model().agent("reviewer").calls("Write", Map.of("file_path", "x", "content", "x")).says("Done");
 *   Outcome outcome = bench.builder().build().delegate("reviewer", "Review.");
 * }
 * }
 */
public final class Workbench implements AutoCloseable {
  private final Path root;
  private final ScriptedModel model = new ScriptedModel();
  private final Map<String, String> env = new HashMap<>();
  private final List<Event> events = Collections.synchronizedList(new ArrayList<>());

  public Workbench() {
    try {
      root = Files.createTempDirectory("deputy-bench").toRealPath();
      Files.createDirectories(project());
      Files.createDirectories(home());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    env.putAll(
        Map.of(
            "PATH",
            requireNonNullElse(System.getenv("PATH"), ""),
            "HOME",
            home().toString(),
            "LANG",
            "C.UTF-8"));
  }

  public Path project() {
    return root.resolve("project");
  }

  public Path home() {
    return root.resolve("home");
  }

  /** Stands in for the organisation's policy folder. */
  public Path managed() {
    return root.resolve("managed");
  }

  public ScriptedModel model() {
    return model;
  }

  /** The environment that agents get, which you may change. It holds no key. */
  public Map<String, String> env() {
    return env;
  }

  public Host host() {
    return new Host(env, home(), managed(), Clock.systemUTC());
  }

  /** A builder for this project and model. */
  public DeputyBuilder builder() {
    return Deputy.builder().host(host()).project(project()).model(model).listener(events::add);
  }

  /** Gives one prompt to the main agent. */
  public Outcome run(DeputyBuilder builder, String prompt) throws InterruptedException {
    try (Deputy deputy = builder.build()) {
      return deputy.run(prompt);
    }
  }

  /** Runs one agent, with no parent model. */
  public Outcome delegate(DeputyBuilder builder, String agent) throws InterruptedException {
    try (Deputy deputy = builder.build()) {
      return deputy.delegate(agent, "Do your task.");
    }
  }

  /** The events of this kind so far. */
  public <E extends Event> List<E> events(Class<E> kind) {
    return List.copyOf(events).stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  /** What the user was told so far, a line each. */
  public String notices() {
    return events(Event.Notice.class).stream()
        .filter(notice -> !notice.debug())
        .map(Event.Notice::text)
        .collect(joining("\n"));
  }

  /** Copies a folder's contents into the project. */
  public Workbench copy(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Files.copy(
            file, ready(folder.relativize(file).toString()), StandardCopyOption.COPY_ATTRIBUTES);
      }
    }
    return this;
  }

  /** A path from the project; {@code ~/} starts from the home folder. */
  public Path path(String name) {
    return host().resolve(project(), name);
  }

  public Path write(String name, String text) throws IOException {
    return Files.writeString(ready(name), text);
  }

  public String read(String name) throws IOException {
    return Files.readString(path(name));
  }

  /**
   * Writes an agent with these further header lines. Its body is a tag that {@link ModelServer}
   * knows it by.
   */
  public Path agent(String name, String... header) throws IOException {
    return write(
        ".claude/agents/" + name + ".md",
        "---\nname: "
            + name
            + "\ndescription: The "
            + name
            + " agent\n"
            + String.join("\n", header)
            + "\n---\n[["
            + name
            + "]]\n");
  }

  /** Makes the project a git repository, and commits all that is in it. */
  public void commit() throws IOException {
    write("~/.gitconfig", "[user]\nname = Workbench\nemail = workbench@example.invalid\n");
    git("init", "--quiet");
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", "Start");
  }

  /** Runs git in the project, and gives what it printed. */
  public String git(String... arguments) throws IOException {
    var command =
        new ProcessBuilder(Stream.concat(Stream.of("git"), Stream.of(arguments)).toList())
            .directory(project().toFile())
            .redirectErrorStream(true);
    command.environment().clear();
    command.environment().putAll(env);
    Process git = command.start();
    git.getOutputStream().close();
    String printed = new String(git.getInputStream().readAllBytes(), UTF_8).strip();
    if (git.onExit().join().exitValue() != 0) {
      throw new IOException("git failed: " + printed);
    }
    return printed;
  }

  private Path ready(String name) throws IOException {
    Files.createDirectories(requireNonNull(path(name).getParent()));
    return path(name);
  }

  @Override
  public void close() throws IOException {
    Disk.deleteTree(root);
  }
}
