/** Git worktrees in which isolated agents draft their changes. */
@NullMarked
package dev.deputy.worktree;

import org.jspecify.annotations.NullMarked;
