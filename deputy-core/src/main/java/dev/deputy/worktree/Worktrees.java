package dev.deputy.worktree;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.DeputyException;
import dev.deputy.base.Disk;
import dev.deputy.base.Json;
import dev.deputy.base.Text;
import dev.deputy.base.TextFile;
import dev.deputy.event.AgentInfo;
import dev.deputy.process.Git;
import dev.deputy.stored.Draft;
import dev.deputy.stored.Drafts;
import dev.deputy.util.Mutex;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.eclipse.jgit.ignore.IgnoreNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Creates, reviews and removes drafts. Nothing is removed on its own unless git confirms that it is
 * untouched.
 */
public record Worktrees(Map<String, String> env) implements Drafts {
  /** Git does not guard its list of worktrees against changes made at the same time. */
  private static final Mutex LIST_LOCK = new Mutex();

  private interface Step {
    void run() throws IOException;
  }

  /**
   * The agent's draft: the one that it left, or a new one from the current commit of this folder.
   */
  public Draft open(Path sessionFolder, Path folder, String session, AgentInfo agent)
      throws IOException {
    String id = agent.id();
    Path source = Disk.repositoryRoot(folder);
    if (source == null) {
      throw new DeputyException(
          "isolation: worktree needs a git repository, and "
              + folder
              + " is not in one. Run git init and commit, or remove the isolation.");
    }
    Path checkout = requireNonNullElse(Disk.repositoryRoot(sessionFolder), source);
    Optional<Draft> left =
        list(checkout).stream().filter(draft -> draft.id().equals(id)).findFirst();
    if (left.isPresent() && !left.get().session().equals(session)) {
      throw new DeputyException(
          "Its draft belongs to the session " + left.get().session() + ". Resume it there.");
    }
    if (left.isPresent()) {
      return intact(left.get());
    }
    var git = new Git(source, env);
    Git.Done head = git.attempt("rev-parse", "--verify", "HEAD");
    if (head.status() != 0) {
      throw new DeputyException(
          "isolation: worktree needs a commit to start from. Commit something in "
              + source
              + " first.");
    }
    Path home = checkout.resolve(Draft.FOLDER);
    if (!Disk.real(home).equals(home)) {
      throw new DeputyException(
          home
              + " lies behind a symbolic link, so a worktree there could not be confined. Make it a real folder.");
    }
    var draft =
        new Draft(
            id,
            session,
            agent.name(),
            agent.description(),
            checkout,
            head.text().strip(),
            !git.run("status", "--porcelain").isEmpty(),
            Map.of());
    try {
      return create(draft, git);
    } catch (IOException | RuntimeException e) {
      try {
        discard(draft);
      } catch (IOException too) {
        e.addSuppressed(too);
      }
      throw e;
    }
  }

  private Draft create(Draft draft, Git git) throws IOException {
    exclusively(
        draft.checkout(),
        () -> {
          // With no record, a worktree here is one that a crash left half made. No agent has worked
          // in it.
          if (Files.exists(draft.path())) {
            git.attempt("worktree", "remove", "--force", "--force", draft.path().toString());
          }
          git.run(
              "worktree",
              "add",
              "--no-checkout",
              "-B",
              draft.branch(),
              draft.path().toString(),
              draft.base());
        });
    new Git(draft.path(), env).run("reset", "--hard", "--quiet");
    var ready =
        new Draft(
            draft.id(),
            draft.session(),
            draft.agent(),
            draft.task(),
            draft.checkout(),
            draft.base(),
            draft.dirty(),
            copyIncluded(git, draft.path()));
    Disk.replace(recordOf(ready), Json.write(ready).getBytes(UTF_8));
    return ready;
  }

  /** Without its own .git, git commands in the folder would reach the main checkout. */
  private static Draft intact(Draft draft) {
    if (!draft.exists()) {
      throw new DeputyException(
          "The worktree "
              + draft.path()
              + " has been removed. Any commits are on the branch "
              + draft.branch()
              + ".");
    }
    return draft;
  }

  @Override
  public List<String> ignoredWork(Draft draft) throws IOException {
    List<String> names = new ArrayList<>();
    for (String name : ignoredFiles(new Git(intact(draft).path(), env))) {
      if (!fingerprint(draft.path().resolve(name)).equals(draft.included().get(name))) {
        names.add(name);
      }
    }
    return names;
  }

  private static void exclusively(Path checkout, Step step) throws IOException {
    LIST_LOCK.hold(
        () -> {
          // The file that hides drafts from git also serves as the lock between processes.
          try (var ignore =
              new RandomAccessFile(
                  Files.createDirectories(checkout.resolve(Draft.FOLDER))
                      .resolve(".gitignore")
                      .toFile(),
                  "rw")) {
            if (ignore.length() == 0) {
              ignore.writeBytes("*\n");
            }
            ignore.getChannel().lock();
            step.run();
            return true;
          }
        });
  }

  private static Map<String, String> copyIncluded(Git git, Path target) throws IOException {
    Path list = git.folder().resolve(".worktreeinclude");
    Map<String, String> copied = new TreeMap<>();
    if (!Files.isRegularFile(list)) {
      return copied;
    }
    var wanted = new IgnoreNode();
    wanted.parse(new ByteArrayInputStream(TextFile.read(list, 1 << 20).text().getBytes(UTF_8)));
    for (String name : ignoredFiles(git)) {
      boolean named =
          Stream.iterate(Path.of(name), Objects::nonNull, Path::getParent)
              .map(path -> wanted.checkIgnored(path.toString(), !path.toString().equals(name)))
              .filter(Objects::nonNull)
              .findFirst()
              .orElse(false);
      if (named
          && !name.startsWith(Draft.FOLDER)
          && Files.isRegularFile(git.folder().resolve(name), NOFOLLOW_LINKS)) {
        Files.createDirectories(requireNonNull(target.resolve(name).getParent()));
        copied.put(
            name,
            fingerprint(
                Files.copy(
                    git.folder().resolve(name),
                    target.resolve(name),
                    StandardCopyOption.COPY_ATTRIBUTES)));
      }
    }
    return copied;
  }

  private static List<String> ignoredFiles(Git git) throws IOException {
    return Arrays.stream(
            git.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard").split("\0"))
        .filter(name -> !name.isEmpty())
        .toList();
  }

  private static String fingerprint(Path file) throws IOException {
    return Files.size(file) + " " + Files.getLastModifiedTime(file);
  }

  /** What git must write to commit on the draft's branch. */
  public List<Path> gitFolders(Draft draft) throws IOException {
    Path common =
        Path.of(
            new Git(draft.checkout(), env)
                .run("rev-parse", "--path-format=absolute", "--git-common-dir"));
    return Stream.of(
            "objects",
            "worktrees/" + draft.id(),
            "refs/heads/deputy/" + draft.id(),
            "logs/refs/heads/deputy/" + draft.id())
        .map(common::resolve)
        .toList();
  }

  /** How much of the draft is committed, in words. */
  public String progress(Draft draft) {
    try {
      var git = new Git(intact(draft).path(), env);
      long commits = Long.parseLong(git.run("rev-list", "--count", draft.base() + "..HEAD"));
      return commits == 0
          ? "not committed"
          : Text.count(commits, "commit")
              + (git.run("status", "--porcelain").isEmpty()
                  ? ""
                  : ", and changes that are not committed");
    } catch (IOException | DeputyException e) {
      return "git cannot tell what is committed";
    }
  }

  /**
   * Removes the draft if nothing in it is changed, committed or created, ignored files included.
   */
  public boolean removeIfUntouched(Draft draft) {
    try {
      var git = new Git(draft.path(), env);
      if (!git.run("status", "--porcelain", "--untracked-files=all", "--ignore-submodules=none")
              .isEmpty()
          || !git.run("rev-parse", "HEAD", draft.branch()).lines().allMatch(draft.base()::equals)
          || !git.run("reflog", "--format=%H").lines().allMatch(draft.base()::equals)) {
        return false;
      }
      if (!draft.exists()
          || !ignoredWork(draft).isEmpty()
          || !new DraftChanges(draft, env).underSubmodules().isEmpty()) {
        return false;
      }
      discard(draft);
      return true;
    } catch (IOException unconfirmed) {
      return false;
    }
  }

  @Override
  public List<Draft> list(Path folder) {
    Path checkout = requireNonNullElse(Disk.repositoryRoot(folder), folder);
    List<Draft> drafts = new ArrayList<>();
    for (Path file : Disk.list(checkout.resolve(Draft.FOLDER))) {
      if (Disk.name(file).matches("\\w+\\.json")) {
        // The place comes from where the record is, so that a moved or planted one cannot point
        // elsewhere.
        ObjectNode record =
            Json.parseConfig(readIfThere(file), file.toString())
                .put("checkout", checkout.toString())
                .put("id", Disk.name(file).replace(".json", ""));
        if (Json.text(record, "base").matches("[0-9a-f]{40,64}")) {
          drafts.add(Json.read(record, Draft.class));
        }
      }
    }
    return drafts;
  }

  /** Another agent may remove its draft at any moment. */
  private static String readIfThere(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException gone) {
      return "";
    }
  }

  @Override
  public byte[] diff(Draft draft, boolean summary) throws IOException {
    return new DraftChanges(intact(draft), env).diff(summary);
  }

  @Override
  public void apply(Draft draft) throws IOException {
    new DraftChanges(intact(draft), env).apply();
  }

  @Override
  public void discard(Draft draft) throws IOException {
    var git = new Git(draft.checkout(), env);
    exclusively(
        draft.checkout(),
        () -> {
          if (draft.exists()) {
            git.run("worktree", "remove", "--force", draft.path().toString());
          }
          git.attempt("branch", "-D", draft.branch());
          Files.deleteIfExists(recordOf(draft));
        });
  }

  private static Path recordOf(Draft draft) {
    return draft.checkout().resolve(Draft.FOLDER).resolve(draft.id() + ".json");
  }
}
