package dev.deputy.cli.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** {@code deputy doctor}: checks the machine, and tries the model for real. */
public final class DoctorCommand {

  private DoctorCommand() {}

  public static int run(Arguments arguments, Stdio io) throws IOException, InterruptedException {
    List<Finding> findings = new ArrayList<>();
    Consumer<Finding> report =
        finding -> {
          findings.add(finding);
          if (!arguments.has(Flag.JSON)) {
            io.say(finding.toString());
          }
        };
    report.accept(git(io));
    Path scratch = Files.createTempDirectory("deputy-doctor").toRealPath();
    try (Deputy deputy = Setup.builder(arguments, io).keepSessions(false).build()) {
      report.accept(
          deputy
              .sandboxProblem()
              .map(
                  problem ->
                      Finding.warn(
                          "sandbox",
                          "none, so agents under writes can run only read-only commands",
                          problem))
              .orElse(Finding.ok("sandbox", "works")));
      String model;
      try (Session session = deputy.newSession()) {
        model = session.model();
      }
      report.accept(Finding.ok("model", model + address(deputy, model)));
      new ModelTrial(trialBuilder(deputy, io, scratch).model(model), report).run();
    } catch (DeputyException e) {
      report.accept(Finding.fail("set-up", DeputyException.describe(e), ""));
    } finally {
      Disk.deleteTree(scratch);
    }
    if (arguments.has(Flag.JSON)) {
      io.emit(findings);
    }
    return findings.stream().anyMatch(finding -> finding.status() == Finding.Status.FAIL) ? 1 : 0;
  }

  private static String address(Deputy deputy, String model) {
    return deputy.providers().stream()
        .filter(
            provider -> model.startsWith(provider.name() + "/") && !provider.address().isEmpty())
        .map(provider -> " at " + provider.address())
        .findFirst()
        .orElse("");
  }

  private static DeputyBuilder trialBuilder(Deputy real, Stdio io, Path scratch) {
    var settings = (ObjectNode) real.connectionSettings();
    settings.withObject("env").put("CLAUDE_CODE_MAX_RETRIES", "1");
    return Deputy.builder()
        .host(io.host())
        .project(scratch)
        .settingSources(Set.of())
        .settings(Json.write(settings))
        .skills(false)
        .onlyGivenMcpServers(true)
        .keepSessions(false);
  }

  private static Finding git(Stdio io) throws InterruptedException {
    try {
      var builder = new ProcessBuilder("/bin/sh", "-c", "git --version").redirectErrorStream(true);
      builder.environment().clear();
      builder.environment().put("PATH", io.host().env().getOrDefault("PATH", ""));
      Process git = builder.start();
      String version = new String(git.getInputStream().readAllBytes(), UTF_8).strip();
      if (git.waitFor() != 0) {
        throw new IOException(version);
      }
      return Finding.ok("git", version);
    } catch (IOException e) {
      return Finding.warn(
          "git",
          "it does not run, so agents cannot work in worktrees",
          "Install it: apt install git, or on macOS xcode-select --install.");
    }
  }
}
