/** One agent over many files or rows, with progress that outlasts a kill. */
@NullMarked
package dev.deputy.batch;

import org.jspecify.annotations.NullMarked;
