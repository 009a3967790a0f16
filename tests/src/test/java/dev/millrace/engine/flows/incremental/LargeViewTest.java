package dev.millrace.engine.flows.incremental;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.millrace.engine.execution.Lake;
import dev.millrace.protocol.Report;
import dev.millrace.report.FlowReport;
import dev.millrace.report.RecomputeReason;
import dev.millrace.report.Technique;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views and groups of some megabytes take other paths than small ones, and are where AUTO stops recomputing. */
@Tag("slow")
class LargeViewTest {
    private static final Map<String, String> VIEWS = Map.of(
            "wide", "SELECT id, name, amount FROM t WHERE amount <> 3",
            "by_name", "SELECT name, sum(amount) AS total, max(amount) AS most FROM t GROUP BY name");

    @TempDir
    Path folder;

    @Test
    void autoPatchesALargeViewUntilMostOfItsSourceChanges() {
        Lake lake = new Lake(folder);
        SparkSession spark = lake.spark().newSession();
        String table = "delta.`" + lake.table("t") + "`";
        spark.sql("CREATE TABLE " + table + " USING delta TBLPROPERTIES (delta.enableChangeDataFeed = true) AS"
                + " SELECT id, md5(string(id DIV 2)) AS name, id % 7 AS amount FROM range(0, 300000, 1, 4)");
        refresh(lake, spark);
        Set<String> files = Set.of(lake.read("wide").inputFiles());

        spark.sql("UPDATE " + table + " SET amount = 0 WHERE id IN (5, 13)");
        spark.sql("INSERT INTO " + table + " SELECT * FROM " + table + " WHERE id < 3");
        assertThat(refresh(lake, spark)).extracting(FlowReport::technique).containsOnly(Technique.Incremental);
        assertThat(Arrays.stream(lake.read("wide").inputFiles()).filter(files::contains))
                .hasSize(files.size() - 1)
                .isNotEmpty();

        spark.sql("UPDATE " + table + " SET amount = amount + 1");
        assertThat(refresh(lake, spark)).extracting(FlowReport::recomputeReason).containsOnly(RecomputeReason.Cost);

        spark.sql("DELETE FROM " + table + " WHERE id IN (1, 299998, 299999)");
        assertThat(refresh(lake, spark)).extracting(FlowReport::technique).containsOnly(Technique.Incremental);
    }

    /** Delta's checksum file lists at most 50 files. Beyond that they are listed from the log. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aViewOfManyFilesIsPatchedWithOrWithoutTheirStatistics(boolean statistics) {
        Lake lake = new Lake(folder);
        SparkSession spark = lake.spark().newSession();
        String table = "delta.`" + lake.table("t") + "`";
        String view =
                "CREATE MATERIALIZED VIEW v PARTITIONED BY (part) REFRESH POLICY INCREMENTAL STRICT AS SELECT * FROM t";
        spark.sql("CREATE TABLE " + table + " USING delta TBLPROPERTIES (delta.enableChangeDataFeed = true) AS"
                + " SELECT id, id % 60 AS part FROM range(0, 120, 1, 1)");
        lake.run(view);
        spark.sql("INSERT INTO " + table + " VALUES (120, 0)");
        lake.run(view);
        spark.conf().set("spark.databricks.delta.stats.collect", statistics);
        spark.sql("OPTIMIZE delta.`" + lake.table("v") + "`");
        spark.sql("UPDATE " + table + " SET id = -id WHERE id IN (60, 61)");

        Report report = lake.run(view);

        assertThat(report.problems()).isEmpty();
        assertThat(report.flows())
                .extracting(FlowReport::technique, FlowReport::outputRows)
                .containsExactly(tuple(Technique.Incremental, 2L));
        assertThat(lake.read(spark, "v").collectAsList())
                .containsExactlyInAnyOrderElementsOf(lake.read(spark, "t").collectAsList());
    }

    private static List<FlowReport> refresh(Lake lake, SparkSession spark) {
        Report report = lake.run(new TreeMap<>(VIEWS)
                .entrySet().stream()
                        .map(view -> "CREATE MATERIALIZED VIEW %s AS %s;".formatted(view.getKey(), view.getValue()))
                        .collect(Collectors.joining("\n")));
        assertThat(report.problems()).isEmpty();
        lake.read(spark, "t").createOrReplaceTempView("t");
        VIEWS.forEach((name, query) -> {
            Dataset<Row> stored = lake.read(spark, name);
            Dataset<Row> expected = spark.sql(query);
            assertThat(stored.exceptAll(expected)
                            .union(expected.exceptAll(stored))
                            .takeAsList(5))
                    .as(name)
                    .isEmpty();
        });
        return report.flows();
    }
}
