package dev.deputy.provider;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.model.ModelException;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Reads the many shapes in which services report an error. */
final class ServiceError {
  private ServiceError() {}

  /** The error inside a body or event, or a missing node. Gemini puts it in a list. */
  static JsonNode in(JsonNode json) {
    JsonNode body = json.isArray() ? json.path(0) : json;
    if (body.hasNonNull("error")) {
      return body.path("error");
    }
    return Json.text(body, "type").equals("error") || Json.text(body, "object").equals("error")
        ? body
        : MissingNode.getInstance();
  }

  /** The words of a failed response's body. */
  static String describe(String body) {
    JsonNode json = Json.parseOrMissing(body);
    JsonNode error = in(json);
    return !error.isMissingNode()
        ? describe(error)
        : json.has("message") ? describe(json) : Text.line(body, 600);
  }

  /** Its message, a router's account of the cause, and its codes. */
  private static String describe(JsonNode error) {
    if (!error.isObject()) {
      return Text.line(words(error), 1000);
    }
    JsonNode cause = error.at("/metadata/raw");
    String codes =
        Stream.of("type", "code", "param")
            .map(member -> Json.text(error, member))
            .filter(code -> !code.isEmpty() && !code.equals("error"))
            .distinct()
            .collect(joining(", "));
    return Text.line(words(error.path("message")), 1000)
        + (cause.isMissingNode() ? "" : ": " + describe(words(cause)))
        + (codes.isEmpty() ? "" : " (" + codes + ")");
  }

  private static String words(JsonNode node) {
    return node.isContainer() ? Json.write(node) : requireNonNullElse(Json.text(node), "");
  }

  /** An error that follows a 200. Some carry the status that they would have had. */
  static ModelException inStream(JsonNode error) {
    int code = error.path("code").asInt(0);
    String words = describe(error);
    return ModelException.of(
        code >= 400 && code < 600 ? code : words.contains("invalid_request") ? 400 : 0,
        words,
        null);
  }

  /** The wait that a header asks for, or that Google's services put in the body. */
  static @Nullable Duration retryAfter(Response response, String body) {
    JsonNode delay = Json.parseOrMissing(body).findPath("retryDelay");
    String seconds =
        requireNonNullElse(response.header("retry-after"), words(delay).replace("s", ""));
    if (seconds.matches("\\d{1,9}(\\.\\d+)?")) {
      return Duration.ofMillis((long) (Double.parseDouble(seconds) * 1000));
    }
    Instant date = response.headers().getInstant("retry-after");
    return date == null
        ? null
        : Duration.ofMillis(Math.max(0, date.toEpochMilli() - response.receivedResponseAtMillis()));
  }
}
