package dev.millrace.engine.execution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.connector.contract.KilledUpdate;
import dev.millrace.engine.spark.delta.DeltaCommit;
import dev.millrace.engine.spark.delta.TableLayout;
import dev.millrace.protocol.UpdateRequest.Selection;
import dev.millrace.report.FlowReport;
import dev.millrace.report.Technique;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("integration")
class CrashTest {
    /** The rule is random, so a batch that was checked twice would put a row in both tables or in neither. */
    private static final String PIPELINE = """
            CREATE STREAMING TABLE kept (CONSTRAINT lucky EXPECT (uuid() > '8') ON VIOLATION QUARANTINE ROW)
            AS SELECT id FROM STREAM source WITH (maxFilesPerTrigger = 1);
            CREATE STREAMING TABLE counted AS SELECT count(*) AS n FROM STREAM kept;
            """;

    @TempDir
    Path folder;

    @Test
    void anUpdateAndAFullRefreshKeepEveryRowOnceThroughSomeDeaths() {
        Lake lake = new Lake(folder);
        updateAndRefresh(lake, selection -> lake.runDyingAtRandom(PIPELINE, selection, 1), 2);
    }

    @Test
    @Tag("slow")
    void anUpdateAndAFullRefreshKeepEveryRowOnceWhereverTheyDie() {
        Lake lake = new Lake(folder);
        updateAndRefresh(lake, selection -> lake.runDyingEverywhere(PIPELINE, selection), 10);
    }

    private static void updateAndRefresh(Lake lake, Function<Selection, KilledUpdate> update, int deaths) {
        lake.append("source", lake.spark().range(0, 50).toDF());
        lake.append("source", lake.spark().range(50, 100).toDF());

        assertEveryRowOnce(lake, update.apply(Selection.ALL), deaths);
        assertEveryRowOnce(lake, update.apply(new Selection(List.of(), List.of(), true)), deaths);

        assertThat(lake.events()
                        .where("level = 'METRICS' AND origin.flow_name = 'main.default.kept'")
                        .groupBy("origin.update_id")
                        .agg(functions.expr("sum(details:flow_progress.metrics.num_output_rows::long"
                                + " + details:flow_progress.data_quality.quarantined_records::long)"))
                        .collectAsList())
                .extracting(row -> row.getLong(1))
                .containsExactly(100L, 100L);
        long fullRefreshes = lake.spark()
                .sql("DESCRIBE HISTORY delta.`" + lake.table("kept") + "`")
                .filter("userMetadata LIKE '%fullRefresh%'")
                .count();
        assertThat(fullRefreshes).isEqualTo(1);
    }

    @Test
    void anIncrementalRefreshAppliesEachChangeOnceWhereverItDies() {
        String pipeline = """
                CREATE MATERIALIZED VIEW sums (CONSTRAINT even EXPECT (total % 2 = 0) ON VIOLATION QUARANTINE ROW)
                REFRESH POLICY INCREMENTAL STRICT AS SELECT sum(id) AS total FROM source GROUP BY id % 2;
                """;
        Lake lake = new Lake(folder);
        lake.append("source", lake.spark().range(0, 4).toDF());
        assertThat(lake.runDyingEverywhere(pipeline, Selection.ALL).report().problems())
                .isEmpty();
        lake.append("source", lake.spark().range(4, 6).toDF());

        KilledUpdate survival = lake.runDyingEverywhere(pipeline, Selection.ALL);

        assertThat(survival.report().problems()).isEmpty();
        assertThat(survival.deaths()).isGreaterThan(3);
        assertThat(ids(lake.read("sums"))).containsExactly(6L);
        assertThat(ids(lake.read("sums_quarantine"))).containsExactly(9L);
        FlowReport flow = survival.report().flows().get(0);
        assertThat(flow.technique()).isEqualTo(Technique.Incremental);
        assertThat(List.of(flow.outputRows(), flow.quarantinedRows())).containsExactly(1L, 1L);
    }

    @Test
    @Tag("slow")
    void aStreamsStateGainsAColumnWhereverItDies() {
        String pipeline = "CREATE STREAMING TABLE unique_rows AS SELECT DISTINCT * FROM STREAM source;";
        Lake lake = new Lake(folder);
        lake.append("source", lake.spark().range(0, 20).toDF());
        assertThat(lake.run(pipeline).problems()).isEmpty();
        lake.append(
                "source", lake.spark().range(10, 30).withColumn("color", functions.expr("if(id < 25, NULL, 'red')")));

        KilledUpdate survival = lake.runDyingEverywhere(pipeline, Selection.ALL);

        assertThat(survival.report().problems()).isEmpty();
        assertThat(survival.deaths()).isGreaterThan(6);
        assertThat(ids(lake.read("unique_rows")))
                .containsExactlyInAnyOrderElementsOf(
                        LongStream.range(0, 30).boxed().toList());
        assertThat(lake.read("unique_rows").where("color = 'red'").count()).isEqualTo(5);
    }

    @Test
    @Tag("slow")
    void aStreamAndAOnceFlowOfOneSourceTakeEachRowOnceWhereverTheyDie() {
        String pipeline = """
                CREATE STREAMING TABLE t AS SELECT id FROM STREAM source WHERE id >= 2;
                CREATE FLOW history AS INSERT INTO ONCE t BY NAME SELECT id FROM source WHERE id < 2;
                """;
        Lake lake = new Lake(folder);
        lake.append("source", lake.spark().range(0, 4).toDF());

        KilledUpdate survival = lake.runDyingEverywhere(pipeline, Selection.ALL);

        assertThat(survival.report().problems()).isEmpty();
        assertThat(ids(lake.read("t"))).containsExactlyInAnyOrder(0L, 1L, 2L, 3L);
    }

    @Test
    void aOnceFlowStaysDoneThoughAnotherWriterLetsMarksExpire() {
        String pipeline = "CREATE STREAMING TABLE t FLOW INSERT ONCE BY NAME SELECT 1L AS id;";
        Lake lake = new Lake(folder);
        assertThat(lake.run(pipeline).problems()).isEmpty();
        DeltaCommit change = new DeltaCommit(lake.spark(), new org.apache.hadoop.fs.Path(lake.table("t")));
        TableLayout layout = change.base().orElseThrow().layout();
        Map<String, String> properties = new HashMap<>(layout.properties());
        properties.put("delta.setTransactionRetentionDuration", "interval 0 seconds");
        properties.put("delta.checkpointInterval", "1");
        change.define(layout.withProperties(properties), true);
        change.commit("");

        assertThat(lake.run("SET edited = yes; " + pipeline).problems()).isEmpty();

        assertThat(ids(lake.read("t"))).containsExactly(1L);
    }

    private static void assertEveryRowOnce(Lake lake, KilledUpdate survival, int deaths) {
        assertThat(survival.report().problems()).isEmpty();
        assertThat(survival.deaths()).isGreaterThan(deaths);
        List<Long> kept = ids(lake.read("kept"));
        List<Long> quarantined = ids(lake.read("kept_quarantine"));
        assertThat(Stream.concat(kept.stream(), quarantined.stream()))
                .containsExactlyInAnyOrderElementsOf(
                        LongStream.range(0, 100).boxed().toList());
        assertThat(ids(lake.read("counted"))).containsExactly((long) kept.size());
        FlowReport flow = survival.report().flows().get(0);
        assertThat(flow.outputRows()).isEqualTo(kept.size());
        assertThat(flow.quarantinedRows()).isEqualTo(quarantined.size());
        assertThat(flow.expectations().get(0).passed()).isEqualTo(kept.size());
        assertThat(flow.expectations().get(0).failed()).isEqualTo(quarantined.size());
    }

    private static List<Long> ids(Dataset<Row> table) {
        return table.collectAsList().stream().map(row -> row.getLong(0)).toList();
    }
}
