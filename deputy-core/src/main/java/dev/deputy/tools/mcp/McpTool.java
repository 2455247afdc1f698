package dev.deputy.tools.mcp;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.model.Block;
import dev.deputy.model.ToolSpec;
import dev.deputy.servers.RemoteTool;
import dev.deputy.servers.Server;
import dev.deputy.spi.Documents;
import dev.deputy.spi.Modules;
import dev.deputy.tool.Effect;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/**
 * One tool of a server.
 *
 * @param answered hears whether the server answered a call at all
 */
public record McpTool(Server server, RemoteTool remote, Consumer<Boolean> answered)
    implements Tool<JsonNode> {
  @Override
  public ToolSpec spec() {
    return remote.spec();
  }

  @Override
  public boolean concurrent() {
    return remote.readOnly();
  }

  @Override
  public Class<JsonNode> input() {
    return JsonNode.class;
  }

  @Override
  public Effect effect(JsonNode input, ToolContext context) {
    return new Effect.External("", remote.readOnly());
  }

  @Override
  public ToolResult run(JsonNode input, ToolContext context)
      throws IOException, InterruptedException {
    JsonNode result;
    try {
      result = server.request("tools/call", Json.object("name", remote.name(), "arguments", input));
    } catch (IOException e) {
      answered.accept(false);
      throw e;
    }
    answered.accept(true);
    List<Block> blocks = blocks(result.path("content"), context);
    JsonNode structured = result.path("structuredContent");
    if (!structured.isMissingNode()
        && !structured.isNull()
        && blocks.stream()
            .noneMatch(
                block -> block instanceof Block.Words(String text) && says(text, structured))) {
      blocks.add(new Block.Words(Json.write(structured)));
    }
    boolean error = result.path("isError").asBoolean(false);
    return (blocks.isEmpty() ? ToolResult.of("", error) : new ToolResult(blocks, error, null))
        .withData(result.path("content"));
  }

  /**
   * Most servers repeat their structured content as text, some with one member's name around it.
   */
  private static boolean says(String text, JsonNode structured) {
    JsonNode parsed = Json.parseOrMissing(text);
    return parsed.equals(structured)
        || (structured.size() == 1
            && structured
                .valueStream()
                .anyMatch(only -> only.equals(parsed) || text.equals(Json.text(only))));
  }

  /** Text and pictures go to the model. Other bytes go to a file. */
  static List<Block> blocks(JsonNode parts, ToolContext context) throws IOException {
    List<Block> blocks = new ArrayList<>();
    for (JsonNode outer : parts) {
      JsonNode part = outer.has("resource") ? outer.path("resource") : outer;
      String type = Json.text(part, "mimeType");
      String bytes = Json.text(part, "data") + Json.text(part, "blob");
      if (bytes.isEmpty()) {
        blocks.add(new Block.Words(part.has("text") ? Json.text(part, "text") : Json.write(part)));
      } else {
        blocks.addAll(
            saved(
                type, Files.write(context.newOutputFile(), Base64.getMimeDecoder().decode(bytes))));
      }
    }
    blocks.removeIf(block -> block instanceof Block.Words words && words.text().isBlank());
    return blocks;
  }

  /** A picture is checked first, since a damaged one would fail every later request. */
  private static List<Block> saved(String type, Path file) {
    Optional<Documents> documents =
        type.startsWith("image/") ? Modules.find(Documents.class) : Optional.empty();
    try {
      return documents.isPresent()
          ? documents.get().image(file)
          : List.of(new Block.Words("[" + type + " saved as " + file + "]"));
    } catch (IOException e) {
      return List.of(new Block.Words(DeputyException.describe(e)));
    }
  }
}
