/** Traces of runs, in OpenTelemetry's GenAI conventions. */
@NullMarked
package dev.deputy.otel;

import org.jspecify.annotations.NullMarked;
