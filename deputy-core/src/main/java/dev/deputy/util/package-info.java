/** Helpers that are no part of the API. */
@NullMarked
package dev.deputy.util;

import org.jspecify.annotations.NullMarked;
