package dev.deputy.journal;

import dev.deputy.event.Tally;
import dev.deputy.model.Reply;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What counts only within one run: from a prompt to its outcome. */
public final class RunProgress {
  public Tally tally = Tally.NONE;
  public int turns;
  public long began;

  /** The words of the last reply, after those of any that were cut off just before it. */
  public String report = "";

  /** The last words of any reply: all there is to show for a run that ends early. */
  public String lastWords = "";

  boolean mayHaveReported;

  public Reply.Stop stop = Reply.Stop.END;

  public final Repetition repetition = new Repetition();

  /** The size of the first prompt after its last compaction; 0 before there is one. */
  public long promptAfterCompaction;

  boolean justCompacted;
  long repliedAt;

  /** The names of the agents that it started. */
  public final Set<String> delegatedTo = new HashSet<>();

  final Map<String, Integer> notes = new HashMap<>();
  final Map<String, Integer> notesAtLastCall = new HashMap<>();
  final Map<String, Integer> turnOfNote = new HashMap<>();

  /** How often the runtime has sent a note about this. */
  public int notes(String about) {
    return notes.getOrDefault(about, 0);
  }

  /** How often it has, since the agent last made a call. */
  public int notesInARow(String about) {
    return notes(about) - notesAtLastCall.getOrDefault(about, 0);
  }

  /** Whether the last note about this came within so many turns. */
  public boolean wasToldWithin(String about, int lastTurns) {
    return turnOfNote.containsKey(about) && turns - turnOfNote.get(about) <= lastTurns;
  }

  /** Whether the model has replied since the last note about this. */
  public boolean repliedTo(String about) {
    return turns > turnOfNote.getOrDefault(about, Integer.MAX_VALUE);
  }
}
