package dev.deputy.mcp;

import static java.util.Objects.requireNonNullElse;

import com.nimbusds.oauth2.sdk.AuthorizationGrant;
import com.nimbusds.oauth2.sdk.ErrorObject;
import com.nimbusds.oauth2.sdk.RefreshTokenGrant;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.TokenResponse;
import com.nimbusds.oauth2.sdk.auth.ClientSecretBasic;
import com.nimbusds.oauth2.sdk.auth.ClientSecretPost;
import com.nimbusds.oauth2.sdk.auth.Secret;
import com.nimbusds.oauth2.sdk.http.HTTPResponse;
import com.nimbusds.oauth2.sdk.id.ClientID;
import dev.deputy.spi.McpConnection;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What a login gave. The names here are a stored format.
 *
 * @param expiresAt in seconds since 1970; 0 if it is not known
 * @param secrets the {@code access} and {@code refresh} tokens and the {@code client} secret, where
 *     there are such
 */
record Grant(
    String tokenEndpoint,
    String resource,
    String clientId,
    boolean secretInBody,
    long expiresAt,
    Map<String, String> secrets) {
  /**
   * Trades a code or a refresh token for tokens. Empty if the authorisation server no longer takes
   * it.
   */
  Optional<Grant> redeem(AuthorizationGrant proof, McpConnection.Surroundings surroundings)
      throws IOException {
    URI endpoint = URI.create(tokenEndpoint);
    var client = new ClientID(clientId);
    String secret = secrets.get("client");
    TokenRequest.Builder request =
        secret == null
            ? new TokenRequest.Builder(endpoint, client, proof)
            : new TokenRequest.Builder(
                endpoint,
                secretInBody
                    ? new ClientSecretPost(client, new Secret(secret))
                    : new ClientSecretBasic(client, new Secret(secret)),
                proof);
    HTTPResponse answer =
        new OAuthHttp(surroundings)
            .send(request.resource(URI.create(resource)).build().toHTTPRequest());
    try {
      TokenResponse response = TokenResponse.parse(answer);
      if (!response.indicatesSuccess()) {
        if (proof instanceof RefreshTokenGrant
            && (answer.getStatusCode() == 400 || answer.getStatusCode() == 401)) {
          return Optional.empty();
        }
        ErrorObject error = response.toErrorResponse().getErrorObject();
        throw new IOException(
            "its authorisation server answered "
                + answer.getStatusCode()
                + ". "
                + requireNonNullElse(
                    error.getDescription(),
                    requireNonNullElse(error.getCode(), "Try again later.")));
      }
      com.nimbusds.oauth2.sdk.token.Tokens given = response.toSuccessResponse().getTokens();
      Map<String, String> next = new HashMap<>(secrets);
      next.put("access", given.getAccessToken().getValue());
      Optional.ofNullable(given.getRefreshToken())
          .ifPresent(token -> next.put("refresh", token.getValue()));
      long life = given.getAccessToken().getLifetime();
      return Optional.of(
          new Grant(
              tokenEndpoint,
              resource,
              clientId,
              secretInBody,
              life == 0 ? 0 : surroundings.host().clock().instant().getEpochSecond() + life,
              next));
    } catch (com.nimbusds.oauth2.sdk.ParseException e) {
      throw new IOException(
          "its authorisation server's answer cannot be read: " + e.getMessage(), e);
    }
  }
}
