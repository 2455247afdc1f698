/** A scripted model, for testing agents without a network or a bill. */
@NullMarked
package dev.deputy.testkit;

import org.jspecify.annotations.NullMarked;
