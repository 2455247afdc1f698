/** What every part of the command shares: its streams, its flags and its formats. */
@NullMarked
package dev.deputy.cli.io;

import org.jspecify.annotations.NullMarked;
