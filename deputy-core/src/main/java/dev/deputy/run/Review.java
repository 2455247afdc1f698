package dev.deputy.run;

import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Json;
import dev.deputy.event.Outcome.Reason;
import dev.deputy.hook.HookResult;
import dev.deputy.model.Reply;
import dev.deputy.run.Interrupter.Stop;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Decides whether a reply without calls really ends the run, or sends the agent back to work. */
final class Review {
  private static final int MAX_CONTINUATIONS = 8;
  private static final int SCHEMA_RETRIES = 2;

  private final Agent agent;
  private @Nullable JsonNode output;

  Review(Agent agent) {
    this.agent = agent;
  }

  @Nullable JsonNode output() {
    return output;
  }

  /** The ending, or null if the agent was given more to do. */
  @Nullable Stop judgeEnding() throws InterruptedException {
    Reply.Stop stop = agent.read(transcript -> transcript.run().stop);
    String report = agent.read(transcript -> transcript.run().report);
    if (stop == Reply.Stop.REFUSED) {
      return new Stop(Reason.API_ERROR, "the model declined to answer");
    }
    if (stop == Reply.Stop.CUT) {
      return sendBack(
              "cut",
              MAX_CONTINUATIONS,
              "Your reply was cut off. Go on from its very last character, repeating nothing.")
          ? null
          : new Stop(
              Reason.OUTPUT_LIMIT,
              "its reply kept being cut off, by the output limit or by the service");
    }
    // The main agent may have answered before a last report came, and have nothing to add.
    if (report.isBlank()
        && !(agent.info.isMain()
            && agent.read(transcript -> !transcript.run().lastWords.isBlank()))) {
      return sendBack("empty", 1, "You ended without a report. Write it now.")
          ? null
          : new Stop(Reason.ERROR, "it ended without a report");
    }
    if (!(agent.outputSchema() != null && Json.objectIn(report).isContainer())
        && TextCalls.isCall(report, agent.toolbox.names())) {
      return !agent.read(transcript -> transcript.run().wasToldWithin("text call", 1))
              && sendBack(
                  "text call",
                  MAX_CONTINUATIONS,
                  "You wrote a tool call as text, so nothing ran. Make it as a real tool call. If you meant to quote it, put it in a code block and add a sentence after that.")
          ? null
          : new Stop(
              Reason.ERROR,
              "the model writes its tool calls as text, so they cannot run. Turn on the server's tool-call parser, or use a model that takes tools");
    }
    if (agent.info.isMain() && Mentions.startForgotten(agent)) {
      return null;
    }
    JsonNode schema = agent.outputSchema();
    if (schema != null) {
      output = Json.objectIn(report);
      String faults = output.isMissingNode() ? "it is not JSON" : Schemas.faults(schema, output);
      Class<? extends Record> type =
          agent.workspace.options.resultTypes.get(agent.spec.agent().name());
      try {
        if (faults.isEmpty() && type != null) {
          var _ = Json.read(output, type);
        }
      } catch (DeputyException e) {
        faults = DeputyException.describe(e);
      }
      if (!faults.isEmpty()) {
        return sendBack(
                "schema",
                SCHEMA_RETRIES,
                "Your final message does not fit its schema: "
                    + faults
                    + "\nSend the corrected JSON alone.")
            ? null
            : new Stop(Reason.SCHEMA, "its report does not fit the schema: " + faults);
      }
    }
    return askHooks(report);
  }

  private @Nullable Stop askHooks(String report) throws InterruptedException {
    boolean main = agent.info.isMain();
    boolean again = agent.read(transcript -> transcript.run().notes("stop hook") > 0);
    HookResult say =
        agent.interrupter.run(
            () ->
                agent.hooks.fire(
                    main ? "Stop" : "SubagentStop",
                    main ? null : agent.info.name(),
                    () ->
                        Json.object(
                            "stop_hook_active",
                            again,
                            "last_assistant_message",
                            report,
                            "agent_transcript_path",
                            main ? null : agent.journalFile())));
    if (say.halt() != null) {
      return new Stop(Reason.HOOK, say.halt());
    }
    String more = (requireNonNullElse(say.block(), "") + "\n" + say.context()).strip();
    if (more.isEmpty()) {
      return new Stop(Reason.COMPLETED, "");
    }
    int cap = agent.workspace.host.number("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", MAX_CONTINUATIONS, 0);
    return sendBack(
            "stop hook",
            cap == 0 ? Integer.MAX_VALUE : cap,
            "A hook says that you are not done:\n" + more)
        ? null
        : new Stop(Reason.HOOK, "a Stop hook still objects: " + more);
  }

  private boolean sendBack(String about, int atMost, String text) {
    boolean allowed = agent.read(transcript -> transcript.run().notes(about)) < atMost;
    if (allowed) {
      agent.note(about, text);
    }
    return allowed;
  }
}
