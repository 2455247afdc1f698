package dev.deputy.cli;

import dev.deputy.Deputy;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.cli.io.AgentTables;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.Progress;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.UsageException;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.AgentFile;
import dev.deputy.definition.Catalog;
import dev.deputy.definition.Origin;
import dev.deputy.definition.Problem;
import dev.deputy.definition.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** {@code deputy agents}. None of its forms runs anything. */
final class AgentsCommand {
  private AgentsCommand() {}

  static int run(Arguments arguments, Stdio io) throws IOException {
    String verb = arguments.word(0, "list");
    List<String> operands = arguments.words.stream().skip(1).toList();
    if (verb.equals("check")) {
      List<SetupCheck> checks =
          new ArrayList<>(
              operands.isEmpty()
                  ? List.of(SetupCheck.of(Setup.builder(arguments, io)))
                  : List.of());
      for (String operand : operands) {
        Path path = io.cwd().resolve(operand);
        List<SetupCheck> whole =
            Files.isDirectory(path) ? SetupCheck.in(path, io.host()) : List.of();
        checks.addAll(
            whole.isEmpty()
                ? List.of(new SetupCheck(read(path, io).toList(), 0, List.of(), ""))
                : whole);
      }
      return check(checks, arguments, io);
    }
    try (Deputy deputy =
        Setup.builder(arguments, io)
            .keepSessions(false)
            .listener(new Progress(arguments, io, false))
            .build()) {
      Catalog catalog = deputy.agents();
      switch (verb) {
        case "list" -> {
          if (arguments.has(Flag.JSON)) {
            io.emit(
                catalog.files().stream()
                    .map(
                        file ->
                            json(file)
                                .put("source", Json.name(file.origin().source()))
                                .put("shadowed", catalog.isShadowed(file)))
                    .toList());
          } else {
            io.say(AgentTables.list(catalog, deputy.folder()));
          }
        }
        case "explain" -> {
          if (operands.isEmpty()) {
            throw new UsageException("Name an agent: deputy agents explain NAME.");
          }
          List<Setting> settings = deputy.newSession().explain(String.join(" ", operands));
          if (arguments.has(Flag.JSON)) {
            io.emit(settings);
          } else {
            io.say(AgentTables.explain(settings, deputy.folder()));
          }
        }
        default ->
            throw new UsageException(
                "deputy agents has no '" + verb + "'. Use list, explain or check.");
      }
      return 0;
    }
  }

  private static Stream<AgentFile> read(Path path, Stdio io) {
    Collection<Path> files =
        Files.isDirectory(path)
            ? Disk.markdownBelow(path, fault -> io.warn(DeputyException.describe(fault))).keySet()
            : List.of(path);
    return files.stream()
        .map(
            file ->
                AgentFile.read(
                    file,
                    new Origin(
                        Origin.Source.PROJECT,
                        file.toString(),
                        Disk.real(file).startsWith(Disk.real(io.cwd()))
                            ? Disk.real(io.cwd())
                            : null),
                    ""));
  }

  private static int check(List<SetupCheck> checks, Arguments arguments, Stdio io) {
    List<AgentFile> files = checks.stream().flatMap(check -> check.files().stream()).toList();
    List<String> faults =
        checks.stream().map(SetupCheck::fault).filter(fault -> !fault.isEmpty()).toList();
    Stream.concat(
            checks.stream().flatMap(check -> check.losses().stream()).map("warning: "::concat),
            faults.stream().map("error: "::concat))
        .distinct()
        .map(line -> line.replace(io.cwd() + "/", ""))
        .forEach(arguments.has(Flag.JSON) ? io::warn : io::say);
    long failed =
        files.stream()
            .filter(
                file ->
                    file.problems().stream()
                        .anyMatch(problem -> problem.severity() == Problem.Severity.ERROR))
            .count();
    if (arguments.has(Flag.JSON)) {
      io.emit(files.stream().map(AgentsCommand::json).toList());
    } else {
      files.forEach(
          file ->
              file.problems()
                  .forEach(problem -> io.say(file.describe(problem).replace(io.cwd() + "/", ""))));
      io.say(
          Text.count(files.size(), "file")
              + " checked: "
              + files.stream().filter(file -> file.definition() != null).count()
              + " load, "
              + failed
              + " with errors.");
      int skills = checks.stream().mapToInt(SetupCheck::skills).sum();
      if (skills > 0 || !faults.isEmpty()) {
        io.say(
            "Besides those agents: "
                + Text.count(skills, "skill")
                + " loaded, and "
                + Text.count(faults.size(), "other error")
                + ".");
      }
    }
    return failed == 0 && faults.isEmpty() ? 0 : 1;
  }

  private static ObjectNode json(AgentFile file) {
    AgentDefinition agent = file.definition();
    return Json.object("path", file.origin().where(), "loads", agent != null)
        .put("name", file.name())
        .put("description", agent == null ? null : agent.description())
        .set("tools", Json.tree(agent == null ? null : agent.tools()))
        .put("model", agent == null ? null : agent.model())
        .set("problems", Json.tree(file.problems()));
  }
}
