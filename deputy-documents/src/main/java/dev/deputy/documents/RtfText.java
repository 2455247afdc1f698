package dev.deputy.documents;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.deputy.documents.Runs.Look;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** An RTF file. Its writer stores each list number as it is shown. */
final class RtfText {
  private static final Set<String> SKIPPED =
      Set.of(
          "colortbl",
          "stylesheet",
          "info",
          "listtable",
          "listoverridetable",
          "nonshppict",
          "shprslt",
          "nonesttables",
          "sn",
          "sv",
          "tc",
          "xe",
          "result");
  private static final Map<String, String> ASIDES =
      Map.of(
          "footnote",
          "",
          "annotation",
          "A comment, not part of the text",
          "shptxt",
          "text box",
          "header",
          "Page header",
          "headerf",
          "Page header",
          "headerr",
          "Page header",
          "footer",
          "Page footer",
          "footerf",
          "Page footer",
          "footerr",
          "Page footer");

  /** The optional groups that hold something to show. */
  private static final Set<String> ENTERED =
      Set.of("shpinst", "shppict", "nesttableprops", "fldinst", "formfield");

  private static final Map<String, Look> SWITCHES =
      Map.of(
          "v",
          Look.HIDDEN,
          "strike",
          Look.STRUCK,
          "striked",
          Look.STRUCK,
          "super",
          Look.RAISED,
          "up",
          Look.RAISED,
          "sub",
          Look.LOWERED,
          "deleted",
          Look.DELETED,
          "revised",
          Look.INSERTED,
          "mvf",
          Look.DELETED,
          "mvt",
          Look.INSERTED);
  private static final Map<String, String> SIGNS =
      Map.ofEntries(
          Map.entry("tab", "\t"),
          Map.entry("line", "\n"),
          Map.entry("emdash", "—"),
          Map.entry("endash", "–"),
          Map.entry("bullet", "•"),
          Map.entry("lquote", "‘"),
          Map.entry("rquote", "’"),
          Map.entry("ldblquote", "“"),
          Map.entry("rdblquote", "”"),
          Map.entry("~", "\u00A0"),
          Map.entry("_", "-"),
          Map.entry("nestcell", "; "),
          Map.entry("nestrow", " ¶ "),
          Map.entry("emspace", " "),
          Map.entry("enspace", " "));
  private static final Map<Integer, Integer> CODE_PAGES =
      Map.of(
          0, 1252, 128, 932, 129, 949, 134, 936, 136, 950, 161, 1253, 162, 1254, 186, 1257, 204,
          1251, 238, 1250);

  /** Where text goes: the body, or a note or box inside it. */
  private static final class Story {
    final Lines lines;
    final String kind;
    final Runs runs = new Runs();
    final List<String> cells = new ArrayList<>();
    final List<EdgedRows.Cell> merges = new ArrayList<>();
    final EdgedRows table = new EdgedRows();
    String merge = "";
    boolean inTable;

    Story(Lines lines, String kind) {
      this.lines = lines;
      this.kind = kind;
    }

    void endParagraph() {
      table.endIn(lines);
      lines.paragraph(0, "", runs.take());
    }
  }

  /** What a group inherits, and may change for itself. */
  private static final class Group {
    final Set<Look> looks = new HashSet<>();
    Story story;
    String destination = "";
    int font = -1;
    int fallbackLength = 1;

    Group(Story story) {
      this.story = story;
    }

    Group inner() {
      var inner = new Group(story);
      inner.looks.addAll(looks);
      inner.destination = destination;
      inner.font = font;
      inner.fallbackLength = fallbackLength;
      return inner;
    }
  }

  private final byte[] source;
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private final Map<Integer, Integer> codePages = new HashMap<>();
  private final Map<Integer, String> fontNames = new HashMap<>();
  private final Map<String, Integer> formField = new HashMap<>();
  private int at;
  private int toSkip;
  private int codePage = 1252;

  private RtfText(byte[] source) {
    this.source = source;
  }

  static String read(byte[] source) throws IOException {
    var body = new Story(new Lines(), "");
    var reader = new RtfText(source);
    reader.at = 1;
    reader.group(new Group(body));
    body.endParagraph();
    return body.lines.text();
  }

  /** Reads to this group's closing brace. */
  private void group(Group group) throws IOException {
    boolean optional = false;
    while (at < source.length) {
      int c = source[at++] & 0xFF;
      if (c == '\\' && at + 2 < source.length && source[at] == '\'') {
        add(HexFormat.fromHexDigits(new String(source, at + 1, 2, ISO_8859_1)));
        at += 3;
      } else if (c == '\\' && at < source.length && "\\{}".indexOf(source[at]) >= 0) {
        add(source[at++]);
      } else if (c == '\\') {
        flush(group);
        optional = control(group, optional);
      } else if (c == '{') {
        flush(group);
        Group inner = group.inner();
        group(inner);
        close(inner, group);
      } else if (c == '}') {
        flush(group);
        toSkip = 0;
        return;
      } else if (c != '\r' && c != '\n') {
        add(c);
      }
    }
    throw new IOException("it ends early");
  }

  private void add(int b) {
    if (toSkip > 0) {
      toSkip--;
    } else {
      pending.write(b);
    }
  }

  private void flush(Group group) {
    if (pending.size() > 0) {
      int page = codePages.getOrDefault(group.font, codePage);
      String text =
          pending.toString(
              Charset.forName(
                  page == 65001
                      ? "UTF-8"
                      : page == 10000 ? "x-MacRoman" : (page < 874 ? "cp" : "windows-") + page));
      pending.reset();
      if (group.destination.equals("fonttbl")) {
        fontNames.merge(group.font, text.replace(";", "").strip(), String::concat);
      }
      show(text, group);
    }
  }

  private void show(String text, Group group) {
    if (group.destination.isEmpty()) {
      group.story.runs.add(Runs.inFont(text, fontNames.getOrDefault(group.font, "")), group.looks);
    }
  }

  /** Says whether it marks its group as optional. */
  private boolean control(Group group, boolean optional) {
    int start = at;
    while (at < source.length && Character.isLetter(source[at])) {
      at++;
    }
    if (at == start) {
      String sign = at < source.length ? Character.toString(source[at++] & 0xFF) : "";
      word(sign.isBlank() ? "par" : sign, 1, group);
      return sign.equals("*");
    }
    String word = new String(source, start, at - start, ISO_8859_1);
    for (start = at;
        at < source.length
            && (Character.isDigit(source[at]) || (at == start && source[at] == '-')); ) {
      at++;
    }
    String digits = new String(source, start, at - start, ISO_8859_1);
    int value = digits.matches("-?\\d{1,9}") ? Integer.parseInt(digits) : 1;
    at +=
        (at < source.length && source[at] == ' ' ? 1 : 0)
            + (word.equals("bin") ? Math.max(0, value) : 0);
    if (SKIPPED.contains(word)
        || (optional && !ENTERED.contains(word) && !ASIDES.containsKey(word))) {
      group.destination = "skipped";
    } else if (!group.destination.equals("skipped")) {
      word(word, value, group);
    }
    return false;
  }

  private void word(String word, int value, Group group) {
    Story story = group.story;
    switch (word) {
      case "ansicpg" -> codePage = value == 0 ? codePage : value;
      case "f", "deff" -> group.font = value;
      case "fcharset" ->
          codePages.put(
              group.font,
              value == 0 ? codePage : CODE_PAGES.getOrDefault(value, value == 2 ? 1252 : codePage));
      case "fonttbl", "fldinst", "formfield" -> group.destination = word;
      case "fftype", "ffres", "ffdefres" -> formField.put(word, value);
      case "pict", "object" -> {
        show("[a picture or an embedded file, not read]", group);
        group.destination = "skipped";
      }
      case "uc" -> group.fallbackLength = value;
      case "u" -> {
        show(String.valueOf((char) value), group);
        toSkip = group.fallbackLength;
      }
      case "plain" -> group.looks.clear();
      case "nosupersub" -> group.looks.removeAll(Set.of(Look.RAISED, Look.LOWERED));
      case "pard", "intbl" -> story.inTable = word.equals("intbl");
      case "par", "sect", "page" -> {
        if (story.inTable) {
          show(" ¶ ", group);
        } else if (group.destination.isEmpty()) {
          story.endParagraph();
        }
      }
      case "trowd" -> story.merges.clear();
      case "clvmrg", "clmrg" ->
          story.merge = word.equals("clmrg") ? Lines.MERGED_LEFT : Lines.MERGED_UP;
      case "cellx" -> {
        story.merges.add(new EdgedRows.Cell(story.merge, value));
        story.merge = "";
      }
      case "cell" -> story.cells.add(story.runs.take());
      case "row" -> {
        while (story.merges.size() < story.cells.size()) {
          story.merges.add(new EdgedRows.Cell("", 0));
        }
        story.table.add(
            IntStream.range(0, story.cells.size())
                .mapToObj(
                    i ->
                        story.merges.get(i).text().isEmpty()
                            ? new EdgedRows.Cell(story.cells.get(i), story.merges.get(i).right())
                            : story.merges.get(i))
                .toList());
        story.cells.clear();
      }
      default -> {
        Look look = SWITCHES.get(word);
        if (look != null && value != 0) {
          group.looks.add(look);
        } else if (look != null) {
          group.looks.remove(look);
        } else if (ASIDES.containsKey(word)) {
          group.story = new Story(story.lines.inner(), requireNonNull(ASIDES.get(word)));
          group.looks.clear();
          group.destination = "";

        } else {
          show(SIGNS.getOrDefault(word, ""), group);
        }
      }
    }
  }

  private void close(Group inner, Group outer) {
    if (inner.destination.equals("formfield") && !outer.destination.equals("formfield")) {
      int state = formField.getOrDefault("ffres", 25);
      outer.story.runs.add(
          formField.getOrDefault("fftype", 0) == 1
              ? Runs.tickBox((state == 25 ? formField.getOrDefault("ffdefres", 0) : state) == 1)
              : "",
          Set.of());
      formField.clear();
    }
    if (!inner.story.equals(outer.story)) {
      inner.story.endParagraph();
      String text = inner.story.lines.text();
      String kind = inner.story.kind;
      if (kind.startsWith("Page")) {
        outer.story.lines.aside(kind, text);
      } else if (!text.isBlank()) {
        outer.story.runs.add(
            kind.isEmpty() ? outer.story.lines.note(text) : "[" + kind + ": " + text + "]",
            Set.of());
      }
    }
  }
}
