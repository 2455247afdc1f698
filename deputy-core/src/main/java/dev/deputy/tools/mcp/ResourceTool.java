package dev.deputy.tools.mcp;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.model.Block;
import dev.deputy.model.ToolSpec;
import dev.deputy.servers.Server;
import dev.deputy.tool.Effect;
import dev.deputy.tool.Tool;
import dev.deputy.tool.ToolContext;
import dev.deputy.tool.ToolResult;
import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Lists or reads the resources of an agent's servers. */
public record ResourceTool(ToolSpec spec, List<Server> servers)
    implements Tool<ResourceTool.Input> {
  record Input(@Nullable String server, @Nullable String uri) {}

  private record Listing(@Nullable String server) {}

  private record Reading(String server, String uri) {}

  public static ResourceTool lister(List<Server> servers) {
    return new ResourceTool(
        ToolSpec.of("ListMcpResourcesTool", "Lists the resources of MCP servers.", Listing.class),
        servers);
  }

  public static ResourceTool reader(List<Server> servers) {
    return new ResourceTool(
        ToolSpec.of("ReadMcpResourceTool", "Reads one resource of an MCP server.", Reading.class),
        servers);
  }

  private boolean lists() {
    return spec.name().startsWith("List");
  }

  @Override
  public Class<Input> input() {
    return Input.class;
  }

  @Override
  public boolean concurrent() {
    return true;
  }

  @Override
  public Effect effect(Input input, ToolContext context) {
    return lists() ? Effect.NONE : new Effect.External(requireNonNullElse(input.server, ""), true);
  }

  @Override
  public ToolResult run(Input input, ToolContext context) throws IOException, InterruptedException {
    List<Server> chosen =
        servers.stream()
            .filter(
                server ->
                    (lists() && input.server == null) || server.entry.name().equals(input.server))
            .toList();
    if (chosen.isEmpty()) {
      return ToolResult.error(
          "server must be one of "
              + servers.stream().map(server -> server.entry.name()).collect(joining(", "))
              + ".");
    }
    if (lists()) {
      var lines = new StringJoiner("\n");
      for (Server server : chosen) {
        server
            .resources()
            .forEach(
                resource ->
                    lines.add(
                        server.entry.name()
                            + " "
                            + Json.text(resource, "uri")
                            + " "
                            + Text.line(
                                Json.text(resource, "name")
                                    + ": "
                                    + Json.text(resource, "description"),
                                200)));
      }
      return ToolResult.ok(lines.toString());
    }
    List<Block> blocks =
        McpTool.blocks(
            chosen
                .getFirst()
                .request("resources/read", Json.object("uri", requireNonNullElse(input.uri, "")))
                .path("contents"),
            context);
    return blocks.isEmpty() ? ToolResult.ok("") : new ToolResult(blocks, false, null);
  }
}
