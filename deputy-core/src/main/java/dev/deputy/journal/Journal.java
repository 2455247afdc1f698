package dev.deputy.journal;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One agent's entries as JSON Lines. A line counts once its line break is written. */
public final class Journal implements AutoCloseable {
  private final @Nullable Path file;
  private final @Nullable Lease lease;
  private final Clock clock;

  /** Not a channel, which an interrupt would close. */
  private @Nullable RandomAccessFile out;

  private long length;

  public Journal(Path file, Clock clock) {
    this(file, null, clock);
  }

  Journal(@Nullable Path file, @Nullable Lease lease, Clock clock) {
    this.file = file;
    this.lease = lease;
    this.clock = clock;
  }

  /** One that keeps nothing. */
  public static Journal unwritten(Clock clock) {
    return new Journal(null, null, clock);
  }

  /** Hands over each entry with its time. Appending then goes on after the last whole line. */
  public void replay(ObjLongConsumer<Entry> consumer) {
    length = file != null && file.toFile().exists() ? read(file, Integer.MAX_VALUE, consumer) : 0;
  }

  /**
   * Reads up to this many entries, and gives the bytes that they take. A torn last line is not an
   * entry.
   */
  public static long read(Path file, int limit, ObjLongConsumer<Entry> consumer) {
    return readFrom(file, 0, limit, consumer);
  }

  /** The same from a line's start on. Gives where the last entry ends. */
  static long readFrom(Path file, long start, int limit, ObjLongConsumer<Entry> consumer) {
    long whole = start;
    int number = 0;
    try (var bytes = new FileInputStream(file.toFile());
        okio.BufferedSource in = okio.Okio.buffer(okio.Okio.source(bytes))) {
      bytes.skipNBytes(start);
      for (long end = in.indexOf((byte) '\n');
          end >= 0 && number < limit;
          end = in.indexOf((byte) '\n')) {
        number++;
        JsonNode json = Json.parse(in.readUtf8(end + 1));
        if (json.path("format").asInt(0) > Entry.FORMAT) {
          throw new IOException("it was written by a newer Deputy; upgrade this one");
        }
        consumer.accept(Json.read(json, Entry.class), json.path("at").asLong(0));
        whole += end + 1;
      }
      return whole;
    } catch (IOException e) {
      throw new DeputyException("Cannot read " + file + ": " + DeputyException.describe(e), e);
    } catch (JacksonException | DeputyException e) {
      throw new DeputyException(
          file
              + ":"
              + number
              + ": this journal line is damaged. Cut the file before it to keep what came earlier.",
          e);
    }
  }

  /** Appends an entry and gives its time. With {@code durable}, it also survives a power cut. */
  public long append(Entry entry, boolean durable) {
    long now = clock.millis();
    if (file == null) {
      return now;
    }
    var line = new ByteArrayOutputStream(512);
    Json.write(((ObjectNode) Json.tree(entry)).put("at", now), line);
    line.write('\n');
    try {
      if (out == null) {
        out = new RandomAccessFile(file.toFile(), "rw");
        checkLease();
        out.setLength(length); // drops what a crash or a full disk tore
        out.seek(length);
      }
      out.write(line.toByteArray());
      if (durable) {
        out.getFD().sync();
      }
      length += line.size();
      // After the write, so that the next holder either sees an intent or its call never runs.
      checkLease();
      return now;
    } catch (IOException e) {
      close();
      throw new DeputyException(
          "Cannot write the journal "
              + file
              + ": "
              + DeputyException.describe(e)
              + ". Free some space, then go on with --continue.",
          e);
    }
  }

  private void checkLease() {
    if (lease != null) {
      try {
        lease.check();
      } catch (DeputyException fenced) {
        close();
        throw fenced;
      }
    }
  }

  /** Frees the file descriptor. A later append opens it again. */
  @Override
  public void close() {
    try (var unused = out) {
      out = null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
