/** A finished or running session as text and as a page, from its journals. */
@NullMarked
package dev.deputy.cli.show;

import org.jspecify.annotations.NullMarked;
