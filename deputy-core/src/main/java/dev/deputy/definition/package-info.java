/** Agent definitions: what a file says, and which file wins. */
@NullMarked
package dev.deputy.definition;

import org.jspecify.annotations.NullMarked;
