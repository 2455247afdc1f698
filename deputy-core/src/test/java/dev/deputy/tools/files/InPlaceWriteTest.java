package dev.deputy.tools.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InPlaceWriteTest {
  @TempDir Path folder;

  /** The record is written by hand, since it is a stored format. */
  @ParameterizedTest
  @CsvSource({
    "NEW-old text, the old text",
    "NEW-TEXTtext, the old text",
    "NEW-TEXT, NEW-TEXT",
    "the old text, the old text",
    "their edit!!, their edit!!"
  })
  void recoveryUndoesOnlyAHalfDoneWrite(String found, String expected) throws IOException {
    Path file = Files.writeString(folder.resolve("a.txt"), found);
    try (var out = new DataOutputStream(Files.newOutputStream(folder.resolve("7.undo")))) {
      out.writeUTF(file.toString());
      out.writeInt(12);
      out.writeInt(8);
      out.writeBytes("the old text" + "NEW-TEXT");
    }
    FileChange.recover(folder);
    assertThat(file).hasContent(expected);
    assertThat(folder.resolve("7.undo")).doesNotExist();
  }
}
