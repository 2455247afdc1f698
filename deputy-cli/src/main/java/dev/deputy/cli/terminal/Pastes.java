package dev.deputy.cli.terminal;

import dev.deputy.base.Text;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Long pastes, which the input shows as a label each. */
final class Pastes {
  private static final int MAX_LINES = 8;
  private static final int MAX_CHARACTERS = 800;
  private static final Pattern LABEL = Pattern.compile("\\[Paste \\d+: [\\d,]+ \\w+]");

  private final Map<String, String> byLabel = new HashMap<>();

  String fold(String pasted) {
    String text = pasted.replace("\r\n", "\n").replace('\r', '\n');
    long lines = text.lines().count();
    if (lines <= MAX_LINES && text.length() <= MAX_CHARACTERS) {
      return text;
    }
    String label =
        "[Paste "
            + (byLabel.size() + 1)
            + ": "
            + (lines > 1 ? Text.count(lines, "line") : Text.count(text.length(), "character"))
            + "]";
    byLabel.put(label, text);
    return label;
  }

  String unfold(String line) {
    return LABEL
        .matcher(line)
        .replaceAll(
            found -> Matcher.quoteReplacement(byLabel.getOrDefault(found.group(), found.group())));
  }
}
