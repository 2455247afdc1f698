/** A session's owner thread, its tree of agents, and their wiring. */
@NullMarked
package dev.deputy.session;

import org.jspecify.annotations.NullMarked;
