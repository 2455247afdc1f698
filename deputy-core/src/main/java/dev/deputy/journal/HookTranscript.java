package dev.deputy.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.Reply;
import dev.deputy.model.Usage;
import dev.deputy.util.Mutex;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An agent's journal in the shape that hooks parse: one row for each message, with the blocks of
 * Anthropic's API. It is brought up to date only when a hook is about to run.
 */
final class HookTranscript {
  private final Path journal;
  private final Path file;
  private final String session;
  private final Mutex mutex = new Mutex();
  private long converted;
  private ObjectNode common = Json.object();
  private @Nullable String lastRow;
  private String model = "";

  HookTranscript(Path journal, Path file, String session) {
    this.journal = journal;
    this.file = file;
    this.session = session;
  }

  /** Adds the rows of the entries written since the last call. */
  Path update() throws IOException {
    return mutex.hold(
        () -> {
          Disk.privateFolder(requireNonNull(file.getParent()));
          try (var out =
              new PrintStream(
                  new BufferedOutputStream(new FileOutputStream(file.toFile(), converted > 0)),
                  false,
                  UTF_8)) {
            if (Files.exists(journal)) {
              converted =
                  Journal.readFrom(
                      journal,
                      converted,
                      Integer.MAX_VALUE,
                      (entry, at) -> {
                        ObjectNode row = rowOf(entry);
                        if (row != null) {
                          out.append(Json.write(linked(row, at))).append('\n');
                        }
                      });
            }
            if (out.checkError()) {
              converted = 0;
              throw new IOException("Cannot write " + file + ". Free some space.");
            }
          }
          return file;
        });
  }

  private ObjectNode linked(ObjectNode row, long at) {
    row.put("parentUuid", lastRow);
    lastRow = Disk.randomUuid();
    return row.put("uuid", lastRow)
        .put("timestamp", Instant.ofEpochMilli(at).toString())
        .setAll(common);
  }

  private @Nullable ObjectNode rowOf(Entry entry) {
    if (entry instanceof Entry.Start start) {
      boolean subagent = !start.info().isMain();
      common =
          Json.object(
              "sessionId",
              session,
              "cwd",
              start.cwd(),
              "isSidechain",
              subagent,
              "agentId",
              subagent ? start.info().id() : null);
    } else if (entry instanceof Entry.Setup setup) {
      model = setup.model().id();
    }
    return switch (entry) {
      case Entry.Mail mail when mail.kind() != Entry.Mail.Kind.CONTEXT ->
          user(mail.text()).put("isMeta", mail.kind() != Entry.Mail.Kind.PROMPT);
      case Entry.Answered answered ->
          user(
              List.of(
                  Json.object(
                      "type",
                      "tool_result",
                      "tool_use_id",
                      answered.result().callId(),
                      "content",
                      Block.textOf(answered.result().content()),
                      "is_error",
                      answered.result().error())));
      case Entry.Compacted compacted -> user(compacted.summary()).put("isCompactSummary", true);
      case Entry.Replied replied -> assistant(replied.reply());
      default -> null;
    };
  }

  private static ObjectNode user(Object content) {
    return Json.object("type", "user", "message", Json.object("role", "user", "content", content));
  }

  private ObjectNode assistant(Reply reply) {
    ArrayNode content = Json.array();
    for (Block block : reply.blocks()) {
      if (block instanceof Block.Words(String text)) {
        content.add(Json.object("type", "text", "text", text));
      } else if (block instanceof Block.Call call) {
        content.add(
            Json.object(
                "type", "tool_use", "id", call.id(), "name", call.name(), "input", call.input()));
      }
    }
    Usage usage = reply.usage();
    return Json.object(
        "type",
        "assistant",
        "message",
        Json.object(
            "role",
            "assistant",
            "id",
            "msg_" + Disk.randomId(),
            "model",
            model,
            "content",
            content,
            "usage",
            Json.object(
                "input_tokens",
                usage.input(),
                "output_tokens",
                usage.output(),
                "cache_read_input_tokens",
                usage.cacheRead(),
                "cache_creation_input_tokens",
                usage.cacheWrite())));
  }
}
