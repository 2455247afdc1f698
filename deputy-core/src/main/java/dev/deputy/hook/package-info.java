/** Hooks: the user's own programs, run at points of an agent's life. */
@NullMarked
package dev.deputy.hook;

import org.jspecify.annotations.NullMarked;
