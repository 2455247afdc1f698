package dev.deputy.cli.terminal;

import static java.util.Objects.requireNonNull;

import dev.deputy.Session;
import dev.deputy.base.Json;
import dev.deputy.event.AgentInfo;
import dev.deputy.event.Approver;
import dev.deputy.event.Decision;
import dev.deputy.event.Event;
import dev.deputy.tool.PermissionMode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.jline.utils.AttributedString;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Takes approvals from agents at any depth, and puts them to the user one at a time. */
final class Questions implements Approver {
  private record Pending(Event.Approval request, CompletableFuture<Decision> answer) {}

  private static final String IN_PROJECT = "The same, always in this project";
  private static final String ALL_EDITS = "Yes to all edits in this session";

  private final Console console;
  private final Queue<Pending> waiting = new ConcurrentLinkedQueue<>();

  private boolean asking;
  private @Nullable Session session;

  Questions(Console console) {
    this.console = console;
  }

  @Override
  public Decision decide(Event.Approval request) throws InterruptedException {
    var pending = new Pending(request, new CompletableFuture<>());
    waiting.add(pending);
    try {
      return pending.answer.get();
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    } finally {
      pending.answer.cancel(false);
      waiting.remove(pending);
    }
  }

  /** The session that a lasting answer applies to. */
  void serve(Session current) {
    session = current;
  }

  boolean isWaiting() {
    return !waiting.isEmpty();
  }

  /** Whether a question is on the screen. */
  boolean isAsking() {
    return asking;
  }

  void askNext() {
    Pending pending = waiting.poll();
    if (pending == null) {
      return;
    }
    asking = true;
    console.ring();
    try {
      pending.answer.complete(
          switch (pending.request.call().name()) {
            case "AskUserQuestion" -> answers(pending);
            case "ExitPlanMode" -> plan(pending);
            default -> approval(pending);
          });
    } finally {
      asking = false;
      pending.answer.complete(Decision.deny("The question could not be put to the user."));
    }
  }

  private int choose(Pending pending, String question, List<String> options) {
    return console.interject(
        new Menu(
            () ->
                Styled.wrap(
                    Styled.of(
                        question
                            + (waiting.isEmpty() ? "" : " (" + waiting.size() + " more waiting)"),
                        Styled.BOLD),
                    console.width()),
            options),
        pending.answer::isDone);
  }

  private Decision approval(Pending pending) {
    Event.Approval request = pending.request;
    AgentInfo agent = request.agent();
    console.print(
        List.of(
            AttributedString.EMPTY,
            Styled.join(
                Styled.name(agent),
                Styled.of(
                    (agent.isMain() ? "" : " (" + agent.description() + ")")
                        + " asks to use "
                        + request.call().name(),
                    Styled.BOLD))));
    console.print(CallPreview.of(request.call(), request.cwd()));
    List<String> rules = request.suggestedRules();
    Session current = requireNonNull(session);
    boolean edit =
        request.call().name().matches("Edit|Write|NotebookEdit")
            && request.reason().startsWith("it changes")
            && current.mode() == PermissionMode.DEFAULT;
    List<String> options =
        Stream.of(
                "Yes, once",
                rules.isEmpty() ? "" : "Always in this session: " + String.join(", ", rules),
                rules.isEmpty() ? "" : IN_PROJECT,
                edit ? ALL_EDITS : "",
                "No, and say why")
            .filter(option -> !option.isEmpty())
            .toList();
    int choice =
        choose(pending, "Allow it? Deputy asks because " + request.reason() + ".", options);
    boolean refused = choice < 0 || choice == options.size() - 1;
    console.print(
        pending.answer.isDone() ? "The agent was stopped." : refused ? "Refused." : "Allowed.",
        Styled.DIM);
    if (refused) {
      return refusal(choice < 0 ? "" : console.ask("What should it do instead? Enter skips."));
    }
    if (options.get(choice).equals(ALL_EDITS)) {
      current.mode(PermissionMode.ACCEPT_EDITS);
      return Decision.allow();
    }
    if (options.get(choice).equals(IN_PROJECT)) {
      current.allowAlways(rules);
    }
    if (choice > 0) {
      waiting.removeIf(
          other ->
              !other.request.suggestedRules().isEmpty()
                  && rules.containsAll(other.request.suggestedRules())
                  && other.request.reason().equals(request.reason())
                  && other.answer.complete(Decision.allow()));
    }
    return choice > 0 ? Decision.always(request) : Decision.allow();
  }

  private static Decision refusal(String reason) {
    return Decision.deny(reason.isEmpty() ? "" : "The user said no: " + reason);
  }

  private Decision plan(Pending pending) {
    console.print(
        Markdown.render(Json.text(pending.request.call().input(), "plan"), console.width()));
    int choice = choose(pending, "Carry out this plan?", List.of("Yes", "No, keep planning"));
    return choice == 0
        ? Decision.allow()
        : refusal(choice < 0 ? "" : console.ask("What should change?"));
  }

  private Decision answers(Pending pending) {
    ObjectNode input = (ObjectNode) pending.request.call().input().deepCopy();
    for (JsonNode question : input.path("questions")) {
      String answer = answer(pending, question);
      if (answer.isEmpty()) {
        return Decision.deny("The user did not answer.");
      }
      console.print(Json.text(question, "question") + " " + answer, Styled.DIM);
      input.withObject("answers").put(Json.text(question, "question"), answer);
    }
    return Decision.allow(input);
  }

  private String answer(Pending pending, JsonNode question) {
    List<JsonNode> offered = question.path("options").valueStream().toList();
    boolean several = question.path("multiSelect").asBoolean(false);
    Set<String> picked = new LinkedHashSet<>();
    while (true) {
      Stream<String> options =
          offered.stream()
              .map(
                  option ->
                      (several ? (picked.contains(Json.text(option, "label")) ? "☑ " : "☐ ") : "")
                          + Json.text(option, "label")
                          + (option.has("description")
                              ? ": " + Json.text(option, "description")
                              : ""));
      int choice =
          choose(
              pending,
              Json.text(question, "question"),
              Stream.concat(
                      options,
                      several ? Stream.of("Something else", "Done") : Stream.of("Something else"))
                  .toList());
      if (choice < 0) {
        return "";
      }
      if (choice <= offered.size()) {
        String label =
            choice == offered.size()
                ? console.ask("Your answer:")
                : Json.text(offered.get(choice), "label");
        if (!picked.remove(label)) {
          picked.add(label);
        }
      }
      if (!several || choice > offered.size()) {
        return String.join(", ", picked);
      }
    }
  }
}
