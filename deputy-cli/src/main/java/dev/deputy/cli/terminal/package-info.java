/** The interactive terminal. One thread draws and reads keys; agents only hand it events. */
@NullMarked
package dev.deputy.cli.terminal;

import org.jspecify.annotations.NullMarked;
