package dev.deputy.cli.terminal;

import static java.util.Objects.requireNonNull;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.cli.io.AgentTables;
import dev.deputy.definition.AgentFile;
import dev.deputy.definition.Catalog;
import dev.deputy.definition.Origin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** {@code /agents}. A change applies at the next delegation. */
record AgentsMenu(Chat chat, Editor editor) {
  private static final String DRAFTING =
      """
      You write the definition of a subagent: an agent that gets one task, works alone and returns a report. Answer with JSON alone:
      {"name": "lower-case-with-hyphens", "description": "what it does and when to use it, in at most two sentences", "tools": ["..."], "prompt": "..."}
      tools holds only what the work needs, from Read, Grep, Glob, Write, Edit, Bash, WebFetch and WebSearch.
      prompt speaks to the agent: its steps, what it must not do, and the form of its report. Write in the language of the request.""";

  void run() throws IOException {
    Catalog catalog = chat.deputy.agents();
    List<AgentFile> files = catalog.files().stream().filter(file -> file.name() != null).toList();
    Stream<String> rows =
        files.stream()
            .map(
                file ->
                    file.name()
                        + " · "
                        + Json.name(file.origin().source()).replace('_', '-')
                        + " · "
                        + (file.definition() == null
                            ? "does not load"
                            : catalog.isShadowed(file)
                                ? "shadowed by "
                                    + requireNonNull(catalog.winners().get(file.name()))
                                        .origin()
                                        .where()
                                : file.definition().description()));
    int choice =
        chat.console.choose("Agents", Stream.concat(Stream.of("Create one"), rows).toList());
    if (choice == 0) {
      create();
    } else if (choice > 0) {
      manage(files.get(choice - 1));
    }
  }

  private void manage(AgentFile file) throws IOException {
    Console console = chat.console;
    boolean own =
        file.origin().source() == Origin.Source.PROJECT
            || file.origin().source() == Origin.Source.USER;
    Path path = Path.of(file.origin().where());
    switch (console.choose(
        file.name() + " (" + file.origin().where() + ")",
        own ? List.of("Explain", "Edit", "Delete") : List.of("Explain"))) {
      case 0 ->
          console.print(
              AgentTables.explain(
                  chat.session.explain(requireNonNull(file.name())), chat.deputy.folder()),
              Styled.PLAIN);
      case 1 -> edit(path);
      case 2 -> {
        if (console.choose("Delete " + path + "?", List.of("No", "Yes")) == 1) {
          Files.delete(path);
          console.print("Deleted " + path, Styled.PLAIN);
        }
      }
      default -> {}
    }
  }

  /** Reading the catalog reports any problem that the edit made. */
  private void edit(Path path) throws IOException {
    editor.edit(path, chat.deputy.commandEnvironment());
    chat.deputy.agents();
    chat.console.print("Changes apply at the next delegation.", Styled.DIM);
  }

  private void create() throws IOException {
    Console console = chat.console;
    String wish = console.ask("What should the agent do, and when should it be used?");
    if (wish.isEmpty()) {
      return;
    }
    var answer = new CompletableFuture<String>();
    chat.later(
        "drafting",
        () -> {
          try {
            answer.complete(chat.session.ask(DRAFTING, wish));
            return "";
          } finally {
            answer.complete("");
          }
        });
    console.choose(
        new Menu(() -> Styled.lines("The model is drafting it…", Styled.BOLD), List.of("Cancel")),
        answer::isDone);
    if (answer.getNow("").isEmpty()) {
      chat.cancelErrand();
      return;
    }
    JsonNode draft = Json.objectIn(answer.join());
    String name = Json.text(draft, "name");
    while (chat.deputy.agents().winners().containsKey(name)) {
      name =
          console.ask(
              "There is already an agent named " + name + ". What should this one be called?");
      if (name.isEmpty()) {
        return;
      }
    }
    if (!name.matches("[\\p{L}\\p{N}][\\p{L}\\p{N}-]{0,63}")
        || Json.text(draft, "prompt").isBlank()) {
      throw new DeputyException(
          "The model's draft cannot be used. Try again, or write the file yourself.");
    }
    String text =
        "---\nname: "
            + name
            + "\ndescription: "
            + Json.write(Json.text(draft, "description"))
            + "\ntools: "
            + Json.write(Json.texts(draft.path("tools")))
            + "\n---\n"
            + Json.text(draft, "prompt").strip()
            + "\n";
    console.print(text, Styled.PLAIN);
    int place =
        console.choose(
            "Keep it?", List.of("Yes, for this project", "Yes, for all my projects", "No"));
    if (place == 0 || place == 1) {
      Path folder =
          Files.createDirectories(
              (place == 0
                      ? chat.deputy.folder().resolve(".claude")
                      : requireNonNull(chat.io.host().claudeFolder()))
                  .resolve("agents"));
      Path file =
          folder.resolve(
              Files.exists(folder.resolve(name + ".md"))
                  ? name + "-" + Disk.randomId() + ".md"
                  : name + ".md");
      console.print(
          "Saved "
              + Files.writeString(file, text, StandardOpenOption.CREATE_NEW)
              + ". Try it with @agent-"
              + name,
          Styled.GOOD);
    }
  }
}
