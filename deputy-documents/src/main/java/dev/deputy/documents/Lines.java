package dev.deputy.documents;

import dev.deputy.base.Markup;
import dev.deputy.spi.Sheets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A document's paragraphs and rows, a line each. A note follows the line that refers to it. */
final class Lines {
  static final String MERGED_LEFT = Sheets.Cell.of("", Sheets.Kind.MERGED_LEFT).shown();
  static final String MERGED_UP = Sheets.Cell.of("", Sheets.Kind.MERGED_UP).shown();

  private final List<String> lines = new ArrayList<>();
  private final List<String> notes;
  private final AtomicInteger noteCount;
  private final boolean outermost;

  Lines() {
    this(new ArrayList<>(), new AtomicInteger(), true);
  }

  private Lines(List<String> notes, AtomicInteger noteCount, boolean outermost) {
    this.notes = notes;
    this.noteCount = noteCount;
    this.outermost = outermost;
  }

  /** For what stands inside one of these lines, such as a cell. */
  Lines inner() {
    return new Lines(notes, noteCount, false);
  }

  /** With a heading's level from 1, or 0. */
  void paragraph(int heading, String number, String text) {
    if (!text.isBlank() || number.strip().length() > 1) {
      add(
          (heading > 0 && outermost
                  ? "#".repeat(Math.min(heading, 6)) + " " + number.strip()
                  : number)
              + (number.isBlank() ? "" : " ")
              + text);
    }
  }

  void row(List<String> cells) {
    if (cells.stream().anyMatch(cell -> !cell.isBlank())) {
      add(outermost ? Markup.row(cells) : "(" + String.join("; ", cells) + ")");
    }
  }

  /** A header or a footer, once however many sections have it. */
  void aside(String kind, String text) {
    if (!text.isBlank() && !lines.contains("[" + kind + ": " + text + "]")) {
      add("[" + kind + ": " + text + "]");
    }
  }

  private void add(String line) {
    lines.add(line);
    if (outermost) {
      lines.addAll(notes);
      notes.clear();
    }
  }

  /** Gives the mark that stands for the note in the text. */
  String note(String text) {
    String mark = "[^" + noteCount.incrementAndGet() + "]";
    notes.add(mark + ": " + text);
    return mark;
  }

  static String comment(String author, String text) {
    return "[A comment, not part of the text"
        + (author.isBlank() ? "" : ", by " + author)
        + ": "
        + text
        + "]";
  }

  String text() {
    return String.join(outermost ? "\n" : " ¶ ", lines);
  }
}
