/** Batches on many machines, through Temporal. */
@NullMarked
package dev.deputy.temporal;

import org.jspecify.annotations.NullMarked;
