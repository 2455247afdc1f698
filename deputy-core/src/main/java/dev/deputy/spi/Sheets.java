package dev.deputy.spi;

import java.io.IOException;
import java.util.List;

/** Takes a workbook's sheets row by row, so that none need be in memory whole. */
public interface Sheets {
  /** The note of a cell that heads a column, in a sheet that is being written. */
  String HEADING = "heading";

  /** Something that has sheets. It can hand them over again. */
  interface Source {
    void handTo(Sheets sheets) throws IOException;
  }

  /** What a cell's text is. */
  enum Kind {
    TEXT,
    /**
     * A stored number, with a decimal point and no grouping, and then perhaps {@code %} or a space
     * and its unit.
     */
    NUMBER,
    /** A number that a formula sums from the cells above it. */
    SUM,
    /** As in {@code 2026-10-01} or {@code 2026-10-01 14:30}. */
    DATE,
    MERGED_LEFT,
    MERGED_UP
  }

  /** One cell. Its note is what it holds besides, such as a comment. */
  record Cell(String text, Kind kind, boolean struck, String note) {
    public static final Cell EMPTY = of("");

    public static Cell of(String text) {
      return of(text, Kind.TEXT);
    }

    public static Cell of(String text, Kind kind) {
      return new Cell(text, kind, false, "");
    }

    /** As it stands in a row of Markdown. */
    public String shown() {
      String value =
          kind == Kind.MERGED_LEFT
              ? "(merged ←)"
              : kind == Kind.MERGED_UP
                  ? "(merged ↑)"
                  : struck && !text.isEmpty() ? "~~" + text + "~~" : text;
      return note.isEmpty() ? value : (value + " [" + note + "]").strip();
    }
  }

  /** One row, numbered from 1. */
  record Row(long number, List<Cell> cells, boolean hidden) {}

  /** A sheet begins. False skips it. */
  boolean sheet(String name, boolean hidden) throws IOException;

  /** False skips the rest of this sheet. */
  boolean row(Row row) throws IOException;

  /** Something that this sheet holds outside its cells. */
  default void remark(String text) {}
}
