package dev.deputy.worktree;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.process.Git;
import dev.deputy.stored.Draft;
import dev.deputy.util.Walk;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A draft's work as a patch, and that patch merged into the checkout. The user's index is never
 * written.
 */
record DraftChanges(Draft draft, Map<String, String> env) {
  private interface Work<T> {
    T with(Git git, Path scratch) throws IOException;
  }

  byte[] diff(boolean summary) throws IOException {
    var patch = new ByteArrayOutputStream();
    patch.write(ownFiles(summary ? "--shortstat" : "--binary"));
    patch.write(summary ? submoduleSummary().getBytes(UTF_8) : submodulePatch());
    return patch.toByteArray();
  }

  /** Merges three ways in an index of its own, so that a conflict changes no file. */
  void apply() throws IOException {
    byte[] own = ownFiles("--binary");

    inScratchIndex(
        draft.checkout(),
        (git, scratch) -> {
          Path patch = Files.write(scratch.resolve("patch"), own);
          git.run("read-tree", "HEAD");
          List<String> touched =
              names(git, "apply", "--allow-empty", "--numstat", "-z", patch.toString()).stream()
                  .map(line -> line.split("\t", 3)[2])
                  .toList();
          update(
              git,
              touched.stream()
                  .filter(
                      name -> !Files.isDirectory(draft.checkout().resolve(name), NOFOLLOW_LINKS))
                  .toList());
          String before = git.run("write-tree");
          Git.Done merge =
              git.attempt(
                  "apply",
                  "--cached",
                  "--3way",
                  "--allow-empty",
                  "--whitespace=nowarn",
                  patch.toString());
          if (merge.status() != 0) {
            List<String> conflicts =
                names(git, "diff-files", "-z", "--name-only", "--diff-filter=U");
            throw new IOException(
                conflicts.isEmpty()
                    ? Text.line(merge.errors(), 600)
                    : "the draft and your checkout changed the same lines of "
                        + String.join(", ", new TreeSet<>(conflicts)));
          }
          Map<Path, Path> incoming = new TreeMap<>();
          List<String> kept =
              names(
                  git,
                  "diff-index",
                  "--cached",
                  "-z",
                  "--name-only",
                  "--ignore-submodules=all",
                  "--diff-filter=d",
                  before);
          inBatches(git, List.of("checkout-index", "--prefix=" + scratch + "/merged/", "--"), kept);
          kept.forEach(
              name ->
                  incoming.put(
                      draft.checkout().resolve(name), scratch.resolve("merged").resolve(name)));
          for (String name : changedUnderSubmodules()) {
            if (Files.exists(draft.checkout().resolve(name), NOFOLLOW_LINKS)) {
              throw new IOException(name + ", in a submodule, differs in your checkout");
            }
            incoming.put(draft.checkout().resolve(name), draft.path().resolve(name));
          }
          new CheckoutUpdate(
                  draft.checkout(),
                  incoming,
                  names(
                          git,
                          "diff-index",
                          "--cached",
                          "-z",
                          "--name-only",
                          "--ignore-submodules=all",
                          "--diff-filter=D",
                          before)
                      .stream()
                      .map(draft.checkout()::resolve)
                      .collect(Collectors.toSet()))
              .carryOut();
          return true;
        });
  }

  /** The files under the base's submodules, which git's own status passes over. */
  List<String> underSubmodules() throws IOException {
    List<String> files = new ArrayList<>();
    for (String submodule : submodules(new Git(draft.path(), env), draft.base())) {
      files.addAll(filesBelow(submodule, false));
    }
    return files;
  }

  /** An inner repository counts as its files, since the checkout has none of its commits. */
  private byte[] ownFiles(String format) throws IOException {
    return inScratchIndex(
        draft.path(),
        (git, scratch) -> {
          git.run("read-tree", "HEAD");
          update(
              git,
              names(
                  new Git(draft.path(), env),
                  "ls-files",
                  "-z",
                  "--cached",
                  "--ignored",
                  "--exclude-standard"));
          List<String> known = submodules(git, draft.base());
          for (String added :
              submodules(git, "HEAD").stream().filter(name -> !known.contains(name)).toList()) {
            git.run("update-index", "--force-remove", "--", added);
          }
          List<String> inner = new ArrayList<>();
          for (String entry : names(git, "ls-files", "-z", "--others", "--exclude-standard")) {
            if (entry.endsWith("/")) {
              List<String> files = filesBelow(entry, true);
              update(git, files);
              inner.add(":(exclude,literal)" + entry);
            }
          }
          git.run(
              Stream.concat(Stream.of("add", "--all", "--", "."), inner.stream())
                  .toArray(String[]::new));
          return git.checked("diff-index", "--cached", format, draft.base()).bytes().toByteArray();
        });
  }

  private List<String> changedUnderSubmodules() throws IOException {
    List<String> changed = new ArrayList<>();
    for (String name : underSubmodules()) {
      Path theirs = draft.checkout().resolve(name);
      if (!Files.isRegularFile(theirs)
          || !Files.isRegularFile(draft.path().resolve(name))
          || Files.mismatch(theirs, draft.path().resolve(name)) >= 0) {
        changed.add(name);
      }
    }
    return changed;
  }

  private String submoduleSummary() throws IOException {
    int count = changedUnderSubmodules().size();
    return count == 0 ? "" : " " + Text.count(count, "file") + " under submodules";
  }

  /** They show as new files, since the base holds none of them. */
  private byte[] submodulePatch() throws IOException {
    var patch = new ByteArrayOutputStream();
    for (String name : changedUnderSubmodules()) {
      new Git(draft.path(), env)
          .attempt(
              "diff",
              "--no-index",
              "--binary",
              "--no-color",
              "--no-ext-diff",
              "--no-textconv",
              "--src-prefix=a/",
              "--dst-prefix=b/",
              "--",
              "/dev/null",
              name)
          .bytes()
          .write(patch);
    }
    return patch.toByteArray();
  }

  private List<String> filesBelow(String folder, boolean honourIgnores) throws IOException {
    return Walk.files(draft.path().resolve(folder), Integer.MAX_VALUE, honourIgnores, name -> true)
        .stream()
        .map(found -> draft.path().relativize(found.path()).toString())
        .toList();
  }

  private static List<String> submodules(Git git, String commit) throws IOException {
    return names(git, "ls-tree", "-r", "-z", commit).stream()
        .filter(entry -> entry.startsWith("160000"))
        .map(entry -> entry.split("\t", 2)[1])
        .toList();
  }

  /** Makes the index agree with these files. */
  private static void update(Git git, List<String> files) throws IOException {
    inBatches(git, List.of("update-index", "--add", "--remove", "--replace", "--"), files);
  }

  private static void inBatches(Git git, List<String> command, List<String> files)
      throws IOException {
    for (int from = 0; from < files.size(); from += 500) {
      git.run(
          Stream.concat(command.stream(), files.stream().skip(from).limit(500))
              .toArray(String[]::new));
    }
  }

  private static List<String> names(Git git, String... arguments) throws IOException {
    return Stream.of(git.checked(arguments).text().split("\0"))
        .filter(name -> !name.isEmpty())
        .toList();
  }

  private <T> T inScratchIndex(Path folder, Work<T> work) throws IOException {
    Path scratch = Files.createTempDirectory("deputy-index");
    try {
      Map<String, String> variables = new HashMap<>(env);
      variables.put("GIT_INDEX_FILE", scratch.resolve("index").toString());
      return work.with(new Git(folder, variables), scratch);
    } finally {
      Disk.deleteTree(scratch);
    }
  }
}
