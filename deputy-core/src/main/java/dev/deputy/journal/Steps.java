package dev.deputy.journal;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.model.Block;
import dev.deputy.model.ToolSpec;
import dev.deputy.stored.Step;
import dev.deputy.stored.Step.Kind;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Turns a journal's entries into steps for people. */
final class Steps {
  private Steps() {}

  static void read(Path journal, Consumer<Step> steps) {
    Journal.read(
        journal,
        Integer.MAX_VALUE,
        (entry, unused) -> {
          switch (entry) {
            case Entry.Setup setup ->
                steps.accept(
                    new Step(
                        Kind.SETUP,
                        "System prompt for "
                            + setup.model()
                            + (setup.effort() == null
                                ? ""
                                : ", effort " + Json.name(setup.effort()))
                            + "; tools: "
                            + setup.tools().stream().map(ToolSpec::name).collect(joining(", ")),
                        setup.system()));
            case Entry.Inherited inherited ->
                steps.accept(
                    new Step(
                        Kind.SETUP,
                        "Inherited",
                        Text.count(inherited.messages().size(), "message") + " of its parent"));
            case Entry.Mail mail ->
                steps.accept(
                    new Step(
                        mail.kind() == Entry.Mail.Kind.CONTEXT ? Kind.SETUP : Kind.TOLD,
                        (Json.name(mail.kind()) + " " + mail.key()).strip(),
                        mail.text()));
            case Entry.Replied replied ->
                replied
                    .reply()
                    .blocks()
                    .forEach(
                        block -> {
                          if (block instanceof Block.Words words) {
                            steps.accept(new Step(Kind.SAID, "said", words.text()));
                          } else if (block instanceof Block.Call call) {
                            steps.accept(
                                new Step(
                                    Kind.CALL, call.name(), Json.write(call.input()), call.id()));
                          }
                        });
            case Entry.Answered answered ->
                steps.accept(
                    new Step(
                        answered.result().error() ? Kind.FAULT : Kind.RESULT,
                        answered.result().error() ? "failed" : "result",
                        answered.result().content().stream()
                            .map(
                                block ->
                                    block instanceof Block.Words words
                                        ? words.text()
                                        : "[a picture]")
                            .collect(joining("\n")),
                        answered.result().callId()));
            case Entry.Compacted compacted ->
                steps.accept(
                    new Step(Kind.TOLD, "summary that replaced the history", compacted.summary()));
            case Entry.Repaired repaired ->
                steps.accept(
                    new Step(
                        Kind.TOLD,
                        "repair",
                        Text.count(repaired.rewrites().size(), "message")
                            + " changed after the service refused the history"));
            case Entry.Rewound rewound ->
                steps.accept(
                    new Step(Kind.TOLD, "rewind", "The user went back to an earlier prompt."));
            case Entry.End end ->
                steps.accept(new Step(Kind.END, "receipt", end.outcome().receipt()));
            default -> {} // bookkeeping
          }
        });
  }
}
