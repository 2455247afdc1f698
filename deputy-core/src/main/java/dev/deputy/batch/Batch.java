package dev.deputy.batch;

import dev.deputy.base.DeputyException;
import dev.deputy.model.Usage;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One agent over many items.
 *
 * @param task with {@code {{path}}} for a file, or {@code {{column}}} and {@code {{row}}} for a row
 * @param files a glob from the working folder, or null if the items are rows
 * @param rows a CSV or JSONL file, or a workbook, perhaps with {@code #SHEET} after it; or null if
 *     the items are files
 * @param out where the results go: .csv, .xlsx, or else JSONL
 * @param jobs how many items run at once
 * @param restart whether to forget earlier progress
 */
public record Batch(
    String agent,
    String task,
    @Nullable String files,
    @Nullable Path rows,
    Path out,
    int jobs,
    boolean restart,
    Layout layout) {
  public static final int USUAL_JOBS = 8;

  /**
   * How far a batch is.
   *
   * @param kept the completed items that an earlier run did
   * @param denied the items in which a call was denied
   * @param halt why it stopped early; else empty
   */
  public record Status(
      int total, int completed, int kept, int failed, int denied, Usage spent, String halt) {
    public boolean isComplete() {
      return completed == total;
    }
  }

  /**
   * How to read the rows, where their file leaves that unclear. Each may be null. The header's row
   * is counted from 1.
   */
  public record Layout(
      @Nullable Character separator, @Nullable Long headerRow, @Nullable String encoding) {}

  public Batch(
      String agent,
      String task,
      @Nullable String files,
      @Nullable Path rows,
      Path out,
      int jobs,
      boolean restart) {
    this(agent, task, files, rows, out, jobs, restart, new Layout(null, null, null));
  }

  public Batch {
    if ((files == null) == (rows == null)) {
      throw new DeputyException("Give either --files or --rows.");
    }
    if (jobs < 1 || jobs > 1000) {
      throw new DeputyException("--jobs must be from 1 to 1,000.");
    }
  }

  public static Batch ofFiles(String agent, String glob, String task, Path out) {
    return new Batch(agent, task, glob, null, out, USUAL_JOBS, false);
  }

  public static Batch ofRows(String agent, Path rows, String task, Path out) {
    return new Batch(agent, task, null, rows, out, USUAL_JOBS, false);
  }

  public Batch withJobs(int count) {
    return new Batch(agent, task, files, rows, out, count, restart, layout);
  }
}
