/** Settings files, and whether a folder is trusted. */
@NullMarked
package dev.deputy.settings;

import org.jspecify.annotations.NullMarked;
