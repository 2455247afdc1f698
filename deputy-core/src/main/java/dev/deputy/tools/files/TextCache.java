package dev.deputy.tools.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Documents and legacy encodings as UTF-8 files, for Grep. A copy is named by its file's version,
 * so it is never stale.
 */
public final class TextCache {
  /** Changes whenever the readers give other text. */
  private static final int READERS = 1;

  private static final Duration UNUSED_FOR = Duration.ofDays(30);
  private static final Pattern PLACE =
      Pattern.compile("\\[(Page \\d+) of .*|\\[(Attachment: .*)]|# (.*)");

  private final Path folder;
  private final AtomicBoolean pruned = new AtomicBoolean();

  public TextCache(Path folder) {
    this.folder = folder;
  }

  Path copyOf(Path file) throws IOException {
    Path copy =
        folder.resolve(
            Text.sha256(
                READERS
                    + " "
                    + file
                    + new TreeMap<>(
                        Files.readAttributes(file, "unix:size,lastModifiedTime,ctime,ino"))));
    if (copy.toFile().setLastModified(System.currentTimeMillis())) {
      return copy;
    }
    Disk.privateFolder(folder);
    if (!pruned.getAndSet(true)) {
      Disk.list(folder).stream()
          .map(Path::toFile)
          .filter(old -> old.lastModified() < System.currentTimeMillis() - UNUSED_FOR.toMillis())
          .forEach(File::delete);
    }

    Path scratch = Files.createTempDirectory(folder, "draft");
    try {
      String text = DocumentText.whole(file, scratch, false, 0);
      return Files.move(
          Files.write(
              scratch.resolve("text"),
              text.replace('\0', ' ').replace('\u00A0', ' ').getBytes(UTF_8)),
          copy,
          StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Disk.deleteTree(scratch);
    }
  }

  /** The page, sheet, heading or attachment that starts at each line of a copy. */
  static NavigableMap<Long, String> places(Path copy) throws IOException {
    NavigableMap<Long, String> places = new TreeMap<>();
    long number = 0;
    for (String line : Files.readString(copy).split("\n", -1)) {
      Matcher place = PLACE.matcher(line);
      number++;
      if ((line.startsWith("[") || line.startsWith("#")) && place.matches()) {
        places.put(
            number,
            Text.line(
                    Stream.of(place.group(1), place.group(2), place.group(3))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(""),
                    40)
                + (line.contains(" is a scan") ? ", a scan" : ""));
      }
    }
    return places;
  }
}
