/** What a tool is: its input, its declared effect and its result. */
@NullMarked
package dev.deputy.tool;

import org.jspecify.annotations.NullMarked;
