package dev.deputy.cli.io;

import dev.deputy.base.Text;

/** Text for a page or an XML file. */
public final class Html {
  private Html() {}

  /** It stays text, also inside a double-quoted attribute. */
  public static String escape(String text) {
    return Text.visible(text)
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }
}
