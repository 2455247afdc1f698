/** Loading skills into an agent. */
@NullMarked
package dev.deputy.tools.skill;

import org.jspecify.annotations.NullMarked;
