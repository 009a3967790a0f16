package dev.millrace.engine.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.execution.Sessions;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.engine.storage.Storage;
import dev.millrace.engine.storage.StoredTable;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class MaintenanceTest {
    private static final Duration PAUSE = Duration.ofHours(1);
    private static final SparkSession SPARK = Sessions.start(Map.of());

    @TempDir
    Path folder;

    private org.apache.hadoop.fs.Path table() {
        return new org.apache.hadoop.fs.Path(folder.toUri());
    }

    private void create(String clauses, int files) {
        SPARK.sql("CREATE TABLE delta.`%s` %s AS SELECT id, -id AS other FROM range(0, 100, 1, %d)"
                .formatted(folder, clauses, files));
    }

    private List<Problem> maintain(Duration later) {
        return new Maintenance(SPARK, table(), PAUSE, () -> {}, Instant.now().plus(later)).maintain(readers());
    }

    private StreamReaders readers() {
        return new StreamReaders(Storage.at(folder.resolve("_no_pipelines").toString(), new Configuration()));
    }

    private void readUpTo(long next, boolean snapshot) {
        var reader = new StreamReader(
                "lake", "shop/other", "copy", "copy", new ReadPosition(log().id(), next, snapshot, 0), "");
        new StateFiles(new Configuration())
                .write(
                        new org.apache.hadoop.fs.Path(table(), StoredTable.READERS + "/1.json"),
                        new StreamRegistry.Note(List.of(reader)));
    }

    private TableVersion log() {
        return TableVersion.at(SPARK, table()).orElseThrow();
    }

    private Row lastCommit() {
        return SPARK.sql("DESCRIBE HISTORY delta.`%s` LIMIT 1".formatted(folder))
                .selectExpr("operation", "operationParameters.zOrderBy", "operationParameters.clusterBy")
                .first();
    }

    private List<Path> dataFiles() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".parquet")).toList();
        }
    }

    @Test
    void compactsBesideAppendsAndLosesNone() {
        create("", 60);
        var stop = new AtomicBoolean();
        CompletableFuture<Integer> appended = CompletableFuture.supplyAsync(() -> {
            int count = 0;
            while (!stop.get() || count < 2) {
                SPARK.sql("SELECT %dL AS id".formatted(100 + count++))
                        .write()
                        .mode("append")
                        .save(folder.toString());
            }
            return count;
        });
        List<Problem> notes = Maintenance.maintain(SPARK, table(), readers(), PAUSE, () -> {});
        stop.set(true);
        int appends = appended.join();

        assertThat(notes).isEmpty();
        assertThat(log().files()).isLessThanOrEqualTo(1 + appends);
        assertThat(SPARK.read().load(folder.toString()).collectAsList())
                .extracting(row -> row.getLong(0))
                .containsExactlyInAnyOrderElementsOf(
                        LongStream.range(0, 100 + appends).boxed().toList());
    }

    @Test
    void doesNothingWhenNothingIsDueOrWithoutTheLease() {
        create("", 3);
        Runnable lost = () -> {
            throw new IllegalStateException("lost");
        };
        assertThat(Maintenance.maintain(SPARK, table(), readers(), PAUSE, lost)).isEmpty();
        assertThatThrownBy(() -> new Maintenance(
                                SPARK, table(), PAUSE, lost, Instant.now().plus(Duration.ofDays(2)))
                        .maintain(readers()))
                .hasMessage("lost");
        assertThat(log().version()).isZero();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '^',
            value = {
                "TBLPROPERTIES ('pipelines.autoOptimize.zOrderCols' = 'id, other'); OPTIMIZE [\"id\",\"other\"] []",
                "CLUSTER BY (other); OPTIMIZE [] [\"other\"]",
                "TBLPROPERTIES ('pipelines.autoOptimize.managed' = 'FALSE'); CREATE TABLE AS SELECT null []"
            })
    void followsTheTablesSettings(String clauses, String commit) {
        create(clauses, 3);
        assertThat(maintain(Duration.ofDays(2))).isEmpty();
        assertThat(lastCommit().mkString(" ")).isEqualTo(commit);
    }

    @Test
    void aFailureIsANoteAndIsNotRepeatedAtOnce() {
        create("TBLPROPERTIES ('pipelines.autoOptimize.zOrderCols' = 'nope')", 3);
        Duration later = Duration.ofDays(2);
        assertThat(maintain(later)).extracting(Problem::reason).containsExactly(Reason.MaintenanceFailed);
        assertThat(maintain(later)).isEmpty();
        assertThat(maintain(later.plusHours(2))).hasSize(1);
    }

    @Test
    void takesTheLogsCleanUpOverFromDeltaAndSparesUnreadCommits() throws IOException {
        create("TBLPROPERTIES (delta.checkpointInterval = 2)", 2);
        SPARK.sql("INSERT INTO delta.`%s` VALUES (100, -100)".formatted(folder));
        Path first = folder.resolve("_delta_log/00000000000000000000.json");
        try (Stream<Path> commits = Files.list(first.getParent())) {
            for (Path file : commits.toList()) {
                Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(40))));
            }
        }
        readUpTo(1, false);

        assertThat(maintain(Duration.ofDays(31)))
                .singleElement()
                .asString()
                .contains("was not cleaned", "version 1", "shop/other");
        assertThat(log().property("delta.enableExpiredLogCleanup")).isEqualTo("false");
        assertThat(first).exists();

        Files.delete(folder.resolve(StoredTable.READERS + "/1.json"));
        assertThat(maintain(Duration.ofDays(33))).isEmpty();
        assertThat(first).doesNotExist();
    }

    @Test
    void vacuumWaitsForAStreamAndSparesAWriteInProgress() throws IOException {
        create("TBLPROPERTIES (delta.deletedFileRetentionDuration = 'interval 0 hours')", 3);
        readUpTo(0, true);
        maintain(Duration.ofDays(1).plusHours(1));
        assertThat(log().files()).isEqualTo(1);
        for (Path file : dataFiles()) {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(2))));
        }
        Path uncommitted = Files.createFile(folder.resolve("part-uncommitted.parquet"));

        assertThat(maintain(Duration.ofDays(3))).singleElement().asString().contains("version 0");
        assertThat(dataFiles()).hasSize(5);

        // What follows only compacts, and no stream is run for that.
        readUpTo(1, false);
        assertThat(maintain(Duration.ofDays(5))).isEmpty();
        assertThat(dataFiles()).hasSize(2).contains(uncommitted);
        assertThat(log().version()).isEqualTo(1);
        assertThat(SPARK.read().load(folder.toString()).distinct().count()).isEqualTo(100);
    }
}
