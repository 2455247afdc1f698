/** The tools that start, steer and stop subagents. */
@NullMarked
package dev.deputy.tools.delegation;

import org.jspecify.annotations.NullMarked;
