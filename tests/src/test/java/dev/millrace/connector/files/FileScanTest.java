package dev.millrace.connector.files;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.connector.api.ReadContext;
import dev.millrace.connector.files.options.FileRead;
import dev.millrace.engine.execution.Sessions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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

        Dataset<Row> rows = open(Map.of());

        assertThat(rows.rdd().getNumPartitions()).isGreaterThan(4);
        assertThat(rows.collectAsList()).map(row -> row.mkString(" ")).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void aLargeFileIsSplitUnlessARecordAnywhereInItSpansLines() throws IOException {
        spark.conf().set("spark.sql.files.maxPartitionBytes", "700");
        String csv = lines("%d;\"a\"\n");
        Files.writeString(folder.resolve("plain.csv"), "id;note\n" + csv);
        Files.writeString(folder.resolve("breaks.csv"), "id;note\n" + csv + "0;\"" + csv.replace("\"", "") + "\"\n");
        Files.writeString(folder.resolve("plain.json"), lines("{\"id\":%d}\n"));
        Files.writeString(folder.resolve("breaks.json"), lines("{\n\"id\":%d\n}\n"));

        for (String format : List.of("csv", "json")) {
            Dataset<Row> rows = open(Map.of("pathGlobFilter", "*." + format));
            assertThat(rows.selectExpr("_metadata.file_name", "_metadata.file_block_start AS part", "id")
                            .groupBy("file_name")
                            .agg(expr("max(part) > 0"), expr("count_if(id > 0)"), expr("sum(id)"))
                            .collectAsList())
                    .map(row -> row.mkString(" "))
                    .containsExactlyInAnyOrder(
                            "plain." + format + " true 300 45150", "breaks." + format + " false 300 45150");
        }
    }

    private static String lines(String pattern) {
        return IntStream.rangeClosed(1, 300).mapToObj(pattern::formatted).collect(Collectors.joining());
    }

    @Test
    void manyFilesAreSurveyedByAJobThatNamesABadOne() throws IOException {
        for (int id = 0; id < 80; id++) {
            Files.writeString(folder.resolve(id + ".json"), id == 41 ? "{\"id\":0.5,\"late\":true}" : "{\"id\":1}");
        }
        assertThat(open(Map.of()).schema().simpleString())
                .isEqualTo("struct<id:double,late:boolean,_rescued_data:string>");

        Files.writeString(folder.resolve("57.json"), "{\n\"id\":1,,\n}\n");
        assertThatThrownBy(() -> open(Map.of())).hasMessageContainingAll("57.json", "line 2");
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
        return new FileInputs(new FileSchemaCache(), note -> {}, ReadContext.Purpose.QUERY, null)
                .open(spark, read, null);
    }
}
