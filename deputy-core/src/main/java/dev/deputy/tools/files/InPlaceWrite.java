package dev.deputy.tools.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Changes a file where it is, which keeps its hard links, owner and attributes. A record of both
 * versions lets the next process mend a write that was cut off.
 */
final class InPlaceWrite {
  private final Path file;
  private final byte @Nullable [] old;
  private final byte[] fresh;

  /** With null for the old bytes, the file is new. */
  InPlaceWrite(Path file, byte @Nullable [] old, byte[] fresh) {
    this.file = file;
    this.old = old;
    this.fresh = fresh;
  }

  /**
   * @param record a place of Deputy's own, which the caller has locked
   */
  void carryOut(Path record) throws IOException {
    try (var stream = new FileOutputStream(record.toFile())) {
      var out = new DataOutputStream(new BufferedOutputStream(stream));
      out.writeUTF(file.toString());
      out.writeInt(old == null ? -1 : old.length);
      out.writeInt(fresh.length);
      out.write(requireNonNullElse(old, new byte[0]));
      out.write(fresh);
      out.flush();
      stream.getFD().sync();
    }
    try {
      Files.createDirectories(requireNonNull(file.getParent()));
      write(fresh);
    } catch (IOException e) {
      recover(record);
      throw e;
    }
    Files.delete(record);
  }

  private void write(byte[] content) throws IOException {
    try (var out = new RandomAccessFile(file.toFile(), "rw")) {
      out.write(content);
      out.setLength(content.length);
      out.getFD().sync();
    }
  }

  /**
   * Puts the old bytes back if the recorded write was left half done. A file that anybody has
   * changed since stays as it is.
   */
  static void recover(Path record) throws IOException {
    if (!Files.exists(record)) {
      return;
    }
    try (var in =
        new DataInputStream(new BufferedInputStream(new FileInputStream(record.toFile())))) {
      Path file = Path.of(in.readUTF());
      int oldLength = in.readInt();
      var fresh = new byte[in.readInt()];
      var old = new byte[Math.max(0, oldLength)];
      in.readFully(old);
      in.readFully(fresh);
      new InPlaceWrite(file, oldLength < 0 ? null : old, fresh).undoIfTorn();
    } catch (EOFException unfinished) {
      /* the record was cut off, so the file was never touched */
    }
    Files.delete(record);
  }

  private void undoIfTorn() throws IOException {
    byte[] before = requireNonNullElse(old, new byte[0]);
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS)
        || Files.size(file) > Math.max(before.length, fresh.length)
        || Files.size(file) < before.length) {
      return;
    }
    byte[] now = Files.readAllBytes(file);
    boolean torn =
        !Arrays.equals(now, fresh)
            && IntStream.range(0, now.length)
                .allMatch(
                    at ->
                        now[at] == 0
                            || (at < fresh.length && now[at] == fresh[at])
                            || (at < before.length && now[at] == before[at]));
    if (torn && old == null) {
      Files.delete(file);
    } else if (torn && !Arrays.equals(now, before)) {
      write(before);
    }
  }
}
