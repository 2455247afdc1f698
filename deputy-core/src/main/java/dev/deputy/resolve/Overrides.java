package dev.deputy.resolve;

import dev.deputy.model.Effort;
import dev.deputy.provider.ModelRef;
import org.jspecify.annotations.Nullable;

/**
 * What the caller of an agent asks for. Null leaves the choice to others.
 *
 * @param pinned the model of an agent that is being resumed
 * @param planning whether the parent is in plan mode
 */
public record Overrides(
    @Nullable String model,
    @Nullable ModelRef pinned,
    @Nullable Effort effort,
    @Nullable Boolean background,
    boolean worktree,
    boolean planning) {
  public static final Overrides NONE = new Overrides(null, null, null, null, false, false);
  public static final Overrides FOREGROUND = asked(null, null, false, false);

  public static Overrides asked(
      @Nullable String model,
      @Nullable Effort effort,
      @Nullable Boolean background,
      boolean worktree) {
    return new Overrides(model, null, effort, background, worktree, false);
  }

  public Overrides pinnedTo(@Nullable ModelRef earlier) {
    return new Overrides(model, earlier, effort, background, worktree, planning);
  }

  public Overrides planning(boolean inPlanMode) {
    return new Overrides(model, pinned, effort, background, worktree, inPlanMode);
  }
}
