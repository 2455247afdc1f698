/** The deputy command: flags, subcommands and print mode. */
@NullMarked
package dev.deputy.cli;

import org.jspecify.annotations.NullMarked;
