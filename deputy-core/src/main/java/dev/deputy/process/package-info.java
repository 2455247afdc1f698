/** Processes, sandboxes, git, and the parsing of commands. */
@NullMarked
package dev.deputy.process;

import org.jspecify.annotations.NullMarked;
