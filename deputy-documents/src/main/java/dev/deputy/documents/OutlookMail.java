package dev.deputy.documents;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.deputy.base.WebPages;
import dev.deputy.spi.Documents;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.poi.hsmf.MAPIMessage;
import org.apache.poi.hsmf.datatypes.AttachmentChunks;
import org.apache.poi.hsmf.exceptions.ChunkNotFoundException;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;
import org.jspecify.annotations.Nullable;

/** An .msg file. */
final class OutlookMail {
  private final StringBuilder text = new StringBuilder();
  private final List<Documents.Attachment> attachments = new ArrayList<>();

  private OutlookMail() {}

  static Documents.Content read(Path file) throws IOException {
    var mail = new OutlookMail();
    try (var message = new MAPIMessage(new POIFSFileSystem(file.toFile(), true))) {
      mail.add(message);
    } catch (ChunkNotFoundException e) {
      throw new IOException(e.getMessage(), e);
    }
    return new Documents.Content(mail.text.toString().strip(), mail.attachments);
  }

  private void add(MAPIMessage message) throws IOException, ChunkNotFoundException {
    message.setReturnNullOnMissingChunk(true);
    if (message.has7BitEncodingStrings()) {
      message.guess7BitEncoding();
    }
    field("From", message.getDisplayFrom());
    field("To", message.getDisplayTo());
    field("Cc", message.getDisplayCC());
    field(
        "Date",
        message.getMessageDate() == null ? null : message.getMessageDate().toInstant().toString());
    field("Subject", message.getSubject());
    String html = message.getHtmlBody();
    String plain = message.getTextBody();
    String rich = html == null && plain == null ? message.getRtfBody() : null;
    text.append('\n')
        .append(
            html != null && (plain == null || html.indexOf('\uFFFD') < 0)
                ? WebPages.markdown(html.getBytes(UTF_8), UTF_8, "")
                : rich != null
                    ? RtfText.read(rich.getBytes(ISO_8859_1))
                    : requireNonNullElse(plain, "").replace("\r\n", "\n").strip())
        .append('\n');
    for (AttachmentChunks attached : message.getAttachmentFiles()) {
      var name =
          attached.getAttachLongFileName() != null
              ? attached.getAttachLongFileName()
              : attached.getAttachFileName();
      if (attached.isEmbeddedMessage()) {
        text.append("\n[A forwarded mail]\n");
        add(attached.getEmbeddedMessage());
      } else {
        attachments.add(
            new Documents.Attachment(
                name == null ? "attachment" : name.getValue(),
                ByteBuffer.wrap(
                    requireNonNullElse(attached.getEmbeddedAttachmentObject(), new byte[0]))));
      }
    }
  }

  private void field(String name, @Nullable String value) {
    if (value != null && !value.isBlank()) {
      text.append(name).append(": ").append(value).append('\n');
    }
  }
}
