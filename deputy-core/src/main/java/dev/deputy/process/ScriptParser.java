package dev.deputy.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.deputy.process.Script.Clarity;
import dev.deputy.process.Script.Command;
import dev.deputy.process.Script.Word;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.treesitter.TSNode;
import org.treesitter.TSParser;
import org.treesitter.TSTree;
import org.treesitter.TreeSitterBash;

/**
 * Reads a command line with tree-sitter. Syntax that is not known to be inert lowers the script's
 * clarity.
 */
final class ScriptParser {
  private static final int MAX_LENGTH = 2_000_000;
  private static final int MAX_PARTS = 10_000;
  private static final int MAX_WORD = 100_000;
  private static final int MAX_DEPTH = 200;

  static {
    // The two tree-sitter jars share a package, so they cannot be modules and stay on the class
    // path.
    ScriptParser.class.getModule().addReads(ScriptParser.class.getClassLoader().getUnnamedModule());
  }

  private static final TSParser PARSER = new TSParser();
  private static final Set<String> INERT =
      Set.of(
          "program",
          "list",
          "pipeline",
          "subshell",
          "compound_statement",
          "redirected_statement",
          "negated_command",
          "if_statement",
          "elif_clause",
          "else_clause",
          "while_statement",
          "for_statement",
          "do_group",
          "command",
          "command_name",
          "command_substitution",
          "process_substitution",
          "word",
          "number",
          "string",
          "string_content",
          "raw_string",
          "concatenation",
          "simple_expansion",
          "variable_name",
          "special_variable_name",
          "comment",
          "variable_assignment",
          "file_redirect",
          "file_descriptor",
          "heredoc_redirect",
          "heredoc_start",
          "heredoc_body",
          "heredoc_content",
          "heredoc_end",
          "herestring_redirect");
  private static final Set<String> HARMLESS_VARIABLES =
      Set.of(
          "LANG",
          "LC_ALL",
          "TZ",
          "NO_COLOR",
          "FORCE_COLOR",
          "NODE_ENV",
          "CI",
          "TERM",
          "RUST_BACKTRACE",
          "RUST_LOG",
          "PYTHONUNBUFFERED");
  private static final Set<String> WRAPPERS =
      Set.of("timeout", "time", "nice", "nohup", "stdbuf", "command", "builtin", "noglob", "xargs");
  private static final Set<String> RUNNERS =
      Set.of(
          "sudo", "doas", "env", "exec", "watch", "setsid", "ionice", "flock", "find", "busybox",
          "coproc", "npx");
  private static final Set<String> SHELLS = Set.of("sh", "bash", "zsh", "dash", "eval", "trap");

  /** Characters and line joins that tree-sitter and bash split into words differently. */
  private static final Pattern DISPUTED =
      Pattern.compile(
          "[\\x00-\\x08\\x0B-\\x1F\\x7F]|[^ \\t]\\\\\\n\\S|(?:^|[ \\t\\n])\\\\[ \\t]|\\n\\\\");

  private static final Pattern SUBSTITUTION = Pattern.compile("`|\\$[(\\[{]");

  static {
    PARSER.setLanguage(new TreeSitterBash());
  }

  private final byte[] source;

  /** The source, with the text of quoted here-documents blanked. */
  private final byte[] code;

  private final List<Command> commands = new ArrayList<>();
  private final List<Script.Redirect> redirects = new ArrayList<>();
  private Clarity clarity = Clarity.PLAIN;
  private int loops;

  private ScriptParser(String line) {
    source = line.getBytes(UTF_8);
    code = source.clone();
  }

  static Script parse(String line) {
    var reader = new ScriptParser(line);

    if (line.length() <= MAX_LENGTH) {
      // The binding hands strings over as modified UTF-8, which would shift offsets after an emoji.
      String narrow =
          line.codePoints()
              .mapToObj(c -> c > 0xFFFF ? "____" : c == 0 ? "_" : Character.toString(c))
              .collect(joining());
      synchronized (PARSER) {
        try (TSTree tree = PARSER.parseString(null, narrow)) {
          if (tree.getRootNode().hasError()) {
            reader.lower(Clarity.UNPARSED);
          }
          reader.visit(tree.getRootNode(), 0);
        }
      }
    }
    if (line.length() > MAX_LENGTH || DISPUTED.matcher(new String(reader.code, UTF_8)).find()) {
      reader.lower(Clarity.UNPARSED);
    }
    return new Script(reader.commands, reader.redirects, reader.clarity);
  }

  private void lower(Clarity to) {
    clarity = to.compareTo(clarity) > 0 ? to : clarity;
  }

  private void visit(TSNode node, int depth) {
    if (depth > MAX_DEPTH || node.getNamedChildCount() > MAX_PARTS) {
      lower(Clarity.UNPARSED);
      return;
    }
    String type = node.getType();
    List<TSNode> children = children(node);
    switch (type) {
      case "command" -> command(children);
      case "declaration_command", "unset_command" ->
          commands.add(
              new Command(
                  Arrays.stream(text(node).split("\\s+"))
                      .map(each -> new Word(each, each, false))
                      .toList(),
                  true,
                  true));
      case "file_redirect" -> redirect(node, children);
      case "heredoc_redirect" -> children = heredoc(node, children);
      case "variable_assignment", "for_statement" -> {
        String name = text(children.getFirst());
        if (!HARMLESS_VARIABLES.contains(name)
            && (!name.matches("[a-z_][a-z0-9_]*") || name.endsWith("_proxy"))) {
          lower(Clarity.INTRICATE);
        }
      }
      case "command_substitution" -> {
        if (text(node).matches("(?s)\\$?`.*[\\\\`].*`")) {
          lower(Clarity.UNPARSED);
        }
      }
      case "compound_statement" -> {
        if (!text(node).startsWith("{")) {
          lower(Clarity.INTRICATE);
        }
      }
      case "comment" -> {
        if (node.getStartByte() > 0 && " \t\n;".indexOf(source[node.getStartByte() - 1]) < 0) {
          lower(Clarity.UNPARSED);
        }
      }
      case "word", "string_content", "heredoc_content", "heredoc_body", "regex" -> {
        if (children.isEmpty()
            && SUBSTITUTION.matcher(text(node).replaceAll("(?s)\\\\.", "")).find()) {
          lower(Clarity.UNPARSED);
        }
      }
      default -> {}
    }
    if (!INERT.contains(type) && !(type.equals("expansion") && text(node).matches("\\$\\{\\w+}"))) {
      lower(Clarity.INTRICATE);
    }
    int loop = type.equals("do_group") || type.equals("while_statement") ? 1 : 0;
    loops += loop;
    children.forEach(child -> visit(child, depth + 1));
    loops -= loop;
  }

  /** A quoted here-document is only text. In a bare one, tree-sitter misses some substitutions. */
  private List<TSNode> heredoc(TSNode node, List<TSNode> children) {
    if (!node.getChildByFieldName("argument").isNull()) {
      lower(Clarity.UNPARSED);
    }
    String start =
        children.stream()
            .filter(child -> child.getType().equals("heredoc_start"))
            .map(this::text)
            .findFirst()
            .orElse("");
    if (!start.matches("\\\\?[\\w.-]+|'[\\w. -]+'|\"[\\w. -]+\"")) {
      lower(Clarity.UNPARSED);
    }
    List<String> lines = text(node).lines().skip(1).map(String::strip).toList();
    if (lines.indexOf(start.replaceAll("['\"\\\\]", "")) != lines.size() - 1) {
      lower(Clarity.UNPARSED);
    }
    if (start.matches("['\"\\\\].*")) {
      children.stream()
          .filter(child -> child.getType().equals("heredoc_body"))
          .forEach(body -> Arrays.fill(code, body.getStartByte(), body.getEndByte(), (byte) '_'));
      return children.stream().filter(child -> !child.getType().equals("heredoc_body")).toList();
    }
    if (SUBSTITUTION.matcher(text(node)).find()) {
      lower(Clarity.INTRICATE);
    }
    return children;
  }

  private void redirect(TSNode node, List<TSNode> children) {
    List<TSNode> targets =
        children.stream().filter(child -> !child.getType().equals("file_descriptor")).toList();
    // In "git >/dev/null push", tree-sitter takes the argument for a second target.
    if (targets.size() > 1) {
      lower(Clarity.UNPARSED);
    }
    for (TSNode target : targets) {
      String operator =
          new String(
                  source, node.getStartByte(), target.getStartByte() - node.getStartByte(), UTF_8)
              .strip();
      Word word = word(target);
      boolean copiesDescriptor = operator.endsWith("&") && word.text().matches("\\d+|-");
      if (word.text().matches("/dev/(tcp|udp)/.*")) {
        lower(Clarity.INTRICATE);
      }
      if (!copiesDescriptor
          && !word.text().matches("/dev/(null|stdout|stderr)")
          && !target.getType().equals("process_substitution")) {
        redirects.add(new Script.Redirect(word, operator.contains(">")));
      }
    }
  }

  private void command(List<TSNode> children) {
    List<Word> words = new ArrayList<>();
    boolean altered = false;
    int end = -1;
    for (TSNode child : children) {
      if (child.getType().equals("variable_assignment")) {
        altered |= !HARMLESS_VARIABLES.contains(text(child).split("=")[0]);
      } else if (!child.getType().endsWith("_redirect")) {
        if (child.getStartByte() == end) {
          lower(Clarity.UNPARSED);
        } // one word to bash
        end = child.getEndByte();
        words.add(word(child));
      }
    }
    if (words.isEmpty()) {
      return;
    }
    // Builtins such as printf -v evaluate array subscripts, even quoted ones.
    if (words.stream().anyMatch(word -> word.text().matches("(?s)(-v)?\\w+\\[.*(\\$\\(|`).*"))
        || (loops > 0 && words.getFirst().text().equals("cd"))) {
      lower(Clarity.INTRICATE);
    }
    int start = 0;
    while (WRAPPERS.contains(words.get(start).text()) && skipWrapper(words, start) < words.size()) {
      commands.add(new Command(words.subList(start, words.size()), altered, true));
      boolean feedsArguments = words.get(start).text().equals("xargs");
      start = skipWrapper(words, start);
      if (feedsArguments) {
        words = Stream.concat(words.stream(), Stream.of(new Word("", null, false))).toList();
      }
    }
    var command = new Command(words.subList(start, words.size()), altered, false);
    commands.add(command);
    findHidden(command);
  }

  /**
   * Where the wrapped command starts; past the end if the wrapper has options that are not
   * understood.
   */
  private static int skipWrapper(List<Word> words, int at) {
    String wrapper = words.get(at).text();
    int next = at + 1;
    while (next < words.size()
        && Set.of("timeout", "nice", "stdbuf").contains(wrapper)
        && words.get(next).text().matches("-?\\d[\\d.]*[smhd]?|-[nk]|-[ioe]\\w+")) {
      next++;
    }
    return next < words.size() && words.get(next).text().startsWith("-") ? words.size() : next;
  }

  private void findHidden(Command command) {
    String program = command.program().substring(command.program().lastIndexOf('/') + 1);
    List<Word> words = command.words();
    for (int i = 1; i < Math.min(words.size(), 16); i++) {
      if (RUNNERS.contains(program) || WRAPPERS.contains(program)) {
        commands.add(new Command(words.subList(i, words.size()), true, true));
      }
      boolean isCode =
          program.equals("eval")
              || program.equals("trap")
              || words.get(i - 1).text().matches("-[a-z]*c");
      if (isCode
          && words.stream()
              .limit(i)
              .anyMatch(
                  word ->
                      SHELLS.contains(word.text().substring(word.text().lastIndexOf('/') + 1)))) {
        String code =
            program.equals("eval")
                ? new Command(command.arguments(), true, true).unquoted()
                : words.get(i).text();
        parse(code)
            .commands()
            .forEach(inner -> commands.add(new Command(inner.words(), true, true)));
        return;
      }
    }
  }

  /** Removes quotes as bash would. Any expansion but a glob leaves the value unknown. */
  private Word word(TSNode node) {
    String text = text(node);
    if (text.length() > MAX_WORD) {
      lower(Clarity.UNPARSED);
      return new Word(text, null, false);
    }
    var value = new StringBuilder();
    boolean glob = false;
    char quote = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == quote || (quote == 0 && (c == '\'' || c == '"'))) {
        quote = quote == 0 ? c : 0;
      } else if (quote == '\'') {
        value.append(c);
      } else if (c == '\\'
          && i + 1 < text.length()
          && (quote == 0 || "$`\"\\\n".indexOf(text.charAt(i + 1)) >= 0)) {
        i++;
        value.append(text.charAt(i) == '\n' ? "" : text.charAt(i));
      } else if (c == '`'
          || (c == '$'
              && !(quote != 0 && text.startsWith("\"", i + 1))
              && !text.substring(i + 1).matches("(?s)|[|)].*|\\\\\\|.*")
              && !text.matches("\"?([\\w ]*[ =:])?\\$\\?\"?"))
          || (quote == 0
              && (c == '('
                  || (c == '{' && text.substring(i).matches("(?s).*(,|\\.\\.).*"))
                  || (c == '~'
                      && (i == 0
                          ? !text.matches("~(/.*)?")
                          : "=:".indexOf(text.charAt(i - 1)) >= 0))))) {
        return new Word(text, null, false);
      } else {
        if (quote == 0 && Character.isWhitespace(c) && c < 0x80) {
          lower(Clarity.UNPARSED);
        }
        glob |= quote == 0 && "*?[".indexOf(c) >= 0;
        value.append(c);
      }
    }
    return new Word(text, value.toString(), glob);
  }

  private String text(TSNode node) {
    return new String(source, node.getStartByte(), node.getEndByte() - node.getStartByte(), UTF_8);
  }

  private static List<TSNode> children(TSNode node) {
    return IntStream.range(0, node.getNamedChildCount()).mapToObj(node::getNamedChild).toList();
  }
}
