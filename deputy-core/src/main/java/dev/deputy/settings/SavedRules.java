package dev.deputy.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.util.Mutex;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The allow rules that the user has saved for one project. They lie in the state folder, where no
 * project can write them.
 */
public record SavedRules(@Nullable Path stateFolder, Path project) {
  public static final String ORIGIN = "saved for this project";
  private static final int FORMAT = 1;
  private static final Mutex CHANGING = new Mutex();

  public List<String> list() {
    return stateFolder == null
        ? List.of()
        : Json.texts(read().path("projects").path(project.toString()));
  }

  public void add(List<String> rules) {
    change(saved -> saved.addAll(rules));
  }

  public void remove(String rule) {
    if (list().contains(rule)) {
      change(saved -> saved.remove(rule));
    }
  }

  private void change(Consumer<Set<String>> step) {
    try {
      CHANGING.hold(
          () -> {
            try (var lock =
                new RandomAccessFile(
                    Disk.privateFolder(file().resolveSibling("locks"))
                        .resolve("approvals.lock")
                        .toFile(),
                    "rw")) {
              lock.getChannel().lock();
              Set<String> rules = new LinkedHashSet<>(list());
              step.accept(rules);
              ObjectNode all = read().put("format", FORMAT);
              all.withObjectProperty("projects").set(project.toString(), Json.tree(rules));
              Disk.replace(file(), Json.write(all).getBytes(UTF_8));
              return true;
            }
          });
    } catch (IOException e) {
      throw new DeputyException("The rule could not be saved: " + DeputyException.describe(e), e);
    }
  }

  private ObjectNode read() {
    ObjectNode all = Json.readConfig(file());
    if (all.path("format").asInt(FORMAT) > FORMAT) {
      throw new DeputyException(
          file() + " was written by a newer Deputy. Upgrade, or move the file away.");
    }
    return all;
  }

  private Path file() {
    if (stateFolder == null) {
      throw new DeputyException(
          "Rules can be saved only with a home folder. Pass Host.withHome().");
    }
    return stateFolder.resolve("approvals.json");
  }
}
