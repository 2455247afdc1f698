/** One agent over many files or rows. */
@NullMarked
package dev.deputy.batch;

import org.jspecify.annotations.NullMarked;
