package dev.deputy.tools.mcp;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.servers.Server;
import dev.deputy.skill.Skill;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Servers' prompts, as the commands {@code /mcp__SERVER__PROMPT}. */
public final class McpPrompts {
  private McpPrompts() {}

  public static boolean isInvokedBy(String typed) {
    return typed.startsWith("/mcp__");
  }

  /** The prompt's text. Arguments go by position, and the last one takes all that is left. */
  public static String render(String typed, Collection<Server> servers, Duration patience)
      throws InterruptedException {
    String[] parts = typed.substring(1).split("\\s+", 2);
    for (Server server :
        servers.stream().filter(each -> parts[0].startsWith(each.entry.prefix() + "__")).toList()) {
      server.await(patience);
      JsonNode prompt = server.prompts().get(parts[0]);
      if (prompt != null) {
        try {
          JsonNode result =
              server.request(
                  "prompts/get",
                  Json.object(
                      "name",
                      prompt.path("name"),
                      "arguments",
                      arguments(
                          parts[0], prompt.path("arguments"), parts.length > 1 ? parts[1] : "")));
          return result
              .path("messages")
              .valueStream()
              .map(message -> message.path("content"))
              .map(content -> content.has("resource") ? content.path("resource") : content)
              .map(
                  part ->
                      part.has("text")
                          ? Json.text(part, "text")
                          : "[" + Json.text(part, "mimeType") + " left out]")
              .collect(joining("\n\n"));
        } catch (IOException e) {
          throw new DeputyException("/" + parts[0] + " failed: " + DeputyException.describe(e), e);
        }
      }
    }
    throw new DeputyException(
        "No MCP server has the prompt /"
            + parts[0]
            + ". "
            + servers.stream()
                .flatMap(server -> server.prompts().keySet().stream())
                .map("/"::concat)
                .collect(joining(" ")));
  }

  private static ObjectNode arguments(String command, JsonNode declared, String typed) {
    List<String> words = Skill.words(typed);
    ObjectNode arguments = Json.object();
    for (int i = 0; i < declared.size(); i++) {
      String name = Json.text(declared.path(i), "name");
      if (i < words.size()) {
        arguments.put(
            name,
            i == declared.size() - 1
                ? String.join(" ", words.subList(i, words.size()))
                : words.get(i));
      } else if (declared.path(i).path("required").asBoolean(false)) {
        throw new DeputyException("/" + command + " needs its argument " + name + ".");
      }
    }
    return arguments;
  }
}
