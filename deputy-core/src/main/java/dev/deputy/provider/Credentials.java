package dev.deputy.provider;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.model.ModelException;
import java.util.LinkedHashMap;
import java.util.Map;
import okhttp3.Request;
import okio.Buffer;
import org.jspecify.annotations.Nullable;

/** How one provider's requests prove who sends them: a key, a command's token or a signature. */
final class Credentials {
  private final ProviderConfig config;
  private final Secrets secrets;
  private final @Nullable String keyVariable;
  private final @Nullable TokenCommand helper;
  private final @Nullable AwsSigner signer;
  private volatile long refusedAt = System.nanoTime();

  Credentials(ProviderConfig config, @Nullable String helperCommand, Secrets secrets) {
    this.config = config;
    this.secrets = secrets;
    this.keyVariable = config.keyVariableInUse().orElse(null);
    boolean needsOwn = keyVariable == null && !config.isSwitchedOn("skipAuthEnv");
    this.signer =
        needsOwn
                && AwsSigner.isFor(config)
                && (helperCommand == null || AwsSigner.isSetUp(config.host()))
            ? new AwsSigner(config, secrets)
            : null;
    boolean hasToken =
        keyVariable != null && ProviderConfig.BEARER.equals(config.keyHeaders().get(keyVariable));
    String command =
        helperCommand != null && !hasToken
            ? helperCommand
            : needsOwn ? config.text("tokenCommand") : "";
    this.helper =
        signer != null || command.isBlank() ? null : new TokenCommand(command, config.host());
  }

  /** A server on this machine, or at an address of the user's, may need no key. */
  boolean areMissing() {
    return keyVariable == null
        && helper == null
        && signer == null
        && (config.own().has("apiKeyEnv")
            || !(config.isOn("local")
                || config.isSwitchedOn("skipAuthEnv")
                || config.customAddress().isPresent()
                || config.builtIn().isMissingNode()));
  }

  Request authorize(Request request, Buffer body) throws ModelException, InterruptedException {
    if (signer != null) {
      return signer.sign(request, body, refusedAt);
    }
    Map<String, String> values = new LinkedHashMap<>();
    if (helper != null) {
      String token = helper.since(refusedAt);
      secrets.add(token);
      values.put(ProviderConfig.BEARER, token);
      // Nothing says whether it is a key or a token, so it goes in as both.
      if (config.text("api").equals(MessagesProtocol.API) && !config.builtIn().has("chosenBy")) {
        values.put("x-api-key", token);
      }
    }
    if (keyVariable != null) {
      values.put(
          requireNonNull(config.keyHeaders().get(keyVariable)),
          requireNonNull(config.host().variable(keyVariable)));
    }
    Request.Builder authorized = request.newBuilder();
    try {
      values.forEach(
          (header, value) -> {
            if (request.header(header) == null) {
              authorized.header(
                  header, header.equals(ProviderConfig.BEARER) ? "Bearer " + value : value);
            }
          });
    } catch (IllegalArgumentException holdsTheKey) {
      throw new DeputyException(
          source()
              + " holds a line break or another character that HTTP forbids. It must be the key alone.");
    }
    return authorized.build();
  }

  /** Drops a token that the service refused. False if no other can be had. */
  boolean renew(long sentAt) {
    refusedAt = sentAt;
    return helper != null || signer != null;
  }

  /** What to check when the service refuses them. */
  String source() {
    if (signer != null) {
      return "your AWS credentials";
    }
    if (keyVariable != null || helper != null) {
      return keyVariable != null
          ? keyVariable
          : "the output of " + Text.line(requireNonNull(helper).command(), 120);
    }
    return config.keyHeaders().isEmpty()
        ? "the setting providers." + config.name() + ".apiKeyEnv"
        : String.join(" or ", config.keyHeaders().keySet());
  }

  /** Some services quote the key in their refusal. */
  String withoutKeys(String text) {
    return secrets.mask(text);
  }
}
