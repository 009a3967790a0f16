package dev.millrace.connector.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.connector.api.ReadContext;
import dev.millrace.connector.api.RescuedCover;
import dev.millrace.connector.files.options.FileRead;
import dev.millrace.engine.execution.Sessions;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.stream.LongStream;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stops a stream between each two of its writes, and checks that a sink which skips known batch ids has each row once. */
class FileStreamTest {
    private enum Crash {
        NEVER,
        BEFORE_WRITE,
        AFTER_WRITE
    }

    @TempDir
    Path folder;

    private final Map<String, String> options = new HashMap<>(Map.of("format", "json"));
    private final Map<Long, List<Long>> table = new ConcurrentHashMap<>();
    private final List<Problem> notes = new CopyOnWriteArrayList<>();
    private String landing = "in";
    private FileInputs inputs = new FileInputs(new FileSchemaCache(), notes::add, ReadContext.Purpose.QUERY, null);

    @Test
    void aCrashAnywhereLeavesEachRowOnce() throws Exception {
        land("1.json", 1);
        assertThatThrownBy(() -> run(Crash.AFTER_WRITE)).hasMessageContaining("crash");
        land("2.json", 2);
        assertThatThrownBy(() -> run(Crash.BEFORE_WRITE)).hasMessageContaining("crash");
        // As if the crash had come one write sooner: the ledger has the batch, and Spark's log does not.
        Files.delete(folder.resolve("checkpoint/offsets/1"));
        Files.setLastModifiedTime(land("3.json", 3), FileTime.fromMillis(1000));
        run(Crash.NEVER);
        assertThat(table).isEqualTo(Map.of(0L, List.of(1L), 1L, List.of(2L), 2L, List.of(3L)));
    }

    @Test
    void anUnwrittenBatchFollowsItsFilesAndAWrittenOneDoesNot() throws Exception {
        Path grown = land("1.json", 1);
        Path away = land("2.json", 2);
        assertThatThrownBy(() -> run(Crash.BEFORE_WRITE)).hasMessageContaining("crash");
        Files.writeString(grown, "{\"id\":11}\n", StandardOpenOption.APPEND);
        Files.delete(away);
        assertThatThrownBy(() -> run(Crash.AFTER_WRITE)).hasMessageContaining("crash");
        assertThat(notes).singleElement().asString().contains("2.json");

        land("2.json", 2);
        Files.writeString(grown, "{\"id\":12}\n", StandardOpenOption.APPEND);
        run(Crash.NEVER);
        assertThat(ids()).containsExactly(1L, 2L, 11L, 12L);
    }

    @Test
    @Tag("slow")
    void aLogThatIsCopiedAndEmptiedGivesEachLineOnce() throws Exception {
        Path log = land("app.json", 1);
        run(Crash.NEVER);
        Files.copy(log, log.resolveSibling("app.json.1"));
        Files.writeString(log, "");
        run(Crash.NEVER);
        Files.writeString(log, "{\"id\":2}\n");
        run(Crash.NEVER);
        assertThat(ids()).containsExactly(1L, 2L);
    }

    @Test
    @Tag("slow")
    void aRotatedLogGivesEachLineOnceThroughCrashes() throws Exception {
        Path log = land("app.json", 1);
        Path renamed = land("other.json", 2);
        run(Crash.NEVER);
        Files.writeString(log, "{\"id\":3}\n", StandardOpenOption.APPEND);
        Files.move(log, log.resolveSibling("app-1.json"));
        Files.move(renamed, renamed.resolveSibling("done.json"));
        land("app.json", 4);
        assertThat(gone()).doesNotContain(renamed.toString());
        assertThatThrownBy(() -> run(Crash.BEFORE_WRITE)).hasMessageContaining("crash");
        Files.writeString(log, "{\"id\":5}\n", StandardOpenOption.APPEND);
        assertThatThrownBy(() -> run(Crash.AFTER_WRITE)).hasMessageContaining("crash");
        // The same rows under a new name and time are a new delivery.
        Files.delete(renamed.resolveSibling("done.json"));
        Files.setLastModifiedTime(land("again.json", 2), FileTime.fromMillis(1000));
        run(Crash.NEVER);
        assertThat(ids()).containsExactly(1L, 2L, 2L, 3L, 4L, 5L);
        assertThat(gone()).containsExactly(renamed.resolveSibling("done.json").toString());
    }

    @Test
    @Tag("slow")
    void aFileIsFollowedByItsInodeUnlessThatWasGivenOutAgain() throws Exception {
        Path grown = land("current.json", 1);
        Path touched = land("2.json.12345678", 2);
        Path deleted = land("3.json", 3);
        run(Crash.NEVER);
        Files.writeString(grown, "{\"id\":4}\n", StandardOpenOption.APPEND);
        Files.move(grown, grown.resolveSibling("2026-01-31.json"));
        Files.setLastModifiedTime(Files.move(touched, touched.resolveSibling("2.json")), FileTime.fromMillis(1000));
        Files.delete(deleted);
        Files.writeString(land("again.json", 3), "{\"id\":5}\n", StandardOpenOption.APPEND);
        assertThat(gone()).containsExactly(deleted.toString());
        run(Crash.NEVER);
        assertThat(ids()).containsExactly(1L, 2L, 3L, 3L, 4L, 5L);
    }

    @ParameterizedTest
    @Tag("slow")
    @ValueSource(strings = {"true", "false"})
    void contentThatWasWrittenOverIsGone(String allowOverwrites) throws Exception {
        options.put("allowOverwrites", allowOverwrites);
        Path replaced = land("1.json", 1);
        Path grown = land("2.json", 2);
        Path touched = land("3.json", 3);
        run(Crash.NEVER);
        land("1.json", 11);
        Files.writeString(grown, "{\"id\":4}\n", StandardOpenOption.APPEND);
        Files.setLastModifiedTime(touched, FileTime.fromMillis(1000));
        assertThat(gone()).containsExactly(replaced.toString());
        run(Crash.NEVER);
        Files.setLastModifiedTime(replaced, FileTime.fromMillis(1000));
        run(Crash.NEVER);
        assertThat(gone()).containsExactly(replaced.toString());
    }

    @Test
    @Tag("slow")
    void aLargeFileThatIsTouchedIsTheSameAndOneReplacedUnderItsTimeIsNot() throws Exception {
        String half = " ".repeat(3 << 20);
        Path file = Files.writeString(land("1.json", 1), half + "{\"id\":1}" + half + "\n");
        run(Crash.NEVER);
        Files.setLastModifiedTime(file, FileTime.fromMillis(1000));
        run(Crash.NEVER);
        Files.writeString(file, half + "{\"id\":2}" + half + "\n");
        Files.setLastModifiedTime(file, FileTime.fromMillis(1000));
        assertThat(failure().reason()).isEqualTo(Reason.FileChanged);
        assertThat(ids()).containsExactly(1L);
    }

    @Test
    @Tag("slow")
    void aRowFromALineThatWasCompletedLaterIsReported() throws Exception {
        options.putAll(Map.of("format", "csv", "schema", "id BIGINT"));
        Path file = Files.writeString(land("1.csv", 0), "id\n1\n2");
        run(Crash.NEVER);
        Files.writeString(file, "\n3", StandardOpenOption.APPEND);
        run(Crash.NEVER);
        Files.writeString(file, "0\n4\n", StandardOpenOption.APPEND);
        assertThat(failure().message()).contains("1.csv", "last line was incomplete");
        options.put("allowOverwrites", "false");
        run(Crash.NEVER);
        // This writer ends its lines, so an open one waits.
        Files.writeString(file, "5", StandardOpenOption.APPEND);
        run(Crash.NEVER);
        assertThat(ids()).containsExactly(1L, 2L, 3L, 4L, 30L);
        assertThat(notes).map(Problem::reason).containsExactly(Reason.Ignored, Reason.WaitingForFiles);
    }

    @ParameterizedTest
    @Tag("slow")
    @ValueSource(strings = {"avro", "json"})
    void aFileOfBlocksGivesThoseThatWereAdded(String format) throws Exception {
        options.put("format", format);
        Path file = Files.createDirectories(folder.resolve(landing)).resolve(format.equals("avro") ? "1" : "1.gz");
        Schema schema = SchemaBuilder.record("row").fields().requiredLong("id").endRecord();
        for (long id = 1; id <= 2; id++) {
            if (format.equals("json")) {
                try (var out = new GZIPOutputStream(new FileOutputStream(file.toFile(), true))) {
                    out.write("{\"id\":%d}\n".formatted(id).getBytes(StandardCharsets.UTF_8));
                }
            } else {
                try (var out = new DataFileWriter<Object>(new GenericDatumWriter<>())) {
                    (id == 1 ? out.create(schema, file.toFile()) : out.appendTo(file.toFile()))
                            .append(new GenericRecordBuilder(schema)
                                    .set("id", id)
                                    .build());
                }
            }
            run(Crash.NEVER);
        }
        assertThat(table).isEqualTo(Map.of(0L, List.of(1L), 1L, List.of(2L)));
    }

    @Test
    @Tag("slow")
    void aReplayedBatchDoesNotDoubleTheCopiesOfRescuedValues() throws Exception {
        options.put("schemaHints", "id BIGINT");
        Files.writeString(land("1.json", 0), "{\"id\":1}\n{\"id\":\"two\"}\n");
        SparkSession spark = Sessions.start(Map.of());
        List<Long> counts = new CopyOnWriteArrayList<>();
        for (int attempt = 0; attempt < 2; attempt++) {
            inputs = new FileInputs(
                    new FileSchemaCache(),
                    notes::add,
                    ReadContext.Purpose.TABLE,
                    new RescuedValues(spark, "t", path("rescued"), false, RescuedCover.NONE, notes::add));
            VoidFunction2<Dataset<Row>, Long> sink = (rows, batch) -> {
                // A sort reads its input twice.
                rows.select("id").union(rows.select("id")).sort("id").collect();
                counts.add(inputs.takeRescued());
                throw new IllegalStateException("crash");
            };
            assertThatThrownBy(() -> run(Trigger.AvailableNow(), sink)).hasMessageContaining("crash");
        }
        assertThat(counts).containsExactly(1L, 1L);
        assertThat(folder.resolve("rescued").toFile().listFiles())
                .singleElement(InstanceOfAssertFactories.FILE)
                .content()
                .hasLineCount(1)
                .contains("two", "line 2");
    }

    @Test
    @Tag("slow")
    void aSummaryReplacesOldEntriesAndForgetsNoFile() throws Exception {
        options.put("maxFilesPerTrigger", "1");
        for (int id = 1; id <= 27; id++) {
            land(id + ".json", id);
        }
        run(Crash.NEVER);
        assertThat(folder.resolve("state/ledger-0").toFile().list())
                .containsExactlyInAnyOrder("summary-25.json", "entry-25.json", "entry-26.json", "entry-27.json");
        land("28.json", 28);
        run(Crash.NEVER);
        assertThat(table).hasSize(28);
        assertThat(ids()).isEqualTo(LongStream.rangeClosed(1, 28).boxed().toList());
    }

    @Test
    @Tag("slow")
    void aCopyOfTheLandingFolderIsNotReadAgain() throws Exception {
        land("1.json", 1);
        land("2.json", 2);
        run(Crash.NEVER);
        landing = "copy";
        land("1.json", 1);
        land("2.json", 3);
        run(Crash.NEVER);
        assertThat(ids()).containsExactly(1L, 2L, 3L);
    }

    @ParameterizedTest
    @Tag("slow")
    @ValueSource(strings = {"checkpoint", "state", "state/ledger-0/entry-1.json"})
    void lostStateStopsTheStream(String lost) throws Exception {
        options.put("maxFilesPerTrigger", "1");
        land("1.json", 1);
        land("2.json", 2);
        run(Crash.NEVER);
        FileUtils.forceDelete(folder.resolve(lost).toFile());
        land("3.json", 3);
        assertThat(failure().reason()).isEqualTo(Reason.CheckpointDamaged);
        assertThat(ids()).containsExactly(1L, 2L);
    }

    @Test
    @Tag("slow")
    void aStreamThatIsNeverIdleCleansItsSource() throws Exception {
        options.putAll(Map.of("cleanSource", "DELETE", "cleanSource.retentionDuration", "0 seconds"));
        Path first = land("0.json", 0);
        List<Boolean> firstIsThere = new CopyOnWriteArrayList<>();
        VoidFunction2<Dataset<Row>, Long> sink = (rows, batch) -> {
            firstIsThere.add(Files.exists(first));
            land(batch + 1 + ".json", 1);
            if (batch == 1) {
                throw new IllegalStateException("enough");
            }
        };

        assertThatThrownBy(() -> run(Trigger.ProcessingTime(0), sink)).hasMessageContaining("enough");

        assertThat(firstIsThere).containsExactly(true, false);
    }

    private Path land(String name, int id) throws IOException {
        return Files.writeString(
                Files.createDirectories(folder.resolve(landing)).resolve(name), "{\"id\":" + id + "}\n");
    }

    private FileRead read() {
        return new FileRead(folder.resolve(landing).toString(), options, FileRead.Spelling.READ_FILES, true);
    }

    private org.apache.hadoop.fs.Path path(String name) {
        return new org.apache.hadoop.fs.Path(folder.resolve(name).toUri());
    }

    private List<String> gone() {
        return FileInputs.gone(Sessions.start(Map.of()), read(), path("state"), path("checkpoint"), table::containsKey);
    }

    private List<Long> ids() {
        return table.values().stream().flatMap(List::stream).sorted().toList();
    }

    private Problem failure() {
        Throwable thrown = org.assertj.core.api.Assertions.catchThrowable(() -> run(Crash.NEVER));
        assertThat(thrown).isInstanceOf(StreamingQueryException.class);
        return ExceptionUtils.throwableOfType(thrown, ProblemException.class).problem();
    }

    private void run(Crash crash) throws TimeoutException, StreamingQueryException {
        VoidFunction2<Dataset<Row>, Long> sink = (rows, batch) -> {
            if (table.containsKey(batch)) {
                return;
            } else if (crash != Crash.BEFORE_WRITE) {
                table.put(
                        batch,
                        rows.collectAsList().stream().map(row -> row.getLong(0)).toList());
            }
            if (crash != Crash.NEVER) {
                throw new IllegalStateException("crash");
            }
        };
        run(Trigger.AvailableNow(), sink);
    }

    private void run(Trigger trigger, VoidFunction2<Dataset<Row>, Long> sink)
            throws TimeoutException, StreamingQueryException {
        inputs.open(Sessions.start(Map.of()), read(), path("state"), table::containsKey, null)
                .writeStream()
                .option("checkpointLocation", folder.resolve("checkpoint").toString())
                .trigger(trigger)
                .foreachBatch(sink)
                .start()
                .awaitTermination();
    }
}
