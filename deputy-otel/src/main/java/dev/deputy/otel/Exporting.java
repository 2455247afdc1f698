package dev.deputy.otel;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** The tracer of the command line: an SDK of its own, set up by the usual variables. */
public final class Exporting implements dev.deputy.spi.Tracer.Factory {
  private static final Duration PATIENCE = Duration.ofMillis(600);

  /**
   * Held, or its level would be forgotten. The exporter would log each failure with a stack trace.
   */
  private static final java.util.logging.Logger LOG =
      java.util.logging.Logger.getLogger("io.opentelemetry");

  @Override
  public dev.deputy.spi.Tracer exporting(Host host, Consumer<String> notices) {
    // It starts with the first span, on the thread that delivers events, and so beside the agent.
    var sdk = new FutureTask<>(() -> start(host, notices));
    var gaveUp = new AtomicBoolean();
    return new OpenTelemetryTracer(
        () -> started(sdk),
        host.variable("TRACEPARENT"),
        () -> {
          if (sdk.isDone()
              && !gaveUp.get()
              && !started(sdk)
                  .getSdkTracerProvider()
                  .forceFlush()
                  .join(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                  .isSuccess()) {
            gaveUp.set(true);
            notices.accept(
                "The trace collector did not take the last spans in time. Check OTEL_EXPORTER_OTLP_ENDPOINT.");
          }
        });
  }

  private static OpenTelemetrySdk started(FutureTask<OpenTelemetrySdk> sdk) {
    sdk.run();
    try {
      return sdk.get();
    } catch (InterruptedException | ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  private static OpenTelemetrySdk start(Host host, Consumer<String> notices) {
    LOG.setLevel(java.util.logging.Level.OFF);
    boolean grpcPort =
        String.valueOf(host.variable("OTEL_EXPORTER_OTLP_ENDPOINT")).matches(".*:4317/?");
    // An early export opens the connection, so that the last one is quick.
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "otel.service.name",
                "deputy",
                "otel.exporter.otlp.protocol",
                grpcPort ? "grpc" : "http/protobuf",
                "otel.bsp.schedule.delay",
                "500",
                "otel.bsp.max.queue.size",
                "65536"));
    if (String.valueOf(host.variable("OTEL_RESOURCE_ATTRIBUTES")).contains("service.name=")) {
      settings.remove("otel.service.name");
    }
    host.env()
        .forEach(
            (name, value) -> {
              if (name.startsWith("OTEL_")) {
                settings.put(name.toLowerCase(Locale.ROOT).replace('_', '.'), value);
              }
            });
    try {
      return AutoConfiguredOpenTelemetrySdk.builder()
          .setServiceClassLoader(Exporting.class.getClassLoader())
          .disableShutdownHook()
          .addPropertiesSupplier(() -> settings)
          .addPropertiesCustomizer(
              unused -> Map.of("otel.metrics.exporter", "none", "otel.logs.exporter", "none"))
          .build()
          .getOpenTelemetrySdk();
    } catch (RuntimeException e) {
      notices.accept("No traces are sent: " + DeputyException.describe(e));
      return OpenTelemetrySdk.builder().build();
    }
  }
}
