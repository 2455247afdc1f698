package dev.deputy.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Linux shows a process's first environment to every command of the same user, in {@code
 * /proc/PID/environ}.
 */
final class OwnEnvironment {
  private static final Pattern SECRET =
      Pattern.compile("(?:^|\0)\\w*(?:KEY|TOKEN|SECRET|PASSWORD|HEADERS)\\w*=([^\0]+)");

  /**
   * The place of env_start among the fields that follow the program's name in {@code
   * /proc/self/stat}.
   */
  private static final int ENV_START = 47;

  private OwnEnvironment() {}

  /** Blanks keys there. {@code System.getenv} keeps the copy that it has already made. */
  static void blankKeys() {
    try (var memory = new RandomAccessFile("/proc/self/mem", "rw")) {
      String stat = Files.readString(Path.of("/proc/self/stat"), ISO_8859_1);
      long start = Long.parseLong(stat.substring(stat.lastIndexOf(')') + 2).split(" ")[ENV_START]);
      Matcher secret = SECRET.matcher(Files.readString(Path.of("/proc/self/environ"), ISO_8859_1));
      while (start > 0 && secret.find()) {
        memory.seek(start + secret.start(1));
        memory.write(new byte[secret.group(1).length()]);
      }
    } catch (IOException notLinux) {
      /* there is no such file to read either */
    }
  }
}
