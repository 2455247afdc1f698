package dev.deputy.provider;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The providers' keys, which no child process, model or journal may get. */
public final class Secrets {
  public static final String MASK = "[key withheld]";
  private static final int SHORTEST = 8;
  private static final int BLOCK = 1 << 20;

  /** What people set for a server that wants no key, such as "not-needed". */
  private static final Pattern PLACEHOLDER =
      Pattern.compile("(?!sk-)(?=.{0,23}$)(?:(?:[A-Z]?[a-z]{1,13}|[A-Z]{1,13})(?:[-_ ]|$))+");

  private final Set<String> variables;
  private final Set<String> values = new CopyOnWriteArraySet<>();

  Secrets(Set<String> variables) {
    this.variables = variables;
  }

  /** Takes in the keys of one more environment. */
  public void addFrom(Host host) {
    variables.forEach(variable -> add(host.variable(variable)));
  }

  /** Takes in the tokens of the MCP servers that the user has logged in to. */
  public void addStored(Host host) {
    Path folder = host.credentialsFolder();
    for (Path file : folder == null ? List.<Path>of() : Disk.list(folder)) {
      if (Disk.name(file).endsWith(".json")) {
        Json.textMap(Json.readConfig(file).path("secrets")).values().forEach(this::add);
      }
    }
  }

  public void add(@Nullable String value) {
    if (value != null && value.length() >= SHORTEST && !PLACEHOLDER.matcher(value).matches()) {
      values.add(value);
    }
  }

  /** Also takes out a variable of another name that holds a key. */
  public void removeFrom(Map<String, String> environment) {
    environment.keySet().removeAll(variables);
    environment.values().removeAll(values);
  }

  /** Overwrites each key in a file of any size with the mask, cut or padded to the key's length. */
  public void scrub(Path file) throws IOException {
    int overlap = values.stream().mapToInt(String::length).max().orElse(0);
    if (overlap == 0) {
      return;
    }
    try (var io = new RandomAccessFile(file.toFile(), "rw")) {
      for (long at = 0; at < io.length(); at += BLOCK) {
        var block = new byte[(int) Math.min(BLOCK + overlap, io.length() - at)];
        io.seek(at);
        io.readFully(block);
        String text = new String(block, ISO_8859_1);
        for (String value : values) {
          for (int found = text.indexOf(value);
              found >= 0;
              found = text.indexOf(value, found + 1)) {
            io.seek(at + found);
            io.writeBytes((MASK + " ".repeat(value.length())).substring(0, value.length()));
          }
        }
      }
    }
  }

  public String mask(String text) {
    String masked = text;
    for (String value : values) {
      masked = masked.replace(value, MASK);
    }
    return masked;
  }
}
