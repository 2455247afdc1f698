/** Each agent's append-only record, and the state that follows from it. */
@NullMarked
package dev.deputy.journal;

import org.jspecify.annotations.NullMarked;
