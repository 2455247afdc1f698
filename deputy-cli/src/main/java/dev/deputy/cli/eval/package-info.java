/** {@code deputy eval}: a folder's agents, tested on the user's own model. */
@NullMarked
package dev.deputy.cli.eval;

import org.jspecify.annotations.NullMarked;
