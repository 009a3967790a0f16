package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An example that nothing runs would go stale. The scenario readme runs the README's own code. */
class ExamplesTest {
    private static final Path EXAMPLES = Path.of("../examples");

    static List<String> examples() throws IOException {
        try (Stream<Path> folders = Files.list(EXAMPLES)) {
            return folders.map(folder -> folder.getFileName().toString()).toList();
        }
    }

    @ParameterizedTest
    @MethodSource("examples")
    void aTestOrAScenarioRunsIt(String example) {
        Pattern use = Pattern.compile("examples/%1$s\\b|copyExample\\(\"%1$s\"".formatted(example));

        assertThat(Stream.of("src/test/java", "../e2e/scenarios")
                        .flatMap(folder -> FileUtils.listFiles(new File(folder), null, true).stream()))
                .anyMatch(file -> use.matcher(contentOf(file)).find());
    }
}
