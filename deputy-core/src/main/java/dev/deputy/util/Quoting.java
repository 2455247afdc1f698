package dev.deputy.util;

import java.util.regex.Pattern;

/** Keeps text from a subagent or a command from passing for the runtime, or for another speaker. */
public final class Quoting {
  private static final Pattern TAG =
      Pattern.compile("(?i)<(?=\\s*/?\\s*(report|system|task-notification|message-from))");

  private static final Pattern SPEAKER =
      Pattern.compile(
          "(?im)^(?=[ \\t]*(human|user|assistant|system|status|files changed)[ \\t]*:)|(?=agentId:)");

  private Quoting() {}

  public static String escape(String text) {
    return SPEAKER.matcher(escapeTags(text)).replaceAll("\\\\").replace("\\agentId:", "agentId\\:");
  }

  public static String escapeTags(String text) {
    return TAG.matcher(text).replaceAll("&lt;");
  }

  /** The text as one word of a shell command. */
  public static String forShell(String text) {
    return "'" + text.replace("'", "'\\''") + "'";
  }
}
