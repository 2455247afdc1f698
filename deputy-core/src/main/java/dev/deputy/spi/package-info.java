/** What the optional modules and remote workers implement. */
@NullMarked
package dev.deputy.spi;

import org.jspecify.annotations.NullMarked;
