/** Deputy's entry points. Start with {@link dev.deputy.Deputy#builder}. */
@NullMarked
package dev.deputy;

import org.jspecify.annotations.NullMarked;
