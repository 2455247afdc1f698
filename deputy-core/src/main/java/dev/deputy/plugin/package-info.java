/** Finds plugins, and the parts of each. */
@NullMarked
package dev.deputy.plugin;

import org.jspecify.annotations.NullMarked;
