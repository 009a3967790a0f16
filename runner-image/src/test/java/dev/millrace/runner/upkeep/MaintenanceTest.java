package dev.millrace.runner.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.runner.spark.delta.TableVersion;
import dev.millrace.runner.spark.session.Sessions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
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

    private List<Problem> tend(Duration later, OptionalLong reader) {
        return new Maintenance(SPARK, table(), PAUSE, () -> {}, Instant.now().plus(later)).tend(reader);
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
        List<Problem> notes = Maintenance.tend(SPARK, table(), OptionalLong.empty(), PAUSE, () -> {});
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
        assertThat(Maintenance.tend(SPARK, table(), OptionalLong.empty(), PAUSE, lost))
                .isEmpty();
        assertThatThrownBy(() -> new Maintenance(
                                SPARK, table(), PAUSE, lost, Instant.now().plus(Duration.ofDays(2)))
                        .tend(OptionalLong.empty()))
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
        assertThat(tend(Duration.ofDays(2), OptionalLong.empty())).isEmpty();
        assertThat(lastCommit().mkString(" ")).isEqualTo(commit);
    }

    @Test
    void aFailureIsANoteAndIsNotRepeatedAtOnce() {
        create("TBLPROPERTIES ('pipelines.autoOptimize.zOrderCols' = 'nope')", 3);
        Duration later = Duration.ofDays(2);
        assertThat(tend(later, OptionalLong.empty()))
                .extracting(Problem::reason)
                .containsExactly(Reason.MaintenanceFailed);
        assertThat(tend(later, OptionalLong.empty())).isEmpty();
        assertThat(tend(later.plusHours(2), OptionalLong.empty())).hasSize(1);
    }

    @Test
    void vacuumWaitsForAStreamAndSparesAWriteInProgress() throws IOException {
        create("TBLPROPERTIES (delta.deletedFileRetentionDuration = 'interval 0 hours')", 3);
        tend(Duration.ofDays(1).plusHours(1), OptionalLong.of(0));
        assertThat(log().files()).isEqualTo(1);
        for (Path file : dataFiles()) {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(2))));
        }
        Path uncommitted = Files.createFile(folder.resolve("part-uncommitted.parquet"));

        assertThat(tend(Duration.ofDays(3), OptionalLong.of(0)))
                .singleElement()
                .asString()
                .contains("version 0");
        assertThat(dataFiles()).hasSize(5);

        assertThat(tend(Duration.ofDays(5), OptionalLong.of(1))).isEmpty();
        assertThat(dataFiles()).hasSize(2).contains(uncommitted);
        assertThat(log().version()).isEqualTo(1);
        assertThat(SPARK.read().load(folder.toString()).distinct().count()).isEqualTo(100);
    }
}
