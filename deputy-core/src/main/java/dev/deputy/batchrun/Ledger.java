package dev.deputy.batchrun;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.event.Outcome;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A batch's progress: a header, then a line for each item that ended. The names here are a stored
 * format.
 */
final class Ledger implements AutoCloseable {
  static final int FORMAT = 1;

  /** What the progress is for, and the session that holds its agents' journals. */
  record Header(int format, String fingerprint, String session) {}

  /**
   * How one item ended.
   *
   * @param stamp what its file held
   * @param approvals a digest of the rules and mode that it ran under
   */
  record Line(String key, String stamp, String approvals, String agentId, Outcome outcome) {}

  /** The output has this stamp now. Empty if that is not known. */
  record Written(String output) {}

  private final Path path;
  private final RandomAccessFile file;

  /** Where each item's latest line starts, and its length. */
  private final Map<String, long[]> places = new HashMap<>();

  private @Nullable Header header;
  private String output = "";

  static Path fileFor(Path out) {
    return out.resolveSibling(Disk.name(out) + ".progress");
  }

  Ledger(Path out) throws IOException {
    path = fileFor(out);
    Files.createDirectories(requireNonNull(path.getParent()));
    file = new RandomAccessFile(path.toFile(), "rw");
  }

  /**
   * Takes the lock, and reads the lines that are whole. With {@code restart}, it drops them all.
   */
  void load(boolean restart) throws IOException {
    if (file.getChannel().tryLock() == null) {
      throw new DeputyException(
          "Another batch is writing " + path + ". Wait for it, or use another --out.");
    }
    long whole = 0;
    // Through the same descriptor, since closing another would drop the lock.
    okio.BufferedSource in =
        okio.Okio.buffer(okio.Okio.source(Channels.newInputStream(file.getChannel())));
    for (long end = in.indexOf((byte) '\n'); end >= 0; end = in.indexOf((byte) '\n')) {
      JsonNode json = Json.parseOrMissing(in.readUtf8(end + 1));
      if (json.path("format").asInt(0) > FORMAT) {
        throw new DeputyException(path + " was written by a newer Deputy. Upgrade this one.");
      }
      if (json.has("output")) {
        output = Json.text(json, "output");
      } else if (restart) {
        continue;
      } else if (!json.has(whole == 0 ? "fingerprint" : "outcome")) {
        throw new DeputyException(
            path
                + " is damaged at byte "
                + whole
                + ". Cut it there, or start again with --restart.");
      } else if (whole == 0) {
        header = Json.read(json, Header.class);
      } else {
        places.put(Json.text(json, "key"), new long[] {whole, end});
      }
      whole += end + 1;
    }
    file.setLength(restart ? 0 : whole);
  }

  @Nullable Header header() {
    return header;
  }

  synchronized String output() {
    return output;
  }

  synchronized void wrote(String stamp) throws IOException {
    append(new Written(stamp));
    output = stamp;
  }

  synchronized int items() {
    return places.size();
  }

  void begin(Header first) throws IOException {
    append(first);
  }

  synchronized void add(Line line) throws IOException {
    places.put(line.key, append(line));
  }

  private long[] append(Record record) throws IOException {
    byte[] bytes = (Json.write(record) + "\n").getBytes(UTF_8);
    long at = file.length();
    file.seek(at);
    try {
      file.write(bytes);
    } catch (IOException full) {
      file.setLength(at);
      throw new IOException("Cannot write " + path + ": " + DeputyException.describe(full), full);
    }
    return new long[] {at, bytes.length - 1};
  }

  synchronized @Nullable Line latest(String key) throws IOException {
    long[] place = places.get(key);
    if (place == null) {
      return null;
    }
    byte[] bytes = new byte[(int) place[1]];
    file.seek(place[0]);
    file.readFully(bytes);
    return Json.read(Json.parse(new String(bytes, UTF_8)), Line.class);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
