/** {@code deputy doctor}. */
@NullMarked
package dev.deputy.cli.doctor;

import org.jspecify.annotations.NullMarked;
