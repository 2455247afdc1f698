/** What each agent changed on disk, and taking that back. */
@NullMarked
package dev.deputy.changes;

import org.jspecify.annotations.NullMarked;
