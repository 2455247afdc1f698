package dev.deputy.tools.files;

import static java.util.stream.Collectors.joining;

import dev.deputy.base.Disk;
import dev.deputy.base.Text;
import dev.deputy.model.Block;
import dev.deputy.process.Job;
import dev.deputy.process.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * How a picture reaches one agent's model: as it is, or through tesseract if the model cannot see.
 *
 * @param env what tesseract inherits
 */
public record Sight(BooleanSupplier modelSees, Map<String, String> env) {
  private static final Duration LIMIT = Duration.ofSeconds(60);

  /** One pass for each script, since two in one pass garble Chinese. */
  private static final List<List<String>> SCRIPTS =
      List.of(List.of("pol", "eng"), List.of("chi_sim"));

  private record Reading(String text, double confidence) {}

  /** A page's longer side: the most that models take, or about 250 dots an inch. */
  int pixels() {
    return modelSees.getAsBoolean() ? 1568 : 3000;
  }

  Block show(Block picture) throws IOException, InterruptedException {
    if (!(picture instanceof Block.Image image) || modelSees.getAsBoolean()) {
      return picture;
    }
    Path folder = Files.createTempDirectory("deputy-ocr");
    try {
      List<String> installed =
          tesseract(folder, "--list-langs")
              .lines()
              .skip(1)
              .filter(line -> line.matches("\\w+") && !line.equals("osd"))
              .toList();
      Files.write(folder.resolve("page"), Base64.getDecoder().decode(image.data()));
      List<String> passes =
          SCRIPTS.stream()
              .map(script -> script.stream().filter(installed::contains).collect(joining("+")))
              .filter(languages -> !languages.isEmpty())
              .toList();
      Reading best = null;
      for (String languages : passes.isEmpty() ? installed.stream().limit(1).toList() : passes) {
        Reading reading = best != null && best.confidence > 88 ? best : read(folder, languages);
        best = best == null || reading.confidence > best.confidence ? reading : best;
      }
      return new Block.Words(
          best == null
              ? "[Not read: this model cannot see pictures, and tesseract is not installed. Install it, or use a model that sees.]"
              : "[This model cannot see pictures, so OCR read it, with a confidence of "
                  + Math.round(best.confidence)
                  + "%. It can misread digits: say so when you quote them.]\n"
                  + best.text);
    } finally {
      Disk.deleteTree(folder);
    }
  }

  private Reading read(Path folder, String languages) throws IOException, InterruptedException {
    String said =
        tesseract(
            folder,
            "page",
            "out",
            "-l",
            languages,
            "--psm",
            "6",
            "-c",
            "preserve_interword_spaces=1",
            "txt",
            "tsv");
    if (!Files.exists(folder.resolve("out.tsv"))) {
      throw new IOException("tesseract failed: " + Text.line(said, 300));
    }
    return new Reading(
        Files.readString(folder.resolve("out.txt")).strip(),
        Files.readAllLines(folder.resolve("out.tsv")).stream()
            .map(line -> line.split("\t"))
            .filter(fields -> fields.length == 12 && fields[0].equals("5"))
            .mapToDouble(fields -> Double.parseDouble(fields[10]))
            .average()
            .orElse(0));
  }

  private String tesseract(Path folder, String... arguments)
      throws IOException, InterruptedException {
    Path said = folder.resolve(Disk.randomId());
    Job job =
        Job.query(
            Stream.concat(Stream.of("env", "OMP_THREAD_LIMIT=1", "tesseract"), Stream.of(arguments))
                .toList(),
            folder,
            env,
            said,
            "ocr");
    if (job.await(LIMIT) == null) {
      job.kill();
      throw new IOException("tesseract took over a minute for one page.");
    }
    return Output.ends(said, 8000);
  }
}
