/** Vendor-neutral messages, and the interface that a model provider implements. */
@NullMarked
package dev.deputy.model;

import org.jspecify.annotations.NullMarked;
