package dev.deputy.cli.io;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Text;
import dev.deputy.stored.Draft;
import dev.deputy.stored.Drafts;
import java.io.IOException;
import java.util.List;

/** Applying a draft, with the same words in the terminal and on the command line. */
public final class DraftActions {
  private DraftActions() {}

  public static String apply(Drafts drafts, Draft draft) throws IOException {
    try {
      drafts.apply(draft);
    } catch (IOException e) {
      throw new DeputyException(
          "Nothing was changed: " + e.getMessage() + ". Merge by hand from " + draft.path() + ".",
          e);
    }
    String left = ignored(drafts, draft);
    return "Applied to "
        + draft.checkout()
        + ", uncommitted."
        + (left.isEmpty()
            ? ""
            : " Some work was not copied "
                + left
                + ": take what you need from "
                + draft.path()
                + ".");
  }

  /** The ignored files that it holds, in brackets; empty if there are none. */
  public static String ignored(Drafts drafts, Draft draft) throws IOException {
    List<String> names = drafts.ignoredWork(draft);
    return names.isEmpty()
        ? ""
        : "("
            + Text.count(names.size(), "ignored file")
            + ": "
            + Text.line(String.join(", ", names), 120)
            + ")";
  }
}
