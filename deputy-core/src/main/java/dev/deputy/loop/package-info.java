/** The agent loop: requests, compaction, calls, and the check at the end. */
@NullMarked
package dev.deputy.loop;

import org.jspecify.annotations.NullMarked;
