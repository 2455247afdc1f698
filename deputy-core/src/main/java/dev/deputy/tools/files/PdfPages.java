package dev.deputy.tools.files;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Text;
import dev.deputy.model.Block;
import dev.deputy.spi.Documents;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A run of a PDF's pages, as the model is shown them. */
final class PdfPages {
  private static final Pattern RANGE =
      Pattern.compile("0*([1-9]\\d{0,6})(?: *([-–]) *(\\d{1,7})?)?");
  private static final int MAX_PAGES = 50;
  private static final int MAX_PICTURES = 10;
  private static final int PICTURE_TOKENS = 1600;

  private PdfPages() {}

  static ToolResult read(
      Path file, @Nullable String range, boolean asPictures, int maxTokens, Sight sight)
      throws IOException, InterruptedException {
    Matcher wanted = RANGE.matcher(range == null || range.isBlank() ? "1-" : range.strip());
    if (!wanted.matches()) {
      return ToolResult.error("pages must be one page or one range, such as 3 or 3-5.");
    }
    int first = Integer.parseInt(wanted.group(1));
    int last =
        wanted.group(2) == null
            ? first
            : wanted.group(3) == null ? Integer.MAX_VALUE : Integer.parseInt(wanted.group(3));
    Documents documents = DocumentModule.neededBy(file);
    Documents.Pages pages =
        documents.pdf(file, first, Math.min(last, first + MAX_PAGES - 1), maxTokens);
    if (pages.pages().isEmpty()) {
      return ToolResult.error(
          file + " has no such pages. It has " + Text.count(pages.total(), "page") + ".");
    }
    List<Block> blocks = new ArrayList<>();
    var text = new StringJoiner("\n");
    int next = first;
    int pictures = 0;
    long tokens = 0;
    for (Documents.PdfPage page : pages.pages()) {
      boolean seen = asPictures || page.scanned();
      pictures += seen ? 1 : 0;
      tokens += Text.tokens(page.text()) + (seen ? PICTURE_TOKENS : 0);
      if (next > first && (pictures > MAX_PICTURES || tokens > maxTokens)) {
        break;
      }
      text.add(labelled(page, next, pages.total()));
      Block shown =
          seen ? sight.show(documents.pdfPicture(file, next, sight.pixels())) : new Block.Words("");
      if (shown instanceof Block.Image) {
        blocks.addAll(List.of(new Block.Words(text.toString()), shown));
        text = new StringJoiner("\n");
      } else if (seen) {
        text.add(Block.textOf(List.of(shown)));
      }
      next++;
    }
    return new ToolResult(blocks, false, null)
        .and(text.toString())
        .and(
            next <= Math.min(last, pages.total())
                ? "[PARTIAL view: more follows. Go on with pages " + next + "-.]"
                : "");
  }

  private static String labelled(Documents.PdfPage page, int number, int total) {
    return ("[Page "
            + number
            + " of "
            + total
            + (page.scanned()
                ? " is a scan or a picture"
                    + (page.text().isBlank() ? "" : ", and this text may not be all of it")
                : page.text().isBlank() ? " is blank" : "")
            + "]\n"
            + page.text())
        .stripTrailing();
  }

  static String allText(Path file) throws IOException {
    Documents.Pages all =
        DocumentModule.neededBy(file).pdf(file, 1, Integer.MAX_VALUE, Integer.MAX_VALUE);
    return IntStream.range(0, all.pages().size())
        .mapToObj(i -> labelled(all.pages().get(i), i + 1, all.total()))
        .collect(joining("\n"));
  }
}
