/** The tools that read, search and change files. */
@NullMarked
package dev.deputy.tools.files;

import org.jspecify.annotations.NullMarked;
