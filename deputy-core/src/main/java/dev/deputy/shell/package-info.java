/** Parsing, confining and running shell commands. */
@NullMarked
package dev.deputy.shell;

import org.jspecify.annotations.NullMarked;
