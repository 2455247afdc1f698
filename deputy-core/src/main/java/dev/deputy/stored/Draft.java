package dev.deputy.stored;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * An agent's worktree.
 *
 * @param checkout the main checkout
 * @param base the commit that it started from
 * @param dirty whether the checkout then had uncommitted changes, which the worktree lacks
 * @param included a fingerprint of each ignored file that {@code .worktreeinclude} copied in
 */
public record Draft(
    String id,
    String session,
    String agent,
    String task,
    Path checkout,
    String base,
    boolean dirty,
    Map<String, String> included) {
  /** Where drafts are, from the checkout. */
  public static final String FOLDER = ".claude/worktrees";

  public Path path() {
    return checkout.resolve(FOLDER).resolve(id);
  }

  /** Each branch has a folder of refs to itself, which is all that a sandbox needs to open. */
  public String branch() {
    return "deputy/" + id + "/draft";
  }

  /**
   * Where it is, in words.
   *
   * @param progress how much of its work is committed
   */
  public String describe(String progress) {
    return path()
        + " (branch "
        + branch()
        + ", base "
        + base.substring(0, 10)
        + "; "
        + progress
        + (Files.exists(path().resolve(".gitmodules"))
            ? "; its submodules are not checked out"
            : "")
        + (dirty ? "; it lacks the checkout's uncommitted changes" : "")
        + "; to bring it into the checkout: deputy worktrees apply "
        + id
        + ")";
  }

  public boolean exists() {
    return Files.exists(path().resolve(".git"));
  }
}
