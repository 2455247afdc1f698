/** The gates that every call passes, and the hooks of one agent. */
@NullMarked
package dev.deputy.guard;

import org.jspecify.annotations.NullMarked;
