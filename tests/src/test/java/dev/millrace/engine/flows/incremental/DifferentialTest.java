package dev.millrace.engine.flows.incremental;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.execution.Lake;
import dev.millrace.protocol.Report;
import dev.millrace.report.FlowReport;
import dev.millrace.report.Technique;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random views under random changes must hold what Spark gives for the same query, and never be recomputed. */
@Tag("integration")
class DifferentialTest {
    private static final Map<String, String> TABLES = Map.of(
            "a", "TBLPROPERTIES (delta.enableChangeDataFeed = true)",
            "b", "PARTITIONED BY (g) TBLPROPERTIES (delta.enableChangeDataFeed = true)",
            "c", "TBLPROPERTIES (delta.enableChangeDataFeed = true, delta.enableDeletionVectors = true)");
    private static final List<String> NAMES = List.of("a", "b", "c");

    @TempDir
    Path folder;

    private Lake lake;
    private SparkSession oracle;
    private Random random;

    @Test
    void viewsEqualTheirQueries() {
        check(1, 4, 2);
    }

    /** -Dseeds=100,101 tries others. */
    static LongStream seeds() {
        return Arrays.stream(System.getProperty("seeds", "2,3,4").split(",")).mapToLong(Long::parseLong);
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("seeds")
    void moreViewsEqualTheirQueriesForLonger(long seed) {
        check(seed, 6, 4);
    }

    private void check(long seed, int views, int rounds) {
        lake = new Lake(folder);
        oracle = lake.spark().newSession();
        random = new Random(seed);
        for (String name : NAMES) {
            oracle.sql("CREATE TABLE %s USING delta %s AS %s".formatted(path(name), TABLES.get(name), rows(12)));
        }
        Map<String, String> queries = new LinkedHashMap<>();
        StringBuilder pipeline = new StringBuilder();
        RandomQueries generator = new RandomQueries(random);
        List<String> readable = new ArrayList<>(NAMES);
        for (int i = 0; i <= views; i++) {
            String name = i == 0 ? "shared" : "v" + i;
            queries.put(
                    name,
                    generator.query(
                            random.nextInt(4) == 0 ? readable.get(readable.size() - 1) : NAMES.get(i % 3),
                            readable,
                            i == 0 ? 1 : 2));
            pipeline.append(
                            i == 0
                                    ? "CREATE TEMPORARY VIEW shared"
                                    : "CREATE MATERIALIZED VIEW " + name + " REFRESH POLICY INCREMENTAL STRICT")
                    .append(" AS ")
                    .append(queries.get(name))
                    .append(";\n");
            readable.add(name);
        }

        int incremental = 0;
        for (int round = 0; round <= rounds; round++) {
            List<String> changes = round == 0 ? List.of() : changes(round);
            changes.forEach(oracle::sql);
            Report report = lake.run(pipeline.toString());
            String story = "seed %d, round %d, after %s%n%s".formatted(seed, round, changes, pipeline);
            assertThat(report.problems()).as(story).isEmpty();
            compare(queries, story);
            if (round > 0) {
                assertThat(report.flows())
                        .as(story)
                        .extracting(FlowReport::technique)
                        .isSubsetOf(Technique.Incremental, Technique.NoOp);
                incremental += (int) report.flows().stream()
                        .filter(flow -> flow.technique() == Technique.Incremental)
                        .count();
            }
        }
        assertThat(incremental).isGreaterThan(views * rounds / 2);
    }

    /** The oracle reads the views that have just been checked, so a difference is in the view that is named. */
    private void compare(Map<String, String> queries, String story) {
        NAMES.forEach(name -> lake.read(oracle, name).createOrReplaceTempView(name));
        queries.forEach((name, query) -> {
            Dataset<Row> expected = oracle.sql(query);
            if (name.equals("shared")) {
                expected.createOrReplaceTempView(name);
            } else {
                assertThat(lake.read(name).collectAsList())
                        .as("%s, %s", name, story)
                        .containsExactlyInAnyOrderElementsOf(expected.collectAsList());
                lake.read(oracle, name).createOrReplaceTempView(name);
            }
        });
    }

    /** Every other round only inserts, which has paths of its own. */
    private List<String> changes(int round) {
        List<String> statements = new ArrayList<>();
        for (int i = 0, count = 3 + random.nextInt(2); i < count; i++) {
            String table = path(NAMES.get(i < 2 ? (round + i) % NAMES.size() : random.nextInt(NAMES.size())));
            int key = random.nextInt(6);
            statements.add(
                    switch (round % 2 == 0 ? 0 : random.nextInt(8)) {
                        case 0 -> "INSERT INTO %s %s".formatted(table, rows(3));
                        case 1 -> "INSERT INTO %s SELECT * FROM %s WHERE k = %d".formatted(table, table, key);
                        case 2 -> "DELETE FROM %s WHERE k = %d OR v IS NULL".formatted(table, key);
                        case 3 -> "DELETE FROM %s WHERE g = 'b'".formatted(table);
                        case 4 -> "UPDATE %s SET v = v + 1, d = NULL WHERE k >= %d".formatted(table, key);
                        case 5 -> "UPDATE %s SET k = v, g = 'c' WHERE v = %d OR k IS NULL".formatted(table, key);
                        case 6 -> "INSERT OVERWRITE %s %s".formatted(table, rows(8));
                        default -> "OPTIMIZE " + table;
                    });
        }
        return statements;
    }

    private String rows(int count) {
        String values = IntStream.range(0, count)
                .mapToObj(i -> "(%s, %s, %s, %s)"
                        .formatted(
                                orNull(random.nextInt(6)),
                                orNull("'" + "abc".charAt(random.nextInt(3)) + "'"),
                                orNull(random.nextInt(6)),
                                orNull(random.nextInt(12) / 4.0)))
                .collect(Collectors.joining(", "));
        return "SELECT /*+ COALESCE(1) */ int(k) k, string(g) g, int(v) v, CAST(d AS DECIMAL(12, 2)) d FROM VALUES %s t(k, g, v, d)"
                .formatted(values);
    }

    private String orNull(Object value) {
        return random.nextInt(6) == 0 ? "NULL" : value.toString();
    }

    private String path(String name) {
        return "delta.`" + lake.table(name) + "`";
    }
}
