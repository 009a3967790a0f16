package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class CustomersExampleTest {
    private static final Path EXAMPLE = Path.of("../examples/customers");

    @Test
    void givesTheTableThatItsReadmeShows(@TempDir Path folder) throws IOException {
        Workspace workspace = new Workspace(folder);
        workspace.write("src/customers.sql", Files.readString(EXAMPLE.resolve("customers.sql")));

        for (String file : List.of("1.json", "2.json")) {
            workspace.write(
                    "landing/" + file, Files.readString(EXAMPLE.resolve("data").resolve(file)));
            workspace.succeeds();
        }

        List<String> shown = Files.readAllLines(EXAMPLE.resolve("README.md")).stream()
                .filter(line -> line.matches("\\| \\d.*"))
                .map(line ->
                        line.replaceAll("^\\| | \\|$", "").replace(" | ", ",").replace("NULL", "null"))
                .toList();
        assertThat(workspace.rows("SELECT * FROM customer_history ORDER BY id, __START_AT"))
                .map(row -> row.replaceAll("[\\[\\]\"]", ""))
                .hasSize(5)
                .isEqualTo(shown);
    }
}
