package dev.deputy.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.model.ModelException;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okio.Buffer;
import okio.ByteString;
import tools.jackson.databind.JsonNode;

/**
 * Signature Version 4, with the keys in the environment or those that the AWS command line finds.
 */
final class AwsSigner {
  static final List<String> VARIABLES =
      List.of("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN");

  private static final String ALGORITHM = "AWS4-HMAC-SHA256";

  private final ProviderConfig config;
  private final Secrets secrets;
  private final TokenCommand commandLine;

  AwsSigner(ProviderConfig config, Secrets secrets) {
    this.config = config;
    this.secrets = secrets;
    this.commandLine =
        new TokenCommand("aws configure export-credentials --format process", config.host());
  }

  /** AWS keys count as a model's only where the user says so, since commands then lose them. */
  static boolean isFor(ProviderConfig config) {
    return config.builtIn().has("awsService") && config.isSwitchedOn("chosenBy");
  }

  static boolean isSetUp(Host host) {
    return host.variable("AWS_SECRET_ACCESS_KEY") != null || host.variable("AWS_PROFILE") != null;
  }

  Request sign(Request request, Buffer body, long refusedAt)
      throws ModelException, InterruptedException {
    JsonNode keys = keys(refusedAt);
    String time =
        DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'")
            .withZone(ZoneOffset.UTC)
            .format(config.host().clock().instant());
    HttpUrl url = request.url();
    SortedMap<String, String> headers = new TreeMap<>();
    headers.put(
        "host",
        url.host() + (url.port() == HttpUrl.defaultPort(url.scheme()) ? "" : ":" + url.port()));
    headers.put("x-amz-date", time);
    headers.put("x-amz-content-sha256", body.sha256().hex());
    if (!Json.text(keys, "SessionToken").isEmpty()) {
      headers.put("x-amz-security-token", Json.text(keys, "SessionToken"));
    }
    String signedHeaders = String.join(";", headers.keySet());
    String canonical =
        String.join(
            "\n",
            request.method(),
            url.encodedPathSegments().stream()
                .map(AwsSigner::encode)
                .collect(joining("/", "/", "")),
            url.queryParameterNames().stream()
                .sorted()
                .map(
                    name ->
                        encode(name)
                            + "="
                            + encode(requireNonNullElse(url.queryParameter(name), "")))
                .collect(joining("&")),
            headers.entrySet().stream()
                .map(header -> header.getKey() + ":" + header.getValue() + "\n")
                .collect(joining()),
            signedHeaders,
            headers.get("x-amz-content-sha256"));
    List<String> scope =
        List.of(time.substring(0, 8), config.region(), config.text("awsService"), "aws4_request");
    ByteString key = ByteString.encodeUtf8("AWS4" + Json.text(keys, "SecretAccessKey"));
    for (String part : scope) {
      key = ByteString.encodeUtf8(part).hmacSha256(key);
    }
    String signature =
        ByteString.encodeUtf8(
                String.join("\n", ALGORITHM, time, String.join("/", scope), Text.sha256(canonical)))
            .hmacSha256(key)
            .hex();
    Request.Builder signed = request.newBuilder();
    headers.forEach(signed::header);
    return signed
        .header(
            "authorization",
            "%s Credential=%s/%s, SignedHeaders=%s, Signature=%s"
                .formatted(
                    ALGORITHM,
                    Json.text(keys, "AccessKeyId"),
                    String.join("/", scope),
                    signedHeaders,
                    signature))
        .build();
  }

  private JsonNode keys(long refusedAt) throws ModelException, InterruptedException {
    Host host = config.host();
    JsonNode keys =
        host.variable("AWS_SECRET_ACCESS_KEY") == null
            ? Json.parseOrMissing(commandLine.since(refusedAt))
            : Json.object(
                "AccessKeyId", host.variable("AWS_ACCESS_KEY_ID"),
                "SecretAccessKey", host.variable("AWS_SECRET_ACCESS_KEY"),
                "SessionToken", host.variable("AWS_SESSION_TOKEN"));
    secrets.add(Json.text(keys, "SecretAccessKey"));
    secrets.add(Json.text(keys, "SessionToken"));
    return keys;
  }

  private static String encode(String text) {
    return java.net.URLEncoder.encode(text, UTF_8)
        .replace("+", "%20")
        .replace("*", "%2A")
        .replace("%7E", "~");
  }
}
