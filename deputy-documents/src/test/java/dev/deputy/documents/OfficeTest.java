package dev.deputy.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.deputy.event.Event;
import dev.deputy.testkit.ScriptedModel;
import dev.deputy.testkit.Workbench;
import dev.deputy.tool.PermissionMode;
import dev.deputy.tool.ToolResult;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;
import org.apache.pdfbox.pdmodel.PDPageContentStream;
import org.apache.pdfbox.pdmodel.font.PDType1Font;
import org.apache.pdfbox.pdmodel.font.Standard14Fonts;
import org.junit.jupiter.api.AutoClose;

/** Tests that go through the file tools. */
abstract class OfficeTest {
  @AutoClose final Workbench bench = new Workbench();

  /** Each is a tool's name and then its input, and all are one agent's. */
  List<ToolResult> calls(Object... toolsAndInputs) throws InterruptedException {
    var model = new ScriptedModel();
    for (int i = 0; i < toolsAndInputs.length; i += 2) {
      @SuppressWarnings("unchecked")
      var input = (Map<String, ?>) toolsAndInputs[i + 1];
      model.agent("main").calls((String) toolsAndInputs[i], input);
    }
    model.agent("main").says("ok");
    int before = bench.events(Event.Answered.class).size();
    bench.run(bench.builder().model(model).permissionMode(PermissionMode.ACCEPT_EDITS), "Go");
    return bench.events(Event.Answered.class).stream()
        .skip(before)
        .map(Event.Answered::result)
        .toList();
  }

  ToolResult call(String tool, Map<String, ?> input) throws InterruptedException {
    return calls(tool, input).getFirst();
  }

  /** Without line numbers. */
  String read(String file) throws InterruptedException {
    return call("Read", Map.of("file_path", file)).text().replaceAll("(?m)^\\d+\t", "");
  }

  void zip(String name, String... namesAndTexts) throws IOException {
    try (var zip = new ZipOutputStream(Files.newOutputStream(bench.path(name)))) {
      for (int i = 0; i < namesAndTexts.length; i += 2) {
        zip.putNextEntry(new ZipEntry(namesAndTexts[i]));
        zip.write(namesAndTexts[i + 1].getBytes(UTF_8));
      }
    }
  }

  /** One page, from lines of "x y size text". */
  void pdf(String name, boolean scan, String... placed) throws IOException {
    try (var document = new PDDocument()) {
      var page = new PDPage();
      document.addPage(page);
      try (var content = new PDPageContentStream(document, page)) {
        if (scan) {
          content.drawImage(
              org.apache.pdfbox.pdmodel.graphics.image.LosslessFactory.createFromImage(
                  document, new BufferedImage(80, 110, BufferedImage.TYPE_BYTE_GRAY)),
              0,
              0,
              612,
              792);
        }
        for (String line : placed) {
          String[] parts = line.split(" ", 4);
          content.beginText();
          content.setFont(
              new PDType1Font(Standard14Fonts.FontName.HELVETICA), Float.parseFloat(parts[2]));
          content.newLineAtOffset(Float.parseFloat(parts[0]), Float.parseFloat(parts[1]));
          content.showText(parts[3]);
          content.endText();
        }
      }
      document.save(bench.path(name).toFile());
    }
  }
}
