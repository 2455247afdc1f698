package dev.deputy.base;

import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Turns HTML's stream of tags and text into compact Markdown. Text is not escaped: a model reads
 * it, and may quote it.
 */
public final class Markup {
  private static final Set<String> BLOCKS =
      Set.of(
          "p",
          "div",
          "br",
          "section",
          "article",
          "header",
          "footer",
          "main",
          "aside",
          "blockquote",
          "table",
          "dl",
          "dt",
          "dd",
          "hr",
          "ul",
          "ol",
          "figure",
          "caption",
          "details");

  private static final int LONGEST_CELL = 1000;

  private final StringBuilder out = new StringBuilder();

  /** For each open list, the number of its last item; -1 if it has bullets. */
  private final Deque<Integer> lists = new ArrayDeque<>();

  private String link = "";
  private int cells;
  private int cellStart;
  private int verbatim;

  /**
   * The target is a link's address, a picture's description or a list's first number, else empty.
   */
  public void open(String tag, String target) {
    switch (tag) {
      case "h1", "h2", "h3", "h4", "h5", "h6" -> startLine("#".repeat(tag.charAt(1) - '0') + " ");
      case "ul", "ol" ->
          lists.push(
              tag.equals("ul")
                  ? -1
                  : target.matches("[1-9]\\d{0,5}") ? Integer.parseInt(target) - 1 : 0);
      case "li" -> {
        int last = lists.isEmpty() ? -1 : lists.pop();
        startLine("  ".repeat(Math.min(lists.size(), 8)) + (last < 0 ? "- " : last + 1 + ". "));
        lists.push(last < 0 ? last : last + 1);
      }
      case "tr" -> startLine("|");
      case "td", "th" -> cellStart = cells++ == 0 ? out.length() : cellStart;
      case "pre" -> {
        startLine("```\n");
        verbatim++;
      }
      case "a" -> {
        link = target;
        out.append(target.isEmpty() ? "" : "[");
      }
      case "img" -> text(target.isBlank() ? "" : "[picture: " + target + "]");
      // A struck-out price or clause must not pass for the current one.
      case "del", "s", "strike" -> out.append("~~");
      case "sup" -> out.append('^');
      case "sub" -> out.append('_');
      default -> endBlock(tag);
    }
  }

  public void close(String tag) {
    switch (tag) {
      case "h1", "h2", "h3", "h4", "h5", "h6", "li", "tr" -> startLine("");
      case "ul", "ol" -> lists.poll();
      case "sup", "sub" -> endNumber();
      case "td", "th" -> {
        cells--;
        trim();
        out.append('|');
      }
      case "pre" -> {
        verbatim--;
        startLine("```\n");
      }
      case "a" -> {
        out.append(link.isEmpty() ? "" : "](" + link + ")");
        link = "";
      }
      case "del", "s", "strike" -> out.append("~~");
      default -> endBlock(tag);
    }
  }

  public void text(CharSequence text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (verbatim > 0 || !Character.isWhitespace(c)) {
        out.append(c == '|' && cells > 0 ? "\\|" : c);
      } else if (!out.isEmpty() && " \n|".indexOf(out.charAt(out.length() - 1)) < 0) {
        out.append(' ');
      }
    }
  }

  /** A table's row, on one line. */
  public static String row(List<String> cells) {
    return cells.stream()
        .map(cell -> cell.strip().replace("|", "\\|").replace("\r", "").replace("\n", " ¶ "))
        .collect(joining("|", "|", "|"));
  }

  /** The cells of such a row. Any other line is one cell. */
  public static List<String> cells(String row) {
    return Stream.of(row.strip().replaceAll("^\\||(?<!\\\\)\\|$", "").split("(?<!\\\\)\\|", -1))
        .map(cell -> cell.strip().replace("\\|", "|"))
        .toList();
  }

  /** Keeps what comes next from joining a number that has just ended. */
  public void endNumber() {
    if (!out.isEmpty() && Character.isDigit(out.charAt(out.length() - 1))) {
      out.append(' ');
    }
  }

  public int length() {
    return out.length();
  }

  private void endBlock(String tag) {
    if (BLOCKS.contains(tag)) {
      startLine("");
    }
  }

  /** A table's row stays on one line, unless the table only lays out a page. */
  private void startLine(String prefix) {
    if (cells > 0 && out.length() - cellStart < LONGEST_CELL) {
      text(" ");
      return;
    }
    trim();
    out.append(out.isEmpty() || out.charAt(out.length() - 1) == '\n' ? "" : "\n").append(prefix);
  }

  private void trim() {
    while (!out.isEmpty() && out.charAt(out.length() - 1) == ' ') {
      out.setLength(out.length() - 1);
    }
  }

  @Override
  public String toString() {
    return out.toString().strip();
  }
}
