package dev.deputy.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.AuthorizationRequest;
import com.nimbusds.oauth2.sdk.AuthorizationResponse;
import com.nimbusds.oauth2.sdk.ErrorObject;
import com.nimbusds.oauth2.sdk.GrantType;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.Scope;
import com.nimbusds.oauth2.sdk.as.AuthorizationServerMetadata;
import com.nimbusds.oauth2.sdk.auth.ClientAuthenticationMethod;
import com.nimbusds.oauth2.sdk.client.ClientInformation;
import com.nimbusds.oauth2.sdk.client.ClientMetadata;
import com.nimbusds.oauth2.sdk.client.ClientRegistrationRequest;
import com.nimbusds.oauth2.sdk.client.ClientRegistrationResponse;
import com.nimbusds.oauth2.sdk.http.HTTPResponse;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.spi.McpConnection;
import dev.deputy.spi.ServerEntry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import okhttp3.HttpUrl;
import tools.jackson.databind.JsonNode;

/** OAuth's authorisation code flow with PKCE, through the user's browser and a port on loopback. */
record Login(ServerEntry entry, McpConnection.Surroundings surroundings) {
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  void run(McpConnection.Browser browser) throws IOException, InterruptedException {
    HttpUrl server = Site.urlOf(entry);
    JsonNode settings = entry.config().path("oauth");
    Discovery found = Discovery.of(server, settings, new OAuthHttp(surroundings));
    HttpServer callback =
        HttpServer.create(
            new InetSocketAddress(
                InetAddress.getLoopbackAddress(), settings.path("callbackPort").asInt(0)),
            0);
    callback.start();
    try {
      var redirect =
          URI.create("http://localhost:" + callback.getAddress().getPort() + "/callback");
      Grant client = client(found, settings, redirect);
      var state = new com.nimbusds.oauth2.sdk.id.State();
      var verifier = new CodeVerifier();
      var landed = new CompletableFuture<String>();
      callback.createContext("/callback", exchange -> answer(exchange, state.getValue(), landed));
      URI page =
          new AuthorizationRequest.Builder(ResponseType.CODE, new ClientID(client.clientId()))
              .endpointURI(OAuthHttp.secure(found.issuer().getAuthorizationEndpointURI()).uri())
              .redirectionURI(redirect)
              .scope(found.scopes().isEmpty() ? null : Scope.parse(found.scopes()))
              .resource(URI.create(found.resource()))
              .state(state)
              .codeChallenge(verifier, CodeChallengeMethod.S256)
              .build()
              .toURI();
      var unused = browser.open(page).thenAccept(landed::complete);
      AuthorizationResponse response =
          AuthorizationResponse.parse(
              redirect.resolve(landed.get(PATIENCE.toSeconds(), TimeUnit.SECONDS)));
      if (!state.equals(response.getState())
          || (response.getIssuer() != null
              && !response.getIssuer().equals(found.issuer().getIssuer()))) {
        throw new IOException("That answer belongs to another login. Try again.");
      }
      if (!response.indicatesSuccess()) {
        ErrorObject error = response.toErrorResponse().getErrorObject();
        throw new IOException(
            "The login was refused: "
                + requireNonNullElse(error.getDescription(), error.getCode()));
      }
      new Tokens(server, surroundings)
          .save(
              client
                  .redeem(
                      new AuthorizationCodeGrant(
                          response.toSuccessResponse().getAuthorizationCode(), redirect, verifier),
                      surroundings)
                  .orElseThrow());
    } catch (com.nimbusds.oauth2.sdk.ParseException | IllegalArgumentException e) {
      throw new IOException("An answer in the login cannot be read: " + e.getMessage(), e);
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("Nobody logged in within " + PATIENCE.toMinutes() + " minutes.", e);
    } finally {
      callback.stop(0);
    }
  }

  /** Any page can call this port, so only the one with this login's state counts. */
  private static void answer(HttpExchange exchange, String state, CompletableFuture<String> landed)
      throws IOException {
    boolean ours =
        String.valueOf(exchange.getRequestURI().getRawQuery()).contains("state=" + state);
    byte[] text =
        (ours ? "Deputy has the answer. You can close this page." : "This is not Deputy's login.")
            .getBytes(UTF_8);
    try (exchange) {
      exchange.getResponseHeaders().set("Content-Type", "text/plain");
      exchange.sendResponseHeaders(ours ? 200 : 400, text.length);
      exchange.getResponseBody().write(text);
    }
    if (ours) {
      landed.complete(exchange.getRequestURI().toString());
    }
  }

  /** The client that the entry names, or a newly registered one. It has no tokens yet. */
  private Grant client(Discovery found, JsonNode settings, URI redirect)
      throws IOException, com.nimbusds.oauth2.sdk.ParseException {
    AuthorizationServerMetadata issuer = found.issuer();
    List<ClientAuthenticationMethod> methods =
        requireNonNullElse(issuer.getTokenEndpointAuthMethods(), List.of());
    boolean inBody = methods.contains(ClientAuthenticationMethod.CLIENT_SECRET_POST);
    String id = Json.text(settings, "clientId");
    String secret = id.isEmpty() ? null : surroundings.host().variable("MCP_CLIENT_SECRET");
    if (id.isEmpty()) {
      if (issuer.getRegistrationEndpointURI() == null) {
        throw new IOException(
            issuer.getIssuer()
                + " registers no clients. Register one there, and add the server with --client-id and --callback-port.");
      }
      var wanted = new ClientMetadata();
      wanted.setName("Deputy");
      wanted.setRedirectionURI(redirect);
      wanted.setGrantTypes(Set.of(GrantType.AUTHORIZATION_CODE, GrantType.REFRESH_TOKEN));
      wanted.setResponseTypes(Set.of(ResponseType.CODE));
      wanted.setTokenEndpointAuthMethod(
          methods.isEmpty() || methods.contains(ClientAuthenticationMethod.NONE)
              ? ClientAuthenticationMethod.NONE
              : inBody
                  ? ClientAuthenticationMethod.CLIENT_SECRET_POST
                  : ClientAuthenticationMethod.CLIENT_SECRET_BASIC);
      wanted.setScope(found.scopes().isEmpty() ? null : Scope.parse(found.scopes()));
      wanted.setCustomField("application_type", "native");
      HTTPResponse answer =
          new OAuthHttp(surroundings)
              .send(
                  new ClientRegistrationRequest(issuer.getRegistrationEndpointURI(), wanted, null)
                      .toHTTPRequest());
      ClientRegistrationResponse response = ClientRegistrationResponse.parse(answer);
      if (!response.indicatesSuccess()) {
        throw new IOException(
            issuer.getIssuer()
                + " refused to register Deputy ("
                + answer.getStatusCode()
                + "): "
                + Text.line(String.valueOf(answer.getBody()), 200));
      }
      ClientInformation registered = response.toSuccessResponse().getClientInformation();
      id = registered.getID().getValue();
      secret = registered.getSecret() == null ? null : registered.getSecret().getValue();
      inBody &=
          !ClientAuthenticationMethod.CLIENT_SECRET_BASIC.equals(
              registered.getMetadata().getTokenEndpointAuthMethod());
    }
    return new Grant(
        OAuthHttp.secure(issuer.getTokenEndpointURI()).toString(),
        found.resource(),
        id,
        inBody,
        0,
        secret == null ? Map.of() : Map.of("client", secret));
  }
}
