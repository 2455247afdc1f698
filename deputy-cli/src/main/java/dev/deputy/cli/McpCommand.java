package dev.deputy.cli;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.Deputy;
import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.cli.headless.McpServer;
import dev.deputy.cli.io.Arguments;
import dev.deputy.cli.io.Flag;
import dev.deputy.cli.io.Progress;
import dev.deputy.cli.io.ServerActions;
import dev.deputy.cli.io.Setup;
import dev.deputy.cli.io.Stdio;
import dev.deputy.cli.io.UsageException;
import dev.deputy.definition.ServerStatus;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** {@code deputy mcp}. */
final class McpCommand {
  static final String VERBS =
      "serve | list | add NAME URL | add NAME -- COMMAND | add-json NAME JSON | remove NAME | login NAME | logout NAME";

  private McpCommand() {}

  static int run(Arguments arguments, Stdio io) throws IOException, InterruptedException {
    String verb = arguments.word(0, "");
    switch (verb) {
      case "serve" -> {
        return McpServer.run(arguments, io);
      }
      case "list", "get" -> {
        return list(arguments, io);
      }
      case "add" -> add(entry(arguments), arguments, io);
      case "add-json" ->
          add(
              Json.parseConfig(operand(arguments, 2, "its entry as JSON"), "The entry"),
              arguments,
              io);
      case "remove" -> remove(arguments, io);
      case "login", "logout" -> {
        try (Deputy deputy = Setup.builder(arguments, io).build()) {
          var actions = new ServerActions(deputy, io.host());
          io.say(
              verb.equals("login")
                  ? actions.logIn(name(arguments), io::say, pasted(io))
                  : actions.logOut(name(arguments)));
        }
      }
      default -> throw new UsageException("Use deputy mcp " + VERBS + ".");
    }
    return 0;
  }

  private static String name(Arguments arguments) {
    return operand(arguments, 1, "the server's name");
  }

  private static String operand(Arguments arguments, int place, String what) {
    if (arguments.words.size() <= place) {
      throw new UsageException(
          "deputy mcp "
              + arguments.words.getFirst()
              + " needs "
              + what
              + ". See deputy mcp --help.");
    }
    return arguments.words.get(place);
  }

  private static CompletableFuture<String> pasted(Stdio io) {
    io.say("If your browser is on another machine, paste here the address that it ends at.");
    var address = new CompletableFuture<String>();
    Thread.ofPlatform()
        .daemon()
        .start(
            new FutureTask<>(
                () -> {
                  String line = io.readLine();
                  return !line.isEmpty() && address.complete(line);
                }));
    return address;
  }

  private static ObjectNode entry(Arguments arguments) {
    String target = operand(arguments, 2, "a name, and a command or a URL");
    String type =
        arguments.get(Flag.TRANSPORT).orElse(target.matches("https?://.*") ? "http" : "stdio");
    if (type.equals("stdio")) {
      return Json.object(
          "type",
          type,
          "command",
          target,
          "args",
          arguments.words.subList(3, arguments.words.size()),
          "env",
          pairs(arguments, Flag.ENV, "="));
    }
    if (!type.matches("http|sse") || !target.matches("https?://.+|\\$\\{.*")) {
      throw new UsageException("Use --transport stdio with a command, or http or sse with a URL.");
    }
    ObjectNode oauth =
        Json.object(
            "clientId",
            arguments.get(Flag.CLIENT_ID).orElse(null),
            "callbackPort",
            arguments.count(Flag.CALLBACK_PORT).orElse(null));
    return Json.object(
        "type",
        type,
        "url",
        target,
        "headers",
        pairs(arguments, Flag.HEADER, ":"),
        "oauth",
        oauth.isEmpty() ? null : oauth);
  }

  private static @Nullable ObjectNode pairs(Arguments arguments, Flag flag, String separator) {
    ObjectNode pairs = Json.object();
    for (String written : arguments.all(flag)) {
      String[] pair = written.split(separator, 2);
      if (pair.length < 2) {
        throw new UsageException(flag.longName() + " takes " + flag.value + ".");
      }
      pairs.put(pair[0].strip(), pair[1].strip());
    }
    return pairs.isEmpty() ? null : pairs;
  }

  private static void add(ObjectNode entry, Arguments arguments, Stdio io) throws IOException {
    String name = name(arguments);
    if (!name.matches("[\\w-]+") || !(entry.has("command") || entry.has("url"))) {
      throw new UsageException(
          "A server needs a command or a url, and a name of letters, digits, dashes and underscores.");
    }
    ServerFile place =
        ServerFile.of(
            arguments.choice(Flag.SCOPE, ServerFile.Scope.class).orElse(ServerFile.Scope.LOCAL),
            io);
    if (place.has(name)) {
      throw new DeputyException(
          place.file() + " already has a server named " + name + ". Remove that first.");
    }
    place.change(servers -> servers.set(name, entry));
    io.say(
        "Added "
            + name
            + " to "
            + place.file()
            + ", in the "
            + Json.name(place.scope())
            + " scope. deputy mcp list tries it.");
  }

  private static void remove(Arguments arguments, Stdio io) throws IOException {
    String name = name(arguments);
    List<ServerFile> places =
        arguments
            .choice(Flag.SCOPE, ServerFile.Scope.class)
            .map(Stream::of)
            .orElse(Stream.of(ServerFile.Scope.values()))
            .map(scope -> ServerFile.of(scope, io))
            .filter(place -> place.has(name))
            .toList();
    if (places.size() != 1) {
      throw new DeputyException(
          places.isEmpty()
              ? "Neither Deputy's list nor .mcp.json has a server named "
                  + name
                  + ". Claude Code's own files are only read."
              : name + " is in several scopes. Choose one with --scope.");
    }
    try (Deputy deputy = Setup.builder(arguments, io).build()) {
      if (deputy.servers().stream().anyMatch(server -> server.name().equals(name))) {
        deputy.logOut(name);
      }
    }
    places.getFirst().change(servers -> servers.remove(name));
    io.say("Removed " + name + " from " + places.getFirst().file() + ".");
  }

  /** Starts each server, side by side, to see whether it works. */
  private static int list(Arguments arguments, Stdio io) {
    List<ServerStatus> tried;
    var progress = new Progress(arguments, io, false);
    try (Deputy deputy = Setup.builder(arguments, io).listener(progress).build();
        var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<String> names =
          arguments.words.size() > 1
              ? List.of(name(arguments))
              : deputy.servers().stream().map(ServerStatus::name).toList();
      deputy.stopListening(progress);
      tried =
          names.stream().map(name -> threads.submit(() -> deputy.connect(name))).toList().stream()
              .map(McpCommand::await)
              .toList();
    }
    if (arguments.has(Flag.JSON)) {
      io.emit(tried);
    } else {
      io.say(ServerActions.table(tried));
    }
    return 0;
  }

  private static ServerStatus await(Future<ServerStatus> status) {
    try {
      return status.get();
    } catch (InterruptedException | ExecutionException e) {
      throw new DeputyException(DeputyException.describe(requireNonNullElse(e.getCause(), e)), e);
    }
  }
}
