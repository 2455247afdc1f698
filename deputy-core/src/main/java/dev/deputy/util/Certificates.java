package dev.deputy.util;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Host;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.jspecify.annotations.Nullable;

/** A company's own certificates, from the variables that Node, OpenSSL, Python and curl read. */
public final class Certificates {
  private static final List<String> AUTHORITIES =
      List.of("NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE");

  private Certificates() {}

  /**
   * The JDK's authorities with the user's, and the user's client certificate; empty if the user has
   * none.
   */
  public static Optional<HandshakeCertificates> of(Host host) {
    String identity = host.variable("CLAUDE_CODE_CLIENT_CERT");
    List<X509Certificate> authorities =
        AUTHORITIES.stream().flatMap(variable -> read(host.variable(variable)).stream()).toList();
    if (authorities.isEmpty() && identity == null) {
      return Optional.empty();
    }
    var certificates = new HandshakeCertificates.Builder().addPlatformTrustedCertificates();
    authorities.forEach(certificates::addTrustedCertificate);
    if (identity != null) {
      present(
          read(identity),
          requireNonNullElse(host.variable("CLAUDE_CODE_CLIENT_KEY"), identity),
          certificates);
    }
    return Optional.of(certificates.build());
  }

  private static void present(
      List<X509Certificate> chain, String keyFile, HandshakeCertificates.Builder certificates) {
    try {
      String key =
          Files.readString(Path.of(keyFile))
              .replaceAll("(?s)-----BEGIN CERTIFICATE.*?END CERTIFICATE-----", "");
      certificates.heldCertificate(
          HeldCertificate.decode(okhttp3.tls.Certificates.certificatePem(chain.getFirst()) + key),
          chain.stream().skip(1).toArray(X509Certificate[]::new));
    } catch (IOException | IllegalArgumentException | java.util.NoSuchElementException e) {
      throw new DeputyException(
          "CLAUDE_CODE_CLIENT_CERT must name a PEM certificate, and CLAUDE_CODE_CLIENT_KEY its key in PKCS #8"
              + " without a passphrase. openssl pkcs8 -topk8 -nocrypt converts a key.",
          e);
    }
  }

  /**
   * What to do about a failed handshake. A variable left over from other programs matters only now.
   */
  public static String advice(Host host) {
    return AUTHORITIES.stream()
        .filter(
            variable -> host.variable(variable) != null && read(host.variable(variable)).isEmpty())
        .map(
            variable ->
                variable
                    + " names "
                    + host.variable(variable)
                    + ", which holds no readable certificate.")
        .findFirst()
        .orElse("If your company signs its certificates, set NODE_EXTRA_CA_CERTS to its PEM file.");
  }

  private static List<X509Certificate> read(@Nullable String file) {
    if (file == null) {
      return List.of();
    }
    try (InputStream in = Files.newInputStream(Path.of(file))) {
      return CertificateFactory.getInstance("X.509").generateCertificates(in).stream()
          .map(X509Certificate.class::cast)
          .toList();
    } catch (IOException | CertificateException unreadable) {
      return List.of();
    }
  }
}
