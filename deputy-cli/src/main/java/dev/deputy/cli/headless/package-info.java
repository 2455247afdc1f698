/** Print mode and the JSON that programs read. */
@NullMarked
package dev.deputy.cli.headless;

import org.jspecify.annotations.NullMarked;
