package dev.deputy.mcp;

import static java.util.Objects.requireNonNullElse;

import com.nimbusds.oauth2.sdk.as.AuthorizationServerMetadata;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import dev.deputy.base.Json;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Who gives tokens for a server, by RFC 9728 and RFC 8414.
 *
 * @param resource what the tokens are for
 * @param scopes what to ask for; empty for the usual
 */
record Discovery(AuthorizationServerMetadata issuer, String resource, String scopes) {
  static Discovery of(HttpUrl server, JsonNode settings, OAuthHttp http) throws IOException {
    var probe = new HTTPRequest(HTTPRequest.Method.POST, server.uri());
    probe.setHeader("Content-Type", "application/json");
    probe.setAccept("application/json, text/event-stream");
    probe.setBody(Json.write(Json.object("jsonrpc", "2.0", "id", 0, "method", "ping")));
    String challenge = String.valueOf(http.send(probe).getWWWAuthenticate());
    JsonNode described =
        http.firstDocument(
                Stream.concat(
                        Stream.ofNullable(HttpUrl.parse(parameter(challenge, "resource_metadata"))),
                        Stream.of(
                            wellKnown(server, "oauth-protected-resource"),
                            wellKnown(origin(server), "oauth-protected-resource")))
                    .distinct()
                    .toList())
            .orElseGet(Json::object);
    String resource =
        requireNonNullElse(
            Json.text(described.path("resource")),
            server.newBuilder().query(null).build().toString());
    if (!withSlash(server).startsWith(withSlash(OAuthHttp.secure(URI.create(resource))))) {
      throw new IOException(
          "it asks for tokens that are meant for another server, " + resource + ".");
    }
    String named = Json.text(described.at("/authorization_servers/0"));
    String scopes =
        Stream.of(
                String.join(" ", Json.texts(settings.path("scopes"))),
                parameter(challenge, "scope"),
                String.join(" ", Json.texts(described.path("scopes_supported"))))
            .filter(each -> !each.isBlank())
            .findFirst()
            .orElse("");
    return new Discovery(
        metadata(
            named == null ? origin(server) : OAuthHttp.secure(URI.create(named)),
            HttpUrl.parse(Json.text(settings, "authServerMetadataUrl")),
            http),
        resource,
        scopes);
  }

  private static AuthorizationServerMetadata metadata(
      HttpUrl issuer, @Nullable HttpUrl given, OAuthHttp http) throws IOException {
    JsonNode document =
        http.firstDocument(
                given != null
                    ? List.of(given)
                    : Stream.of(
                            wellKnown(issuer, "oauth-authorization-server"),
                            wellKnown(issuer, "openid-configuration"),
                            HttpUrl.get(withSlash(issuer) + ".well-known/openid-configuration"))
                        .distinct()
                        .toList())
            .orElseThrow(
                () ->
                    new IOException(
                        issuer
                            + " describes no OAuth server. Give the server a token in its headers, or set oauth.authServerMetadataUrl."));
    try {
      AuthorizationServerMetadata metadata =
          AuthorizationServerMetadata.parse(Json.write(document));
      if (given == null
          && !origin(OAuthHttp.secure(URI.create(metadata.getIssuer().getValue())))
              .equals(origin(issuer))) {
        throw new IOException(
            issuer + " claims to be another issuer, " + metadata.getIssuer() + ".");
      }
      if (metadata.getCodeChallengeMethods() != null
          && !metadata.getCodeChallengeMethods().contains(CodeChallengeMethod.S256)) {
        throw new IOException(
            issuer + " does not support PKCE with S256, without which a login is not safe.");
      }
      return metadata;
    } catch (com.nimbusds.oauth2.sdk.ParseException e) {
      throw new IOException(
          "The OAuth metadata of " + issuer + " cannot be read: " + e.getMessage(), e);
    }
  }

  private static String parameter(String challenge, String name) {
    return Pattern.compile("\\b" + name + "=(?:\"([^\"]*)\"|([^\\s,]+))")
        .matcher(challenge)
        .results()
        .map(found -> requireNonNullElse(found.group(1), found.group(2)))
        .findFirst()
        .orElse("");
  }

  private static HttpUrl origin(HttpUrl url) {
    return url.newBuilder().encodedPath("/").query(null).build();
  }

  private static String withSlash(HttpUrl url) {
    return url.newBuilder().query(null).build().toString().replaceFirst("/?$", "/");
  }

  private static HttpUrl wellKnown(HttpUrl url, String document) {
    return origin(url)
        .newBuilder()
        .encodedPath("/.well-known/" + document + url.encodedPath().replaceFirst("/$", ""))
        .build();
  }
}
