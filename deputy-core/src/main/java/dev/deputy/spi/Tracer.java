package dev.deputy.spi;

import dev.deputy.base.Host;
import dev.deputy.event.Event;
import java.io.Closeable;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns events into traces. The deputy-otel module provides one. Places in a trace are W3C {@code
 * traceparent} values.
 */
public interface Tracer extends AutoCloseable {
  /** Makes one that exports as a host's {@code OTEL_} variables say. */
  interface Factory {
    Tracer exporting(Host host, Consumer<String> notices);
  }

  /** The caller's place in a trace, or null. */
  @Nullable String current();

  /** Hears one session. The supplier says where the run that starts next belongs. */
  Consumer<Event> listener(Supplier<@Nullable String> parent);

  /** Begins a batch's span, which is the caller's place until the result is closed. */
  Closeable batch(String agent);

  /** Its {@code Deputy} has closed. */
  @Override
  void close();
}
