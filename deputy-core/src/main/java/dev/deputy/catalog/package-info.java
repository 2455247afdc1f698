/** Finding agent files on disk. */
@NullMarked
package dev.deputy.catalog;

import org.jspecify.annotations.NullMarked;
