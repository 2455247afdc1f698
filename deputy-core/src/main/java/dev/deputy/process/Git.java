package dev.deputy.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** Deputy's own use of the git program, which runs none of the repository's hooks or helpers. */
public record Git(Path folder, Map<String, String> env) {
  /** What git printed, and how it ended. */
  public record Done(int status, okio.ByteString bytes, String errors) {
    public String text() {
      return bytes.utf8();
    }
  }

  /** Settings that keep a query from running programs or taking locks. */
  public static final Map<String, String> INERT =
      Map.of(
          "GIT_OPTIONAL_LOCKS",
          "0",
          "GIT_CONFIG_PARAMETERS",
          "'core.fsmonitor=false' 'core.hooksPath=/dev/null' 'safe.bareRepository=explicit' 'core.quotePath=false'");

  /** Git's output, or an exception with its complaint. */
  public String run(String... arguments) throws IOException {
    return checked(arguments).text().stripTrailing();
  }

  public Done checked(String... arguments) throws IOException {
    Done done = attempt(arguments);
    if (done.status != 0) {
      throw new IOException("git " + arguments[0] + " failed: " + Text.line(done.errors, 600));
    }
    return done;
  }

  public Done attempt(String... arguments) throws IOException {
    var builder =
        new ProcessBuilder(Stream.concat(Stream.of("git"), Stream.of(arguments)).toList())
            .directory(folder.toFile());
    builder.environment().clear();
    builder.environment().putAll(env);
    builder.environment().putAll(INERT);
    Process process = builder.redirectInput(Job.Streams.NOTHING.toFile()).start();
    try (InputStream out = process.getInputStream();
        InputStream err = process.getErrorStream()) {
      var errors = new FutureTask<>(err::readAllBytes);
      // Both pipes are drained at once, or a full one would block git.
      Thread.ofPlatform().daemon().start(errors);
      byte[] bytes = out.readAllBytes();
      return new Done(
          process.waitFor(), okio.ByteString.of(bytes), new String(errors.get(), UTF_8));
    } catch (InterruptedException | ExecutionException e) {
      process.destroy();
      throw new IOException("git " + arguments[0] + " was interrupted", e);
    }
  }
}
