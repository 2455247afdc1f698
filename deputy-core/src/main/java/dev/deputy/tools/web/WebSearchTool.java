package dev.deputy.tools.web;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.model.Block;
import dev.deputy.model.ModelException;
import dev.deputy.model.Reply;
import dev.deputy.model.ToolSpec;
import dev.deputy.ports.BuiltInTool;
import dev.deputy.tool.Effect;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import dev.deputy.util.Http;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Searches the web through SearXNG, or through the search that Anthropic's API runs. */
public record WebSearchTool(Engine engine) implements BuiltInTool<WebSearchTool.Input> {
  record Input(
      String query,
      @Nullable List<String> allowed_domains,
      @Nullable List<String> blocked_domains) {}

  /** Gives results that each have a {@code title}, a {@code url} and perhaps {@code content}. */
  interface Engine {
    List<JsonNode> search(Input input) throws IOException, ModelException, InterruptedException;
  }

  /** Puts a question to the agent's model, with a tool that its provider runs. */
  public interface Asker {
    Reply ask(String question, ToolSpec serverTool) throws ModelException, InterruptedException;
  }

  private static final Declaration<Input> DECLARATION =
      Declaration.of(
          "WebSearch",
          "Searches the web, and gives titles and addresses.",
          Input.class,
          Trait.CONCURRENT);

  public static WebSearchTool searxng(String address, Host host) {
    return new WebSearchTool(
        input -> {
          HttpUrl url =
              HttpUrl.get(address.replaceFirst("(/search)?/*$", "") + "/search")
                  .newBuilder()
                  .addQueryParameter("q", input.query)
                  .addQueryParameter("format", "json")
                  .build();
          OkHttpClient client =
              Http.client(url, host)
                  .callTimeout(Duration.ofSeconds(60))
                  .readTimeout(Duration.ZERO)
                  .build();
          try (Response response =
              client.newCall(new Request.Builder().url(url).build()).execute()) {
            JsonNode results =
                Json.parseOrMissing(response.peekBody(8 << 20).string()).path("results");
            if (!results.isArray()) {
              throw new IOException(
                  "SearXNG answered "
                      + response.code()
                      + " without results. Check searxngUrl, and that its search.formats setting lists json.");
            }
            return results.valueStream().toList();
          } finally {
            client.connectionPool().evictAll();
          }
        });
  }

  public static WebSearchTool anthropic(Asker asker) {
    return new WebSearchTool(
        input -> {
          boolean allows = input.allowed_domains != null && !input.allowed_domains.isEmpty();
          JsonNode tool =
              Json.object(
                  "type",
                  "web_search_20250305",
                  "name",
                  "web_search",
                  "max_uses",
                  3,
                  "allowed_domains",
                  allows ? input.allowed_domains : null,
                  "blocked_domains",
                  allows ? null : input.blocked_domains);
          List<JsonNode> results = new ArrayList<>();
          boolean searched = false;
          for (Block block :
              asker
                  .ask(
                      "Search the web for the following, then answer only \"done\": " + input.query,
                      new ToolSpec("web_search", "", tool))
                  .blocks()) {
            JsonNode found =
                block instanceof Block.Opaque opaque ? opaque.json().path("content") : Json.array();
            if (found.has("error_code")) {
              throw new IOException("The search failed: " + Json.text(found, "error_code"));
            }
            found.forEach(results::add);
            searched |=
                block instanceof Block.Opaque opaque
                    && Json.text(opaque.json(), "type").equals("web_search_tool_result");
          }
          if (!searched) {
            throw new IOException(
                "No search ran: this provider or gateway has no web search. The user can set searxngUrl.");
          }
          return results;
        });
  }

  @Override
  public Declaration<Input> declaration() {
    return DECLARATION;
  }

  @Override
  public Effect effect(Input input, ToolContext context) {
    return new Effect.External("", true);
  }

  @Override
  public ToolResult run(Input input, ToolContext context) throws IOException, InterruptedException {
    List<String> allowed = requireNonNullElse(input.allowed_domains, List.of());
    try {
      String found =
          engine.search(input).stream()
              .filter(
                  result ->
                      (allowed.isEmpty() || isIn(allowed, result))
                          && !isIn(requireNonNullElse(input.blocked_domains, List.of()), result))
              .limit(15)
              .map(
                  result ->
                      (Text.line(Json.text(result, "title"), 200)
                              + "\n"
                              + Json.text(result, "url")
                              + "\n"
                              + Text.line(Json.text(result, "content"), 300))
                          .strip())
              .collect(joining("\n\n"));
      return ToolResult.ok(found.isEmpty() ? "No results." : found);
    } catch (ModelException e) {
      return ToolResult.error("The search failed: " + e.getMessage());
    }
  }

  private static boolean isIn(List<String> domains, JsonNode result) {
    HttpUrl url = HttpUrl.parse(Json.text(result, "url"));
    return url != null
        && domains.stream()
            .anyMatch(
                domain ->
                    ("." + url.host())
                        .endsWith("." + domain.toLowerCase(Locale.ROOT).split("/", 2)[0]));
  }
}
