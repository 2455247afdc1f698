package dev.deputy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The outside programs that tests run. */
final class Programs {
  static final Path ROOT = Path.of(System.getProperty("deputy.root"));
  private static final Path NODE = ROOT.resolve("deputy-cli/src/test/node");

  private Programs() {}

  /** Skips the test on a machine without the program, except in CI, which installs them all. */
  static void require(String program) {
    boolean found =
        Stream.of(System.getenv("PATH").split(":"))
            .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
    assumeTrue(found || System.getenv("DEPUTY_CI") != null, program + " is not installed");
  }

  /** A file beside the npm packages, which are installed on first use. */
  static synchronized String node(String file) throws Exception {
    require("npm");
    if (!Files.exists(NODE.resolve("node_modules/.package-lock.json"))) {
      output(new ProcessBuilder("npm", "ci").directory(NODE.toFile()));
    }
    return NODE.resolve(file).toString();
  }

  /** What a program prints. It must succeed. */
  static String output(ProcessBuilder program) throws Exception {
    Process process = program.redirectErrorStream(true).start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
