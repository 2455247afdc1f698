package com.example;

import dev.deputy.Deputy;
import dev.deputy.DeputyBuilder;
import dev.deputy.Session;
import dev.deputy.base.Doc;
import dev.deputy.base.Json;
import dev.deputy.batch.Batch;
import dev.deputy.definition.AgentDefinition;
import dev.deputy.definition.Budget;
import dev.deputy.event.Decision;
import dev.deputy.event.Outcome;
import dev.deputy.langchain4j.LangChain4jProvider;
import dev.deputy.model.ModelProvider;
import dev.deputy.tool.Tool;
import dev.langchain4j.model.chat.StreamingChatModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/** Each way of using the library that its manual page shows. */
record Uses(Path folder, ModelProvider model, Consumer<String> log) {
  record Lookup(@Doc("Such as FV/41") String number) {}

  record Verdict(boolean paid, String reason) {}

  String review() throws InterruptedException {
    try (Deputy deputy = Deputy.builder().project(folder).model(model).build()) {
      Outcome outcome = deputy.delegate("reviewer", "Review the last commit.");
      return outcome.report() + "\n" + outcome.receipt();
    }
  }

  Verdict check(Function<Lookup, String> ledger) throws InterruptedException {
    Tool<Lookup> payments =
        Tool.readOnly("Payments", "Lists an invoice's payments.", Lookup.class, ledger::apply);
    AgentDefinition clerk =
        AgentDefinition.builder("clerk", "Checks invoices", "Say whether the invoice is paid.")
            .tools("Payments")
            .budget(Budget.ofTokens(50_000))
            .build();
    DeputyBuilder builder = Deputy.builder().model(model).tool(payments).agent(clerk);
    try (Deputy deputy = builder.returns("clerk", Verdict.class).build()) {
      return deputy.delegate("clerk", "Check FV/41.").output(Verdict.class);
    }
  }

  Outcome supervise() throws InterruptedException {
    DeputyBuilder builder =
        Deputy.builder()
            .project(folder)
            .model(model)
            .listener(event -> log.accept(event.agent().name() + ": " + event))
            .approver(ask -> ask.agent().isMain() ? Decision.allow() : Decision.deny("Report it."))
            .hook(
                "PreToolUse", "Bash", _ -> Json.object("decision", "block", "reason", "No shell."));
    try (Deputy deputy = builder.build();
        Session session = deputy.newSession()) {
      CompletableFuture<Outcome> run = session.send("Tidy the reports.");
      return run.orTimeout(10, TimeUnit.MINUTES).join();
    }
  }

  Batch.Status reviewAll(Deputy deputy) throws IOException, InterruptedException {
    Batch batch = Batch.ofFiles("reviewer", "*.py", "Review {{path}}", Path.of("out.csv"));
    return deputy.map(batch.withJobs(20), status -> log.accept(status.completed() + " done"));
  }

  static DeputyBuilder on(StreamingChatModel chat) {
    return Deputy.builder().provider("house", new LangChain4jProvider(chat, 128_000));
  }
}
