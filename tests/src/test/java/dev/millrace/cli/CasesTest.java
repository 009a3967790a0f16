package dev.millrace.cli;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs the case files. Pick some with -Dcases=GLOB; those in cases/slow need the profile "full". */
class CasesTest {
    private static final Path CASES = Path.of("src/test/resources/cases");

    @TempDir
    Path folder;

    @TestFactory
    List<DynamicTest> quick() throws IOException {
        return casesIn(CASES);
    }

    @TestFactory
    @Tag("slow")
    List<DynamicTest> slow() throws IOException {
        return casesIn(CASES.resolve("slow"));
    }

    private List<DynamicTest> casesIn(Path cases) throws IOException {
        Map<String, Path> files = new TreeMap<>();
        try (DirectoryStream<Path> found =
                Files.newDirectoryStream(cases, System.getProperty("cases", "*") + ".case")) {
            found.forEach(file -> files.put(file.getFileName().toString().replace(".case", ""), file));
        }
        return files.entrySet().stream()
                .map(file -> DynamicTest.dynamicTest(file.getKey(), () -> play(file.getKey(), file.getValue())))
                .toList();
    }

    private void play(String name, Path file) throws IOException {
        Instant start = Instant.now();
        try {
            new Case(Files.createDirectory(folder.resolve(name))).play(Files.readString(file));
        } catch (AssertionError e) {
            throw new AssertionError(name + ".case, " + e.getMessage(), e);
        } finally {
            System.out.printf(
                    "%s took %d s%n",
                    name, Duration.between(start, Instant.now()).toSeconds());
        }
    }
}
