/** Settles what an agent runs with. It starts nothing and tells nobody. */
@NullMarked
package dev.deputy.resolve;

import org.jspecify.annotations.NullMarked;
