package dev.deputy.changes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.changes.ChangeLog.Change;
import dev.deputy.changes.ChangeLog.Content;
import dev.deputy.changes.ChangeLog.Evidence;
import dev.deputy.stored.AgentChanges;
import dev.deputy.stored.AgentRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jgit.diff.DiffFormatter;
import org.eclipse.jgit.diff.HistogramDiff;
import org.eclipse.jgit.diff.RawText;
import org.eclipse.jgit.diff.RawTextComparator;
import org.eclipse.jgit.merge.MergeAlgorithm;
import org.eclipse.jgit.merge.MergeFormatter;
import org.eclipse.jgit.merge.MergeResult;
import org.jspecify.annotations.Nullable;

/**
 * Shows and takes back an agent's changes, from the session's log.
 *
 * @param cwd what paths are shown from
 */
public record Reversal(ChangeLog log, AgentRecord main, Path cwd) implements AgentChanges {
  private static final String SINCE = "since:";

  /** Changes of one file with nobody else's between them, as one. */
  private record Span(@Nullable Content before, @Nullable Content after) {}

  @Override
  public String diff(String agent) throws IOException {
    var out = new ByteArrayOutputStream();
    for (var file : changesOf(agent).entrySet()) {
      String name = Disk.shown(cwd, file.getKey());
      if (!isKept(file.getValue())) {
        out.writeBytes((name + " changed, and no copy of it was kept\n").getBytes(UTF_8));
        continue;
      }
      List<Span> spans = spans(file.getValue());
      if (!spans.isEmpty() && Objects.equals(spans.getFirst().before, Content.of(file.getKey()))) {
        out.writeBytes((name + " was changed, and is as it was before\n").getBytes(UTF_8));
        continue;
      }
      for (Span span : spans) {
        out.writeBytes(
            ("--- "
                    + (span.before == null ? "/dev/null" : "a/" + name)
                    + "\n+++ "
                    + (span.after == null ? "/dev/null" : "b/" + name)
                    + "\n")
                .getBytes(UTF_8));
        if (isBinary(span.before) || isBinary(span.after)) {
          out.writeBytes("Binary files differ\n".getBytes(UTF_8));
          continue;
        }
        try (var formatter = new DiffFormatter(out)) {
          formatter.format(
              new HistogramDiff()
                  .diff(RawTextComparator.DEFAULT, text(span.before), text(span.after)),
              text(span.before),
              text(span.after));
        }
      }
    }
    return out.toString(UTF_8);
  }

  @Override
  public List<Path> inferred(String agent) throws IOException {
    return changesOf(agent).values().stream()
        .flatMap(List::stream)
        .filter(change -> change.evidence() != Evidence.TOOL)
        .map(Change::file)
        .distinct()
        .toList();
  }

  @Override
  public List<Path> undo(String agent) throws IOException {
    Map<Path, Span> plan = new TreeMap<>();
    List<String> obstacles = new ArrayList<>();
    for (var file : changesOf(agent).entrySet()) {
      try {
        Span step = plan(file.getKey(), file.getValue(), agent.startsWith(SINCE));
        if (!Objects.equals(step.before, step.after)) {
          plan.put(file.getKey(), step);
        }
      } catch (DeputyException obstacle) {
        obstacles.add(Disk.shown(cwd, file.getKey()) + " (" + obstacle.getMessage() + ")");
      }
    }
    plan.forEach(
        (file, step) -> {
          if (step.after != null && isBlocked(file, plan)) {
            obstacles.add(Disk.shown(cwd, file) + " (something else is in its place now)");
          }
        });
    if (!obstacles.isEmpty()) {
      throw new DeputyException(
          "Nothing was changed. These cannot be undone: "
              + Text.line(String.join(", ", obstacles), 2000)
              + ". The diff shows what to mend by hand.");
    }
    // Recorded first, so that even an undo that is cut off can be undone.
    String id = ChangeLog.UNDO + "-" + Disk.randomId();
    for (var step : plan.entrySet()) {
      log.add(
          id,
          step.getKey(),
          log.keep(step.getValue().before),
          log.keep(step.getValue().after),
          Evidence.TOOL);
    }
    // Deletions first, since a file and a folder may have changed places.
    for (var step :
        plan.entrySet().stream()
            .sorted(Comparator.comparing(each -> each.getValue().after != null))
            .toList()) {
      write(step.getKey(), step.getValue().after);
    }
    if (!plan.isEmpty() && !agent.startsWith(SINCE)) {
      log.tellMain(
          "The user undid "
              + (agent.equals(ChangeLog.UNDO) ? "their last undo" : "the changes of " + agent)
              + ", in: "
              + Text.line(
                  plan.keySet().stream().map(file -> Disk.shown(cwd, file)).collect(joining(", ")),
                  1000)
              + ".");
    }
    return List.copyOf(plan.keySet());
  }

  /** From the file as it is to the file without these changes. */
  private Span plan(Path file, List<Change> changes, boolean ofAllAgents) throws IOException {
    if (!ofAllAgents
        && changes.stream().anyMatch(change -> change.evidence() == Evidence.OVERLAP)) {
      throw new DeputyException("another agent's command ran at the same time");
    }
    if (!isKept(changes)) {
      throw new DeputyException(
          "no earlier copy was kept, or it was moved in from a place that is not tracked");
    }
    Path folder = requireNonNull(file.getParent());
    if (!Disk.real(folder).equals(folder)) {
      throw new DeputyException("something else is in its place now");
    }
    Content now = Content.of(file);
    Content result = now;
    for (Span span : spans(changes).reversed()) {
      result = without(span, result);
    }
    return new Span(now, result);
  }

  /**
   * Whether a file that stays lies where this one's folder should be, or in a folder where it
   * should be.
   */
  private static boolean isBlocked(Path file, Map<Path, Span> plan) {
    Predicate<Path> stays = path -> !plan.containsKey(path) || plan.get(path).after != null;
    try (Stream<Path> inside =
        Files.isDirectory(file, NOFOLLOW_LINKS) ? Files.walk(file) : Stream.empty()) {
      return inside.filter(path -> !Files.isDirectory(path, NOFOLLOW_LINKS)).anyMatch(stays)
          || Stream.iterate(file.getParent(), Objects::nonNull, Path::getParent)
              .filter(Files::isRegularFile)
              .anyMatch(stays);
    } catch (IOException e) {
      return true;
    }
  }

  private static @Nullable Content without(Span span, @Nullable Content now) throws IOException {
    if (Objects.equals(now, span.after)
        || Objects.equals(now, span.before)
        || (span.before == null
            && now != null
            && span.after != null
            && now.bytes().equals(span.after.bytes()))) {
      return span.before;
    }
    if (now != null
        && span.before != null
        && span.after != null
        && Stream.of(now, span.before, span.after)
            .noneMatch(each -> isBinary(each) || each.mode().equals("link"))) {
      MergeResult<RawText> merged =
          new MergeAlgorithm()
              .merge(RawTextComparator.DEFAULT, text(span.after), text(now), text(span.before));
      if (!merged.containsConflicts()) {
        var out = new ByteArrayOutputStream();
        new MergeFormatter().formatMerge(out, merged, "agent", "now", "before", UTF_8);
        return new Content(
            now.mode().equals(span.after.mode()) ? span.before.mode() : now.mode(),
            okio.ByteString.of(out.toByteArray()));
      }
    }
    throw new DeputyException("it was changed in the same place since");
  }

  private static void write(Path file, @Nullable Content content) throws IOException {
    if (content != null && Files.isDirectory(file, NOFOLLOW_LINKS)) {
      Disk.deleteTree(file);
    }
    if (content == null
        || content.mode().equals("link")
        || Files.isSymbolicLink(file)
        || !Files.isWritable(file)) {
      Files.deleteIfExists(file);
    }
    if (content == null) {
      return;
    }
    Files.createDirectories(requireNonNull(file.getParent()));
    if (content.mode().equals("link")) {
      Files.createSymbolicLink(file, Path.of(content.bytes().utf8()));
    } else if (!PosixFilePermissions.toString(
            Files.getPosixFilePermissions(Files.write(file, content.bytes().toByteArray())))
        .equals(content.mode())) {
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(content.mode()));
    }
  }

  private List<Span> spans(List<Change> changes) throws IOException {
    List<Span> spans = new ArrayList<>();
    for (Change change : changes) {
      Content before = log.load(change.before());
      Content after =
          change.evidence() == Evidence.BEGUN
              ? Content.of(change.file())
              : log.load(change.after());
      spans.add(
          new Span(
              !spans.isEmpty() && Objects.equals(spans.getLast().after, before)
                  ? spans.removeLast().before
                  : before,
              after));
    }
    return spans.stream().filter(span -> !Objects.equals(span.before, span.after)).toList();
  }

  private SortedMap<Path, List<Change>> changesOf(String agent) throws IOException {
    List<Change> all = log.read();
    Set<String> ids =
        agent.equals(ChangeLog.UNDO)
            ? Set.of(
                all.reversed().stream()
                    .map(Change::agent)
                    .filter(id -> id.startsWith(ChangeLog.UNDO))
                    .findFirst()
                    .orElseThrow(
                        () -> new DeputyException("Nothing has been undone in this session.")))
            : agent.startsWith(SINCE)
                ? Set.of()
                : named(agent).tree().map(each -> each.info().id()).collect(Collectors.toSet());
    long since =
        agent.startsWith(SINCE) ? Long.parseLong(agent.substring(SINCE.length())) : Long.MAX_VALUE;
    SortedMap<Path, List<Change>> byFile = new TreeMap<>();
    for (Change change : all) {
      if (ids.contains(change.agent()) || change.at() >= since) {
        byFile.computeIfAbsent(change.file(), file -> new ArrayList<>()).add(change);
      }
    }
    return byFile;
  }

  private AgentRecord named(String agent) {
    return main.tree()
        .filter(
            each -> each.info().id().equals(agent) || each.info().name().equalsIgnoreCase(agent))
        .max(Comparator.comparingLong(AgentRecord::began))
        .orElseThrow(
            () ->
                new DeputyException(
                    "No agent '"
                        + agent
                        + "' ran in this session. deputy show lists those that did."));
  }

  private static boolean isKept(List<Change> changes) {
    return changes.stream()
        .noneMatch(
            change ->
                ChangeLog.NOT_KEPT.equals(change.before())
                    || (change.evidence() != Evidence.BEGUN
                        && ChangeLog.NOT_KEPT.equals(change.after())));
  }

  private static boolean isBinary(@Nullable Content content) {
    return content != null && content.bytes().indexOf(new byte[] {0}, 0) >= 0;
  }

  private static RawText text(@Nullable Content content) {
    return new RawText(content == null ? new byte[0] : content.bytes().toByteArray());
  }
}
