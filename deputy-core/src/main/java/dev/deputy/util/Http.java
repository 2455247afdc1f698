package dev.deputy.util;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.Host;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import okhttp3.Call;
import okhttp3.Connection;
import okhttp3.ConnectionSpec;
import okhttp3.Credentials;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import org.jspecify.annotations.Nullable;

/** The HTTP client set-up that models, hooks and the web tools share. */
public final class Http {
  /** Otherwise the tail of a long request waits 40 ms for an acknowledgement. */
  private static final okhttp3.EventListener NO_DELAY =
      new okhttp3.EventListener() {
        @Override
        public void connectionAcquired(Call call, Connection connection) {
          try {
            connection.socket().setTcpNoDelay(true);
          } catch (SocketException closed) {
            /* the request will say so */
          }
        }
      };

  private Http() {}

  /** Does the client's one-time set-up, which starts the JDK's security providers. */
  public static void prepare() {
    var unused =
        new OkHttpClient.Builder().connectionSpecs(List.of(ConnectionSpec.CLEARTEXT)).build();
  }

  /** Loads the trust store and the TLS code, which otherwise delay the first request. */
  public static void prepareTls() {
    var unused = new OkHttpClient.Builder().build();
    try {
      javax.net.ssl.SSLEngine engine = javax.net.ssl.SSLContext.getDefault().createSSLEngine();
      engine.setUseClientMode(true);
      engine.wrap(
          ByteBuffer.allocate(0), ByteBuffer.allocate(engine.getSession().getPacketBufferSize()));
    } catch (java.security.NoSuchAlgorithmException | IOException e) {
      /* the request will say so */
    }
  }

  /** A client for this address that follows no redirect and honours the usual proxy variables. */
  public static OkHttpClient.Builder client(HttpUrl url, Host host) {
    var client =
        new OkHttpClient.Builder()
            .followRedirects(false)
            .fastFallback(!isLoopback(url))
            .proxy(proxy(url, host))
            .eventListener(NO_DELAY);
    HttpUrl proxy = proxyAddress(url, host);
    if (proxy != null && !proxy.username().isEmpty()) {
      client.proxyAuthenticator(
          (unused, response) ->
              response.request().header("Proxy-Authorization") != null
                  ? null
                  : response
                      .request()
                      .newBuilder()
                      .header(
                          "Proxy-Authorization",
                          Credentials.basic(proxy.username(), proxy.password()))
                      .build());
    }
    if (!url.isHttps()) {
      // Without TLS among its options, OkHttp does not load the trust store.
      return client.connectionSpecs(List.of(ConnectionSpec.CLEARTEXT));
    }
    Certificates.of(host)
        .ifPresent(own -> client.sslSocketFactory(own.sslSocketFactory(), own.trustManager()));
    return client;
  }

  public static java.net.Proxy proxy(HttpUrl url, Host host) {
    HttpUrl proxy = proxyAddress(url, host);
    return proxy == null
        ? java.net.Proxy.NO_PROXY
        : new java.net.Proxy(
            java.net.Proxy.Type.HTTP,
            InetSocketAddress.createUnresolved(proxy.host(), proxy.port()));
  }

  private static @Nullable HttpUrl proxyAddress(HttpUrl url, Host host) {
    String address = variable(host, url.scheme() + "_proxy");
    if (address.isEmpty() || isLoopback(url)) {
      return null;
    }
    for (String exempt : variable(host, "no_proxy").split("[, ]+")) {
      if (exempt.equals("*")
          || ("." + url.host()).endsWith("." + exempt.replaceFirst("^\\*?\\.", ""))) {
        return null;
      }
    }
    return HttpUrl.parse(address.contains("://") ? address : "http://" + address);
  }

  private static String variable(Host host, String name) {
    return requireNonNullElse(
        host.variable(name), requireNonNullElse(host.variable(name.toUpperCase(Locale.ROOT)), ""));
  }

  private static boolean isLoopback(HttpUrl url) {
    return Set.of("localhost", "127.0.0.1", "::1").contains(url.host());
  }
}
