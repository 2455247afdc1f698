/** The Bash tool, and one agent's commands. */
@NullMarked
package dev.deputy.tools.shell;

import org.jspecify.annotations.NullMarked;
