package dev.millrace.engine.execution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.flows.internal.StreamBacklog;
import dev.millrace.engine.observability.UpdateEvent;
import dev.millrace.engine.observability.eventlog.EventDetails;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.engine.table.quality.Counts;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest.Selection;
import dev.millrace.report.Backlog;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EventLogTest {
    private static final String COPY = "CREATE STREAMING TABLE copy AS SELECT id FROM STREAM source";

    @TempDir
    Path folder;

    private Lake lake;

    @BeforeEach
    void fillSource() {
        lake = new Lake(folder.resolve("lake"));
        lake.append("source", lake.spark().range(0, 3).toDF());
    }

    @Test
    void countsThatAnUpdateDidNotLogAreLoggedOnceByTheNext() throws Exception {
        run("first");
        File before = folder.resolve("before").toFile();
        FileUtils.copyDirectory(lake.eventLog().toFile(), before);
        lake.append("source", lake.spark().range(3, 8).toDF());
        run("killed");
        FileUtils.deleteDirectory(lake.eventLog().toFile());
        FileUtils.copyDirectory(before, lake.eventLog().toFile());

        lake.append("source", lake.spark().range(8, 15).toDF());
        run("next");
        run("next");

        assertThat(rows()).containsExactly("[first,3]", "[killed,5]", "[next,7]");
        assertThat(texts(lake.events().where("event_type = 'create_update'").select("origin.update_id")))
                .containsExactly("[first]", "[next]");
    }

    @Test
    @Tag("slow")
    void aKilledDriversEventsAreLoggedOnceByTheNextEvenIfThatHasNothingToDo() throws Exception {
        run("first");
        lake.append("source", lake.spark().range(3, 8).toDF());
        File log = lake.eventLog().toFile();
        File atDeath = folder.resolve("at its death").toFile();
        run("killed", event -> {
            if (event.equals(new UpdateEvent.StateChanged(UpdateState.Completed))) {
                Uncheck.run(() -> FileUtils.copyDirectory(log, atDeath));
            }
        });
        List<String> told = story("killed");
        assertThat(told)
                .contains("[create_update,The update is created.]", "[update_progress,The update is Completed.]");
        FileUtils.deleteDirectory(log);
        FileUtils.copyDirectory(atDeath, log);
        long commits = logCommits();

        run("idle");
        assertThat(story("killed")).isEqualTo(told);
        assertThat(logCommits()).isEqualTo(commits + 1);

        // A driver may also die between its commit and the deletion of what that took.
        FileUtils.copyDirectory(new File(atDeath, "_millrace_pending"), new File(log, "_millrace_pending"));
        run("next");
        assertThat(story("killed")).isEqualTo(told);
        assertThat(rows()).containsExactly("[first,3]", "[killed,5]");
        assertThat(new File(log, "_millrace_pending")).isEmptyDirectory();
    }

    @Test
    void aBatchsMetricsHaveTheRowsThatWereLeftOut() {
        Counts counts = new Counts(Map.of(Counts.TIED, 1L, Counts.RESCUED, 2L, Counts.LATE, 3L, Counts.FILTERED, 4L));
        assertThat(EventDetails.counts(counts, false, List.of()).get("metrics").toString())
                .contains("\"num_tied_events\":1,\"num_rescued_rows\":2,\"num_late_rows\":3,\"num_filtered_rows\":4");
    }

    @Test
    void aTableThatWasMadeAgainIsFollowedFromItsStart() throws Exception {
        run("first");
        FileUtils.deleteDirectory(new File(lake.table("copy")));
        DeltaLog.clearCache();
        run("second");
        assertThat(rows()).containsExactly("[first,3]", "[second,3]");
    }

    @Test
    void aLogThatCannotBeWrittenIsAWarningAndCatchesUp() throws Exception {
        Files.createDirectories(lake.eventLog().getParent());
        Files.writeString(lake.eventLog(), "in the way");
        Report report = run("first");
        assertThat(report.state()).isEqualTo(UpdateState.Completed);
        assertThat(report.warnings()).extracting(Problem::reason).containsExactly(Reason.EventLogFailed);

        Files.delete(lake.eventLog());
        lake.append("source", lake.spark().range(3, 4).toDF());
        assertThat(run("second").warnings()).isEmpty();
        assertThat(rows()).containsExactly("[first,3]", "[second,1]");
    }

    @Test
    @Tag("slow")
    void manyUpdatesAreCompactedAndNumberedWithoutGaps() {
        IntStream.range(0, 55).forEach(i -> run("idle" + i));
        assertThat(lake.events().inputFiles()).hasSize(55);
        lake.append("source", lake.spark().range(3, 4).toDF());
        assertThat(run("last").warnings()).isEmpty();

        assertThat(lake.events().inputFiles()).hasSize(2);
        assertThat(rows()).containsExactly("[idle0,3]", "[last,1]");
        List<Long> numbers = lake.events()
                .select("sequence.data_plane_id.seq_no")
                .as(Encoders.LONG())
                .collectAsList();
        assertThat(numbers)
                .containsExactlyInAnyOrderElementsOf(
                        LongStream.rangeClosed(1, numbers.size()).boxed().toList());
    }

    @Test
    void theBacklogOfFilesAndOfATableIsMeasured() throws Exception {
        Path landing = Files.createDirectory(folder.resolve("landing"));
        for (int i = 0; i < 3; i++) {
            Files.writeString(landing.resolve(i + ".json"), "{\"id\": 1}");
        }
        Report report = lake.run(COPY + "; CREATE STREAMING TABLE raw AS SELECT * FROM STREAM"
                + " read_files('%s', format => 'json', maxFilesPerTrigger => 1)".formatted(landing));
        assertThat(report.flows()).hasSize(2).allSatisfy(flow -> {
            assertThat(flow.backlog()).isEqualTo(new Backlog(0L, 0L, null));
            assertThat(flow.lastBatchTime()).isNotNull();
        });

        StreamingQuery query = lake.spark()
                .readStream()
                .format("delta")
                .load(lake.table("source"))
                .writeStream()
                .format("noop")
                .trigger(Trigger.AvailableNow())
                .start();
        query.awaitTermination();
        lake.append("source", lake.spark().range(3, 4).toDF());
        lake.append("source", lake.spark().range(4, 5).toDF());
        Backlog behind = StreamBacklog.of(query, List.of(), new StateFiles(new Configuration()))
                .orElseThrow();
        assertThat(behind.files()).isEqualTo(2);
        assertThat(behind.bytes()).isPositive();
    }

    private List<String> story(String update) {
        DeltaLog.clearCache();
        return texts(
                lake.events().where("origin.update_id = '%s'".formatted(update)).select("event_type", "message"));
    }

    private long logCommits() {
        return FileUtils.listFiles(lake.eventLog().resolve("_delta_log").toFile(), new String[] {"json"}, false)
                .size();
    }

    private Report run(String id) {
        return run(id, event -> {});
    }

    private Report run(String id, Consumer<UpdateEvent> listener) {
        return new Engine(Sessions::start)
                .start(lake.request(id, Map.of("sources", List.of(Map.of("sql", COPY))), Selection.ALL), listener)
                .await();
    }

    private List<String> rows() {
        DeltaLog.clearCache();
        return texts(lake.events()
                .where("level = 'METRICS'")
                .groupBy("origin.update_id")
                .agg(functions.expr("sum(details:flow_progress.metrics.num_output_rows::long)")));
    }

    private static List<String> texts(Dataset<Row> rows) {
        return rows.collectAsList().stream().map(Row::toString).sorted().toList();
    }
}
