package dev.deputy.tools.files;

import dev.deputy.base.Text;
import dev.deputy.spi.Documents;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A run of a PDF's pages, as the model is shown them. */
final class PdfPages {
  private static final Pattern RANGE =
      Pattern.compile("0*([1-9]\\d{0,6})(?: *([-–]) *(\\d{1,7})?)?");
  private static final int MAX_PAGES = 50;

  private PdfPages() {}

  static ToolResult read(Documents documents, Path file, @Nullable String range, int maxTokens)
      throws IOException {
    Matcher wanted = RANGE.matcher(range == null || range.isBlank() ? "1-" : range.strip());
    if (!wanted.matches()) {
      return ToolResult.error("pages must be one page or one range, such as 3 or 3-5.");
    }
    int first = Integer.parseInt(wanted.group(1));
    int last =
        wanted.group(2) == null
            ? first
            : wanted.group(3) == null ? Integer.MAX_VALUE : Integer.parseInt(wanted.group(3));
    Documents.Pages pages =
        documents.pdf(file, first, Math.min(last, first + MAX_PAGES - 1), maxTokens);
    if (pages.texts().isEmpty()) {
      return ToolResult.error(
          file + " has no such pages. It has " + Text.count(pages.total(), "page") + ".");
    }
    int end = first + pages.texts().size() - 1;
    String more =
        end < Math.min(last, pages.total())
            ? "[PARTIAL view: more follows. Go on with pages " + (end + 1) + "-.]"
            : "";
    if (pages.texts().stream().allMatch(String::isBlank)) {
      return ToolResult.error(
              file
                  + " has no text on pages "
                  + first
                  + "-"
                  + end
                  + " of "
                  + pages.total()
                  + ". It is probably a scan: run OCR on it, or save its pages as pictures.")
          .and(more);
    }
    var text = new StringJoiner("\n");
    for (int page = first; page <= end; page++) {
      String words = pages.texts().get(page - first).stripTrailing();
      text.add(
          "[Page "
              + page
              + " of "
              + pages.total()
              + (words.isEmpty()
                  ? " has no text. It is blank, or a scan that was not read.]"
                  : "]\n" + words));
    }
    return ToolResult.ok(text.toString()).and(more);
  }
}
