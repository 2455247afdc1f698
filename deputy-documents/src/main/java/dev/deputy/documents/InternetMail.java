package dev.deputy.documents;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.TextFile;
import dev.deputy.base.WebPages;
import dev.deputy.spi.Documents;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.james.mime4j.codec.DecodeMonitor;
import org.apache.james.mime4j.codec.DecoderUtil;
import org.apache.james.mime4j.dom.Entity;
import org.apache.james.mime4j.dom.Message;
import org.apache.james.mime4j.dom.Multipart;
import org.apache.james.mime4j.dom.SingleBody;
import org.apache.james.mime4j.dom.TextBody;
import org.apache.james.mime4j.message.DefaultMessageBuilder;
import org.apache.james.mime4j.stream.MimeConfig;

/** An .eml file. */
final class InternetMail {
  private final StringBuilder text = new StringBuilder();
  private final List<Documents.Attachment> attachments = new ArrayList<>();

  private InternetMail() {}

  static Documents.Content read(Path file) throws IOException {
    var parser = new DefaultMessageBuilder();
    parser.setMimeEntityConfig(MimeConfig.PERMISSIVE);
    var mail = new InternetMail();
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
      mail.message(parser.parseMessage(in));
    }
    return new Documents.Content(mail.text.toString().strip(), mail.attachments);
  }

  private void message(Message message) throws IOException {
    for (String name : List.of("From", "To", "Cc", "Date", "Subject")) {
      var field = message.getHeader().getField(name);
      if (field != null) {
        text.append(name)
            .append(": ")
            .append(DecoderUtil.decodeEncodedWords(field.getBody(), DecodeMonitor.SILENT))
            .append('\n');
      }
    }
    part(message);
  }

  private void part(Entity entity) throws IOException {
    String name =
        entity.getFilename() != null
            ? entity.getFilename()
            : entity.getHeader().getField("Content-Type")
                    instanceof org.apache.james.mime4j.dom.field.ContentTypeField type
                ? type.getParameter("name")
                : null;
    if (entity.getBody() instanceof Multipart parts) {
      // The last of several forms is the richest, and the one that a mail program shows.
      List<Entity> all = parts.getBodyParts();
      for (Entity part :
          parts.getSubType().equals("alternative")
              ? all.reversed().stream()
                  .filter(each -> !each.getMimeType().equals("text/calendar"))
                  .limit(1)
                  .toList()
              : all) {
        part(part);
      }
    } else if (entity.getBody() instanceof Message forwarded) {
      text.append("\n[A forwarded mail]\n");
      message(forwarded);
    } else if (entity.getBody() instanceof SingleBody body) {
      byte[] bytes;
      try (InputStream in = body.getInputStream()) {
        bytes = in.readAllBytes();
      }
      if (name == null && body instanceof TextBody) {
        Charset charset = requireNonNullElse(TextFile.labelled(entity.getCharset()), UTF_8);
        text.append('\n')
            .append(
                entity.getMimeType().equals("text/html")
                    ? WebPages.markdown(bytes, charset, "")
                    : new String(bytes, charset).replace("\r\n", "\n").strip())
            .append('\n');
      } else {
        attachments.add(
            new Documents.Attachment(
                name == null
                    ? entity.getMimeType().replace('/', '.')
                    : DecoderUtil.decodeEncodedWords(name, DecodeMonitor.SILENT),
                ByteBuffer.wrap(bytes)));
      }
    }
  }
}
