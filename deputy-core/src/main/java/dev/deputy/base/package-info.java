/** Small pieces that every feature uses: JSON, text, globs, files and the host machine. */
@NullMarked
package dev.deputy.base;

import org.jspecify.annotations.NullMarked;
