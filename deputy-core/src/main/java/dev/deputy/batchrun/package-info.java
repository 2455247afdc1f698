/** Running a batch, and its progress file. */
@NullMarked
package dev.deputy.batchrun;

import org.jspecify.annotations.NullMarked;
