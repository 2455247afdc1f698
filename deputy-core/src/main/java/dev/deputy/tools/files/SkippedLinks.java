package dev.deputy.tools.files;

import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.tool.ToolContext;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The links that a search did not follow. Where one leads is for the gates to judge, so it needs a
 * call of its own.
 */
final class SkippedLinks implements Consumer<Path> {
  private final Set<Path> links = new java.util.concurrent.ConcurrentSkipListSet<>();

  @Override
  public void accept(Path link) {
    links.add(link);
  }

  /** A line for the result, or nothing. */
  String remark(ToolContext context) {
    List<String> names =
        links.stream()
            .filter(context::mayRead)
            .map(link -> Disk.shown(context.cwd(), link))
            .toList();
    return names.isEmpty()
        ? ""
        : "["
            + Text.count(names.size(), "link")
            + " not followed; give one as the path to search it: "
            + Text.line(String.join(", ", names), 400)
            + "]";
  }
}
