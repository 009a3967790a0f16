package dev.millrace.engine.execution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.protocol.Report;
import dev.millrace.report.FlowReport;
import dev.millrace.report.RecomputeReason;
import dev.millrace.report.Technique;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChangeDetectionTest {
    @TempDir
    Path folder;

    private Lake lake;
    private String pipeline;

    @Test
    void onlyTheFlowsWhoseInputsHaveChangedWork() throws Exception {
        lake = new Lake(folder.resolve("lake"));
        Path landing = Files.createDirectory(folder.resolve("landing"));
        pipeline = """
                CREATE STREAMING TABLE raw AS SELECT * FROM STREAM read_files('%s', format => 'json');
                CREATE STREAMING TABLE copy AS SELECT * FROM STREAM source;
                CREATE MATERIALIZED VIEW total AS SELECT count(*) AS n FROM copy;
                CREATE VIEW latest AS SELECT * FROM raw;
                """.formatted(landing);
        Files.writeString(landing.resolve("1.json"), "{\"id\": 1}");
        lake.append("source", lake.spark().range(0, 2).toDF());
        lake.append("source", lake.spark().range(2, 4).toDF());
        assertThat(techniques(lake.run(pipeline)))
                .containsExactly(Technique.Append, Technique.Append, Technique.Recompute);
        assertSkipsWithoutSpark();

        lake.spark().sql("OPTIMIZE delta.`" + lake.table("source") + "`");
        assertThat(lake.read("source").inputFiles()).hasSize(1);
        assertSkipsWithoutSpark();

        Files.writeString(landing.resolve("2.json"), "{\"id\": 2}");
        assertThat(techniques(lake.run(pipeline))).containsExactly(Technique.Append, Technique.NoOp, Technique.NoOp);
        lake.append("source", lake.spark().range(4, 5).toDF());
        assertThat(techniques(lake.run(pipeline)))
                .containsExactly(Technique.NoOp, Technique.Append, Technique.Recompute);
        assertSkipsWithoutSpark();

        pipeline = pipeline.replace("count(*)", "max(id)");
        assertThat(techniques(lake.run(pipeline))).containsExactly(Technique.NoOp, Technique.NoOp, Technique.Recompute);
        FileUtils.deleteDirectory(Path.of(lake.table("total")).toFile());
        org.apache.spark.sql.delta.DeltaLog.clearCache();
        assertThat(techniques(lake.run(pipeline))).containsExactly(Technique.NoOp, Technique.NoOp, Technique.Recompute);
        assertThat(lake.read("total").first().getLong(0)).isEqualTo(4);

        lake.spark().sql("DELETE FROM delta.`" + lake.table("total") + "`");
        assertThat(lake.run(pipeline).flows())
                .extracting(FlowReport::recomputeReason)
                .contains(RecomputeReason.ViewEdited);
        assertThat(lake.read("total").count()).isEqualTo(1);

        // Without the note, as in a pipeline with Python, each flow finds it out for itself.
        Files.delete(folder.resolve("lake/pipelines/default/test/state/~rest.json"));
        long commits = lake.commits();
        assertThat(jobsOf(() -> assertThat(techniques(lake.run(pipeline))).containsOnly(Technique.NoOp)))
                .isEmpty();
        assertThat(lake.commits()).isEqualTo(commits);
    }

    /** To compute a snapshot takes Delta three jobs, which is as long as a small refresh. */
    @Test
    void aRefreshTakesWhatItNeedsOfTheLogsFromTheirChecksums() throws Exception {
        lake = new Lake(folder);
        String view = "CREATE MATERIALIZED VIEW total AS SELECT id % 3 AS k, count(hash) AS n FROM source GROUP BY k";
        lake.append("source", lake.spark().range(20_000).selectExpr("id", "md5(string(id)) AS hash"));
        lake.run(view);
        lake.append("source", lake.spark().range(5).selectExpr("id", "'new' AS hash"));

        List<String> jobs = jobsOf(() -> assertThat(lake.run(view).flows())
                .extracting(FlowReport::technique)
                .containsExactly(Technique.Incremental));

        assertThat(jobs).isNotEmpty().noneMatch(job -> job.contains("Compute snapshot"));
    }

    private void assertSkipsWithoutSpark() {
        long commits = lake.commits();
        Engine engine = new Engine(settings -> {
            throw new AssertionError("Spark was started.");
        });
        assertThat(techniques(lake.run(engine, pipeline))).hasSize(3).containsOnly(Technique.NoOp);
        assertThat(lake.commits()).isEqualTo(commits);
    }

    private List<String> jobsOf(Runnable work) throws Exception {
        List<String> jobs = new CopyOnWriteArrayList<>();
        SparkListener listener = new SparkListener() {
            @Override
            public void onJobStart(SparkListenerJobStart job) {
                jobs.add(job.properties().getProperty("spark.job.description") + " "
                        + job.stageInfos().head().details());
            }
        };
        lake.spark().sparkContext().listenerBus().waitUntilEmpty();
        lake.spark().sparkContext().addSparkListener(listener);
        work.run();
        lake.spark().sparkContext().listenerBus().waitUntilEmpty();
        lake.spark().sparkContext().removeSparkListener(listener);
        return jobs;
    }

    private static List<Technique> techniques(Report report) {
        assertThat(report.problems()).isEmpty();
        return Stream.of("raw", "copy", "total")
                .flatMap(name ->
                        report.flows().stream().filter(flow -> flow.name().endsWith("." + name)))
                .map(FlowReport::technique)
                .toList();
    }
}
