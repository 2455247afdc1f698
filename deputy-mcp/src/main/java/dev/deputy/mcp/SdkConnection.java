package dev.deputy.mcp;

import dev.deputy.base.DeputyException;
import dev.deputy.spi.McpConnection;
import dev.deputy.spi.ServerEntry;
import io.modelcontextprotocol.client.McpAsyncClient;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.json.jackson3.JacksonMcpJsonMapper;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpSchema;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The SDK's client, as blocking calls that an interrupt ends. */
final class SdkConnection implements McpConnection {
  static final JacksonMcpJsonMapper JSON = new JacksonMcpJsonMapper(new JsonMapper());

  private final McpClientTransport transport;
  private final McpAsyncClient client;
  private final Duration startLimit;
  private final Duration callLimit;

  SdkConnection(
      McpClientTransport transport,
      ServerEntry entry,
      Surroundings surroundings,
      Consumer<JsonNode> onToolsChanged) {
    this.transport = transport;
    startLimit = Duration.ofMillis(surroundings.host().number("MCP_TIMEOUT", 30_000, 1));
    long own = entry.config().path("timeout").asLong(0);
    callLimit =
        Duration.ofMillis(
            own >= 1000 ? own : surroundings.host().number("MCP_TOOL_TIMEOUT", 1_800_000, 1));
    // The limits above are applied in await, which can say which one was reached.
    client =
        McpClient.async(transport)
            .clientInfo(McpSchema.Implementation.builder("deputy", "1").build())
            .requestTimeout(Duration.ofDays(30))
            .initializationTimeout(Duration.ofDays(1))
            .capabilities(McpSchema.ClientCapabilities.builder().roots(false).build())
            .roots(
                surroundings.roots().stream()
                    .map(root -> McpSchema.Root.builder(root.toUri().toString()).build())
                    .toList())
            // A model reads the results, so nothing is checked against a schema.
            .jsonSchemaValidator(
                (unused, ignored) ->
                    io.modelcontextprotocol.json.schema.JsonSchemaValidator.ValidationResponse
                        .asValid(""))
            .toolsChangeConsumer(
                tools ->
                    Mono.fromRunnable(
                        () -> onToolsChanged.accept(JSON.getJsonMapper().valueToTree(tools))))
            .build();
  }

  @Override
  public JsonNode open() {
    return await(client.initialize(), startLimit);
  }

  @Override
  public JsonNode tools() {
    return await(client.listTools(), startLimit).path("tools");
  }

  @Override
  public JsonNode call(String tool, JsonNode arguments) {
    return await(
        client.callTool(
            McpSchema.CallToolRequest.builder(tool)
                .arguments(JSON.convertValue(arguments, new TypeRef<Map<String, Object>>() {}))
                .build()),
        callLimit);
  }

  @Override
  public JsonNode resources() {
    return await(client.listResources(), callLimit).path("resources");
  }

  @Override
  public JsonNode read(String uri) {
    return await(
        client.readResource(McpSchema.ReadResourceRequest.builder(uri).build()), callLimit);
  }

  private static JsonNode await(Mono<?> request, Duration limit) {
    CompletableFuture<?> answer = request.toFuture();
    try {
      return JSON.getJsonMapper().valueToTree(answer.get(limit.toMillis(), TimeUnit.MILLISECONDS));
    } catch (TimeoutException e) {
      throw new DeputyException("it gave no answer in " + limit.toMillis() + " ms", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new DeputyException(
          "Interrupted before it finished. It may have done part of its work.", e);
    } catch (ExecutionException e) {
      Throwable root =
          Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
              .filter(cause -> cause.getMessage() != null)
              .toList()
              .getLast();
      throw new DeputyException(DeputyException.describe(root), e);
    } finally {
      answer.cancel(true);
    }
  }

  /** A graceful close also ends a remote session. */
  @Override
  public void close() {
    transport
        .closeGracefully()
        .toFuture()
        .completeOnTimeout(null, 2, TimeUnit.SECONDS)
        .exceptionally(unused -> null)
        .join();
    client.close();
  }
}
