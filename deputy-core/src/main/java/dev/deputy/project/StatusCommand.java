package dev.deputy.project;

import dev.deputy.base.Json;
import dev.deputy.journal.SessionFolder;
import dev.deputy.process.Job;
import dev.deputy.process.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The user's {@code statusLine} command. */
public final class StatusCommand {
  private static final Duration LIMIT = Duration.ofSeconds(5);

  private StatusCommand() {}

  /**
   * What it prints for this input; empty if the settings, as they are on disk now, have no command.
   */
  public static Optional<String> run(
      Project project, SessionFolder session, JsonNode input, int columns)
      throws IOException, InterruptedException {
    String command = project.readSettings().statusLineCommand();
    if (command == null) {
      return Optional.empty();
    }
    Path in = Files.writeString(session.path().resolve("status.in"), Json.write(input));
    Path out = Files.writeString(session.path().resolve("status.out"), "");
    Map<String, String> env = new HashMap<>(project.childEnv);
    env.put("COLUMNS", String.valueOf(columns));
    Job job =
        Job.start(
            List.of("bash", "--norc", "-c", command),
            project.cwd,
            env,
            new Job.Streams(in, out, out),
            session.id(),
            true);
    if (job.await(LIMIT) == null) {
      job.kill();
    }
    return Optional.of(Output.ends(out, 8000));
  }
}
