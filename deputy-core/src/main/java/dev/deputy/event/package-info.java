/** What a session tells its front end, and the answers that it takes. */
@NullMarked
package dev.deputy.event;

import org.jspecify.annotations.NullMarked;
