package dev.deputy.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.util.Snapshot;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The user's answers to "may this folder run things?". A repository is one folder, with its
 * worktrees.
 */
public final class Trust {
  public static final String HOW_TO_GIVE =
      "If you trust the folder, run deputy trust, or pass --trust.";

  private static final int FORMAT = 1;

  private final Host host;
  private final boolean all;
  private final Snapshot<ObjectNode> claudeState;

  /** With {@code all}, every folder counts as trusted, and nothing is recorded. */
  public Trust(Host host, boolean all) {
    this.host = host;
    this.all = all;
    this.claudeState = new Snapshot<>(this::readClaudeState);
  }

  public boolean covers(Path folder) {
    if (all) {
      return true;
    }
    String root = Disk.projectRoot(folder).toString();
    JsonNode own = read().path("folders").path(root);
    return own.isBoolean()
        ? own.booleanValue()
        : claudeState().path("projects").path(root).path("hasTrustDialogAccepted").asBoolean(false);
  }

  /** Records an answer, which outranks Claude Code's. */
  public void record(Path folder, boolean trusted) {
    Path state = host.stateFolder();
    if (state == null) {
      throw new DeputyException("There is no home folder to record trust in.");
    }
    try (var lock =
        new RandomAccessFile(Disk.privateFolder(state).resolve("trust.lock").toFile(), "rw")) {
      lock.getChannel().lock();
      ObjectNode record = read().put("format", FORMAT);
      record.withObject("folders").put(Disk.projectRoot(folder).toString(), trusted);
      Disk.replace(state.resolve("trust.json"), Json.write(record).getBytes(UTF_8));
    } catch (IOException e) {
      throw new DeputyException("Cannot record trust: " + DeputyException.describe(e), e);
    }
  }

  /** Claude Code's {@code ~/.claude.json}, which Deputy only ever reads. */
  public ObjectNode claudeState() {
    return claudeState.latest();
  }

  private ObjectNode readClaudeState() {
    Path folder = host.variable("CLAUDE_CONFIG_DIR") == null ? host.home() : host.claudeFolder();
    return folder == null ? Json.object() : Json.readConfig(folder.resolve(".claude.json"));
  }

  private ObjectNode read() {
    Path state = host.stateFolder();
    ObjectNode record =
        state == null ? Json.object() : Json.readConfig(state.resolve("trust.json"));
    if (record.path("format").asInt(FORMAT) > FORMAT) {
      throw new DeputyException(
          state + "/trust.json was written by a newer Deputy. Upgrade this one.");
    }
    return record;
  }
}
