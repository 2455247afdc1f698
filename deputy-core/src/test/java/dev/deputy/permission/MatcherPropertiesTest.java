package dev.deputy.permission;

import static org.assertj.core.api.Assertions.assertThat;

import dev.deputy.base.Disk;
import dev.deputy.base.Host;
import dev.deputy.base.Json;
import dev.deputy.tool.Effect;
import dev.deputy.util.Glob;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class MatcherPropertiesTest {
  private static final Path PROJECT = Path.of("/nowhere/project");
  private static final Rule.Anchors ANCHORS = new Rule.Anchors(PROJECT, PROJECT, null);
  private static final WorkingFolder PLACE =
      new WorkingFolder(PROJECT, new Host(Map.of(), null, null, Clock.systemUTC()), null);

  private static Action bash(String line) {
    return Action.of("Bash", Json.object("command", line), new Effect.Runs(line), PLACE);
  }

  /** Ways to bury one command in a larger line. */
  @Provide
  Arbitrary<String> buried() {
    Arbitrary<String> wrappers =
        Arbitraries.of(
            "ls && %s",
            "%s || true",
            "ls; %s",
            "ls | %s",
            "( %s )",
            "{ %s; }",
            "echo $( %s )",
            "cat <( %s )",
            "if true; then %s; fi",
            "for x in 1; do %s; done",
            "ls\n%s",
            "X=$( %s )",
            "echo \"$( %s )\"");
    return Combinators.combine(
            Arbitraries.of(
                "rm x",
                "/bin/rm x",
                "'rm' x",
                "r\\m x",
                "timeout 5 rm x",
                "env A=1 rm x",
                "sh -c 'rm x'",
                "xargs rm x",
                "command rm x"),
            wrappers.list().ofMaxSize(3))
        .as(
            (command, layers) ->
                layers.stream().reduce(command, (inner, layer) -> layer.replace("%s", inner)));
  }

  @Property(seed = "3", tries = 400)
  void aDeniedCommandIsCaughtWhereverItSits(@ForAll("buried") String line) {
    assertThat(bash(line).isCaughtBy(new Rule("Bash(rm *)", "test", ANCHORS, true)))
        .as(line)
        .isTrue();
  }

  @Property(seed = "4", tries = 400)
  void aLineThatRemovesIsNeitherReadOnlyNorCoveredByOtherRules(@ForAll("buried") String line) {
    assertThat(bash(line).isReadOnly()).as(line).isFalse();
    assertThat(
            new ToolList(
                    List.of("Bash(ls *)", "Bash(echo *)", "Bash(cat *)", "Bash(true)"),
                    List.of(),
                    ANCHORS)
                .covers(bash(line)))
        .as(line)
        .isFalse();
  }

  @Property(seed = "5", tries = 500)
  void aLineWithARedirectionToAFileIsNeverReadOnly(
      @ForAll
          @Chars({'l', 's', ' ', ';', '|', '&', '(', ')', '$', '`', '{', '}'})
          @StringLength(max = 8)
          String noise) {
    assertThat(bash("ls " + noise + " > out").isReadOnly()).isFalse();
  }

  @Property(seed = "6")
  void wildcardsAgreeWithARegularExpression(
      @ForAll @Chars({'a', 'b', '*'}) @StringLength(max = 6) String pattern,
      @ForAll @Chars({'a', 'b'}) @StringLength(max = 7) String text) {
    assertThat(Wildcard.matches(pattern, text)).isEqualTo(text.matches(pattern.replace("*", ".*")));
  }

  @Provide
  Arbitrary<String> paths() {
    return Arbitraries.of("secret", "open", "..", ".", "secrets")
        .list()
        .ofMinSize(1)
        .ofMaxSize(6)
        .map(parts -> String.join("/", parts));
  }

  @Property(seed = "7")
  void pathRulesAndScopesFollowWhereAPathLeads(@ForAll("paths") String path) {
    Path leads = PROJECT.resolve(path).resolve("file").normalize();
    Action write =
        Action.of(
            "Write",
            Json.object(),
            new Effect.Writes(PROJECT.resolve(path).resolve("file")),
            PLACE);
    boolean inside = leads.startsWith(PROJECT.resolve("secret"));
    assertThat(
            Rules.catching(List.of(new Rule("Write(./secret/**)", "test", ANCHORS, true)), write)
                != null)
        .isEqualTo(inside);
    assertThat(
            new WriteScope("test", PROJECT, List.of("secret/**"), PLACE.host())
                .allows(Disk.real(PROJECT.resolve(path).resolve("file"))))
        .isEqualTo(inside);
  }

  @Provide
  Arbitrary<String> globs() {
    return Arbitraries.of("a", "b", "*", "?", "/", "[ab]", "{a,bb}", ".")
        .list()
        .ofMinSize(1)
        .ofMaxSize(5)
        .map(parts -> String.join("", parts))
        .filter(glob -> !glob.contains("**"));
  }

  @Property(seed = "8")
  void globsAgreeWithTheJdk(
      @ForAll("globs") String glob,
      @ForAll @Chars({'a', 'b', '/', '.'}) @StringLength(min = 1, max = 4) String text) {
    Path path = Path.of(text);
    assertThat(Glob.of(glob).matches(path.toString()))
        .isEqualTo(FileSystems.getDefault().getPathMatcher("glob:" + glob).matches(path));
  }
}
