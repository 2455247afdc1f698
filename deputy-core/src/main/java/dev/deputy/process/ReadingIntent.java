package dev.deputy.process;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Whether a command is meant only to read. Unlike {@link ReadOnly}, it proves nothing: a sandbox
 * holds the command to it.
 */
public final class ReadingIntent {
  /** Each program, with a pattern for the arguments that show a wish to change something. */
  private static final Map<String, String> WRITING_ARGUMENTS =
      table(
          """
      cat head tail cut nl tac rev comm cmp diff stat df du wc ls file realpath readlink grep egrep fgrep rg cd pwd:
      echo printf true false test [ : seq sleep tr basename dirname which type whoami id uname nproc expr read:
      jq column od hexdump strings paste join fold fmt expand zcat zgrep bc md5sum sha1sum sha256sum sha512sum cksum base64:
      sed yq: -[a-zA-Z]*i.*|--in-?place.*
      sort tree iconv: -[a-zA-Z]*o.*|--output.*
      awk gawk mawk: (?s).*(system *\\(|print[^;}]*[>|] *").*|-i.*
      find: -(delete|ok.*|fprint.*|fls)
      xxd: -r.*
      date: -s.*|--set.*
      git: --output.*
      """);

  private static final String TELLS_VERSION =
      "node|npm|python3?|pip3?|java|javac|go|rustc|gcc|clang|make|git|ruby|perl|php|bash";
  private static final String GIT_LISTINGS =
      "(branch|tag)( (-[arvl]+|--(list|all|remotes|show-current|sort=\\S+|format=\\S+)|--(contains|merged|no-merged|points-at)( \\S+)?))*"
          + "|(branch|tag) (-l|--list) [^-]\\S*|remote( -v| get-url \\S+)?|config( --local| --global)? (--get\\S* \\S+|-l|--list)"
          + "|reflog( show| -.*)?|stash (list|show).*|worktree list|(for-each-ref|show-ref|name-rev|check-ignore|count-objects)( .*)?";

  private ReadingIntent() {}

  private static Map<String, String> table(String rows) {
    Map<String, String> table = new HashMap<>();
    for (String row : rows.lines().toList()) {
      int end = row.endsWith(":") ? row.length() - 1 : row.indexOf(": ");
      Stream.of(row.substring(0, end).split(" "))
          .forEach(program -> table.put(program, row.substring(end + 1).strip()));
    }
    return table;
  }

  public static boolean is(Script.Command command) {
    return ReadOnly.is(command) || is(command.words().stream().map(Script.Word::text).toList());
  }

  private static boolean is(List<String> words) {
    if (words.isEmpty()) {
      return false;
    }
    String program = words.getFirst();
    List<String> arguments = words.subList(1, words.size());
    if (program.matches(TELLS_VERSION)
        && String.join(" ", arguments).matches("--?version|version|-V")) {
      return true;
    }
    String writing = WRITING_ARGUMENTS.get(program);
    boolean reads =
        writing != null
            && (writing.isEmpty()
                || arguments.stream().noneMatch(argument -> argument.matches(writing)));
    return switch (program) {
      case "command" -> !arguments.isEmpty() && arguments.getFirst().matches("-[vV]");
      case "xargs" ->
          !arguments.contains("xargs")
              && is(arguments.stream().dropWhile(word -> word.matches("-.*|\\d+|\\{}")).toList());
      case "find" ->
          reads
              && IntStream.range(0, arguments.size())
                  .filter(at -> arguments.get(at).startsWith("-exec"))
                  .allMatch(
                      at ->
                          is(
                              arguments.stream()
                                  .skip(at + 1L)
                                  .takeWhile(word -> !word.matches("[;+]|find"))
                                  .toList()));
      case "git" -> reads && isGitQuery(arguments);
      default -> reads;
    };
  }

  private static boolean isGitQuery(List<String> arguments) {
    List<String> rest = arguments.stream().dropWhile("--no-pager"::equals).toList();
    return !rest.isEmpty()
        && (ReadOnly.GIT_QUERIES.contains(rest.getFirst())
            || (rest.size() < 20 && String.join(" ", rest).matches(GIT_LISTINGS)));
  }
}
