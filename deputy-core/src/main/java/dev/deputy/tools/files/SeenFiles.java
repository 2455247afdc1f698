package dev.deputy.tools.files;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The version of each file that one agent last saw, so that it never overwrites what it has not.
 */
public final class SeenFiles {
  private record Version(FileTime modified, long size, @Nullable Object inode) {}

  private final Map<Path, Version> versions = new ConcurrentHashMap<>();

  private final Map<Path, Version> ownWork = new ConcurrentHashMap<>();
  private final Map<Path, Charset> encodings = new ConcurrentHashMap<>();

  /** The agent has said which encoding the file has. */
  void noteEncoding(Path file, Charset charset) throws IOException {
    encodings.put(file.toRealPath(), charset);
  }

  @Nullable Charset chosenEncoding(Path file) throws IOException {
    return encodings.isEmpty() ? null : encodings.get(file.toRealPath());
  }

  Charset encodingOf(Path file, String howToChoose) throws IOException {
    Charset chosen = chosenEncoding(file);
    return chosen != null ? chosen : Encoding.of(file, howToChoose);
  }

  /** The agent has just made all of this file. */
  void noteOwnWork(Path real) throws IOException {
    ownWork.put(real, version(real));
  }

  boolean isOwnWork(Path real) throws IOException {
    return version(real).equals(ownWork.get(real));
  }

  /** Call before reading, so that a change during the read counts as unseen. */
  public void note(Path file) throws IOException {
    versions.put(file.toRealPath(), version(file));
  }

  void requireCurrent(Path real) throws IOException {
    if (!isCurrent(real)) {
      throw new IOException(
          real
              + (versions.containsKey(real)
                  ? " has changed since you read it."
                  : " exists and you have not read it.")
              + " Read it, then write again, keeping what should stay.");
    }
  }

  boolean isCurrent(Path real) throws IOException {
    return version(real).equals(versions.get(real));
  }

  private static Version version(Path file) throws IOException {
    BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
    return new Version(attributes.lastModifiedTime(), attributes.size(), attributes.fileKey());
  }

  public void forget(Path file) throws IOException {
    versions.remove(file.toRealPath());
  }
}
