package dev.deputy.server;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.files.Documents;
import dev.deputy.model.Block;
import dev.deputy.model.ToolSpec;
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
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One tool of a server.
 *
 * @param remoteName what the server calls it
 * @param concurrent whether the server says that it changes nothing
 */
public record McpTool(Server server, String remoteName, ToolSpec spec, boolean concurrent)
    implements Tool<JsonNode> {
  /** The longest name that both protocols take. */
  private static final int MAX_NAME = 64;

  private static final Pattern PROPERTY = Pattern.compile("[\\w.-]{1,64}");

  static McpTool of(Server server, JsonNode listed) {
    String remote = Json.text(listed, "name");
    ObjectNode schema = Json.object("type", "object", "properties", Json.object());
    listed.path("inputSchema").properties().stream()
        .filter(member -> !member.getKey().equals("$schema"))
        .forEach(member -> schema.set(member.getKey(), member.getValue()));
    return new McpTool(
        server,
        remote,
        new ToolSpec(
            server.entry.prefix() + "__" + remote.replaceAll("[^\\w-]", "_"),
            Text.first(Json.text(listed, "description"), 2000),
            schema),
        listed.path("annotations").path("readOnlyHint").asBoolean(false));
  }

  /**
   * Whether providers take it as a tool of its own. They refuse a long name, a schema that is a
   * choice at the top, unusual property names and the tuples of draft 7.
   */
  public boolean canBeDeclared() {
    return spec.name().length() <= MAX_NAME
        && Stream.of("anyOf", "oneOf", "allOf").noneMatch(spec.schema()::has)
        && spec.schema().path("properties").propertyNames().stream()
            .allMatch(PROPERTY.asMatchPredicate())
        && spec.schema().findValues("items").stream().noneMatch(JsonNode::isArray);
  }

  @Override
  public Class<JsonNode> input() {
    return JsonNode.class;
  }

  @Override
  public Effect effect(JsonNode input, ToolContext context) {
    return new Effect.External("", concurrent);
  }

  @Override
  public ToolResult run(JsonNode input, ToolContext context) throws IOException {
    JsonNode result = server.connection().call(remoteName, input);
    List<Block> blocks = blocks(result.path("content"), context);
    boolean error = result.path("isError").asBoolean(false);
    return (blocks.isEmpty()
            ? ToolResult.of(
                result.has("structuredContent") ? Json.write(result.path("structuredContent")) : "",
                error)
            : new ToolResult(blocks, error, null))
        .withData(result.path("content"));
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
        type.startsWith("image/") ? Documents.installed() : Optional.empty();
    try {
      return documents.isPresent()
          ? documents.get().image(file)
          : List.of(new Block.Words("[" + type + " saved as " + file + "]"));
    } catch (IOException e) {
      return List.of(new Block.Words(DeputyException.describe(e)));
    }
  }
}
