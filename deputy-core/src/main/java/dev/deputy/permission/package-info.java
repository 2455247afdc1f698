/** Rules, limits, and the verdict on one call. */
@NullMarked
package dev.deputy.permission;

import org.jspecify.annotations.NullMarked;
