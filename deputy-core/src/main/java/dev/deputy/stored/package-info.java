/** What sessions leave on disk: their records and drafts. */
@NullMarked
package dev.deputy.stored;

import org.jspecify.annotations.NullMarked;
