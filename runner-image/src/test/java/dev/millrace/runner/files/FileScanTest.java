package dev.millrace.runner.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.runner.files.options.FileRead;
import dev.millrace.runner.spark.session.Sessions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the cases cannot set up: files cut into many splits, enough files for a job, and one that vanishes. */
class FileScanTest {
    @TempDir
    Path folder;

    private final SparkSession spark = Sessions.start(Map.of()).newSession();

    @Test
    void splitsOfCsvShareOneHeaderAndLoseNoRow() throws IOException {
        var random = new Random(7);
        var text = new StringBuilder("\uFEFFStock\r\nid,note\r\n");
        var expected = new ArrayList<String>();
        for (int id = 0; id < 300; id++) {
            String note = "x"
                    + random.ints(random.nextInt(8), 0, 6)
                            .mapToObj(i -> "a,\" é;".substring(i, i + 1))
                            .collect(Collectors.joining());
            String escaped = note.replace("\"", id % 2 == 0 ? "\"\"" : "\\\"");
            text.append(id).append(",\"").append(escaped).append("\"\r\n");
            expected.add(id + " " + note + " null");
        }
        Files.writeString(folder.resolve("1.csv"), text);
        spark.conf().set("spark.sql.files.maxPartitionBytes", "700");

        Dataset<Row> rows = open(Map.of("skipRows", "1"));

        assertThat(rows.rdd().getNumPartitions()).isGreaterThan(4);
        assertThat(rows.collectAsList()).map(row -> row.mkString(" ")).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void manyFilesAreSurveyedByAJobThatNamesABadOne() throws IOException {
        for (int id = 0; id < 80; id++) {
            Files.writeString(folder.resolve(id + ".json"), id == 41 ? "{\"id\":0.5,\"late\":true}" : "{\"id\":1}");
        }
        assertThat(open(Map.of()).schema().simpleString())
                .isEqualTo("struct<id:double,late:boolean,_rescued_data:string>");

        Files.writeString(folder.resolve("57.json"), "{\n\"id\":1\n}");
        assertThatThrownBy(() -> open(Map.of())).hasMessageContainingAll("57.json", "multiLine");
    }

    @Test
    void aFileThatVanishesAfterListingIsSkippedOnlyIfAsked() throws IOException {
        Files.writeString(folder.resolve("1.json"), "{\"id\":1}");
        Path gone = Files.writeString(folder.resolve("2.json"), "{\"id\":2}");
        Dataset<Row> strict = open(Map.of());
        Dataset<Row> lenient = open(Map.of("ignoreMissingFiles", "true"));
        Files.delete(gone);

        assertThat(lenient.collectAsList()).map(row -> row.getLong(0)).containsExactly(1L);
        assertThatThrownBy(strict::collectAsList).rootCause().hasMessageContainingAll("2.json", "ignoreMissingFiles");
    }

    private Dataset<Row> open(Map<String, String> options) {
        var read = new FileRead(folder.toString(), options, FileRead.Spelling.READ_FILES, false);
        return new FileInputs(note -> {}).open(spark, read, null);
    }
}
