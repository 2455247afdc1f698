/** The engine: the resolver, the loop, the gates and delegation. */
@NullMarked
package dev.deputy.run;

import org.jspecify.annotations.NullMarked;
