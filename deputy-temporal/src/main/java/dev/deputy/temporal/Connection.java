package dev.deputy.temporal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import dev.deputy.base.Text;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContext;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContextBuilder;
import io.temporal.api.workflowservice.v1.DescribeNamespaceRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.serviceclient.RpcRetryOptions;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Connects as Temporal's usual variables say. */
record Connection(String address, Host host) {
  /** It waits for a server that is not up yet. */
  WorkflowClient open(Consumer<String> notices) throws InterruptedException {
    String namespace = requireNonNullElse(host.variable("TEMPORAL_NAMESPACE"), "default");
    WorkflowServiceStubs service = WorkflowServiceStubs.newServiceStubs(options());
    try {
      await(service, namespace, notices);
    } catch (InterruptedException | RuntimeException e) {
      service.shutdownNow();
      throw e;
    }
    return WorkflowClient.newInstance(
        service, WorkflowClientOptions.newBuilder().setNamespace(namespace).build());
  }

  private void await(WorkflowServiceStubs service, String namespace, Consumer<String> notices)
      throws InterruptedException {
    for (int tries = 0, unknown = 0; ; tries++) {
      try {
        var unused =
            service
                .blockingStub()
                .withDeadlineAfter(5, TimeUnit.SECONDS)
                .describeNamespace(
                    DescribeNamespaceRequest.newBuilder().setNamespace(namespace).build());
        return;
      } catch (StatusRuntimeException e) {
        Status.Code code = e.getStatus().getCode();
        Throwable cause = requireNonNullElse(e.getCause(), e);
        // A server that is starting makes its namespaces last.
        boolean starting =
            code == Status.Code.NOT_FOUND
                ? ++unknown < 20
                : (code == Status.Code.UNAVAILABLE || code == Status.Code.DEADLINE_EXCEEDED)
                    && !(cause instanceof javax.net.ssl.SSLException);
        if (!starting) {
          throw new DeputyException(
              "Temporal at "
                  + address
                  + " refuses: "
                  + Text.line(DeputyException.describe(cause), 200).replaceFirst("\\.$", "")
                  + (cause instanceof javax.net.ssl.SSLException
                      ? ". Check TEMPORAL_TLS_SERVER_CA_CERT_PATH, TEMPORAL_TLS_SERVER_NAME and TEMPORAL_TLS."
                      : ". Check TEMPORAL_NAMESPACE and TEMPORAL_API_KEY."),
              e);
        }
        if (tries == 0) {
          notices.accept(
              "Waiting for Temporal at "
                  + address
                  + " ("
                  + Text.line(DeputyException.describe(cause), 120)
                  + "). If it is up and needs TLS, set TEMPORAL_TLS=true.");
        }
        Thread.sleep(500);
        ((ManagedChannel) service.getRawChannel()).resetConnectBackoff();
      }
    }
  }

  private WorkflowServiceStubsOptions options() {
    if (!address.matches("(\\[[0-9a-fA-F:]+]|[\\w.-]+):\\d{1,5}")) {
      throw new DeputyException("'" + address + "' is not HOST:PORT, such as localhost:7233.");
    }
    String key = host.variable("TEMPORAL_API_KEY");
    String serverName = host.variable("TEMPORAL_TLS_SERVER_NAME");
    boolean tls =
        host.variable("TEMPORAL_TLS") != null
            ? host.isOn("TEMPORAL_TLS")
            : key != null
                || host.env().keySet().stream().anyMatch(name -> name.startsWith("TEMPORAL_TLS_"));
    // A batch outlasts a restart of the server.
    var options =
        WorkflowServiceStubsOptions.newBuilder()
            .setTarget(address)
            .setEnableHttps(tls)
            .setRpcRetryOptions(
                RpcRetryOptions.newBuilder()
                    .setExpiration(Duration.ofDays(1))
                    .setMaximumInterval(Duration.ofSeconds(5))
                    .validateBuildWithDefaults());
    if (key != null) {
      options.addApiKey(() -> key);
    }
    if (serverName != null) {
      options.setChannelInitializer(channel -> channel.overrideAuthority(serverName));
    }
    return (tls ? options.setSslContext(tlsContext()) : options).build();
  }

  private SslContext tlsContext() {
    try {
      SslContextBuilder context = GrpcSslContexts.forClient();
      pem("SERVER_CA_CERT").ifPresent(context::trustManager);
      Optional<InputStream> certificate = pem("CLIENT_CERT");
      if (certificate.isPresent()) {
        context.keyManager(
            certificate.get(),
            pem("CLIENT_KEY")
                .orElseThrow(() -> new IOException("TEMPORAL_TLS_CLIENT_KEY_PATH is not set")));
      }
      return context.build();
    } catch (IOException | IllegalArgumentException e) {
      throw new DeputyException(
          "The files in the TEMPORAL_TLS_ variables must be PEM, with the key in PKCS #8. One cannot be used: "
              + DeputyException.describe(e),
          e);
    }
  }

  private Optional<InputStream> pem(String name) throws IOException {
    String path = host.variable("TEMPORAL_TLS_" + name + "_PATH");
    return Optional.ofNullable(
            path != null
                ? Files.readString(Path.of(path))
                : host.variable("TEMPORAL_TLS_" + name + "_DATA"))
        .map(text -> new ByteArrayInputStream(text.getBytes(UTF_8)));
  }
}
