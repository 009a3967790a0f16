package dev.millrace.engine.execution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.CheckpointReset;
import dev.millrace.connector.contract.KilledUpdate;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.protocol.UpdateRequest.Selection;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("integration")
class RepairCrashTest {
    private static final String PIPELINE = """
            CREATE STREAMING TABLE copy AS SELECT * FROM STREAM source;
            CREATE STREAMING TABLE latest;
            CREATE FLOW apply AS AUTO CDC INTO latest FROM STREAM copy KEYS (id) SEQUENCE BY n;
            """;

    @TempDir
    Path folder;

    @Test
    void aStatementAndAResetAreEachDoneOnceThroughSomeDeaths() {
        Lake lake = lake();
        editAndReset(lake, selection -> lake.runDyingAtRandom(PIPELINE, selection, 1), 2);
    }

    @Test
    @Tag("slow")
    void aStatementAndAResetAreEachDoneOnceWhereverTheUpdateDies() {
        Lake lake = lake();
        editAndReset(lake, selection -> lake.runDyingEverywhere(PIPELINE, selection), 10);
    }

    @Test
    @Tag("slow")
    void anErasedGroupLeavesTheStateWhereverTheUpdateDies() {
        String pipeline = "CREATE STREAMING TABLE totals AS SELECT id, sum(n) AS n FROM STREAM source GROUP BY id;";
        Lake lake = lake();
        append(lake, "source", "(1, 10), (2, 20)");
        assertThat(lake.run(pipeline).problems()).isEmpty();
        append(lake, "source", "(1, 1), (2, 2)");
        UpdateRequest.Repairs repairs = new UpdateRequest.Repairs(
                List.of(), List.of(), List.of("DELETE FROM totals WHERE id = 1"), List.of(), List.of());

        KilledUpdate survival = lake.runDyingEverywhere(pipeline, new Selection(List.of(), List.of(), false, repairs));

        assertThat(survival.report().problems()).isEmpty();
        assertThat(survival.deaths()).isGreaterThan(4);
        assertThat(rows(lake, "totals")).containsExactlyInAnyOrder("[1,1]", "[2,22]");
    }

    private static void editAndReset(Lake lake, Function<Selection, KilledUpdate> update, int deaths) {
        append(lake, "source", "(1, 10)");
        assertThat(lake.run(PIPELINE).problems()).isEmpty();
        append(lake, "source", "(2, 20)");
        append(lake, "source", "(3, 30)");
        UpdateRequest.Repairs repairs = new UpdateRequest.Repairs(
                List.of(),
                List.of(new CheckpointReset("copy", "2")),
                List.of("UPDATE copy SET n = n + 1", "UPDATE latest SET n = n + 2", "DELETE FROM copy WHERE id = 3"),
                List.of(),
                List.of());

        KilledUpdate survival = update.apply(new Selection(List.of(), List.of(), false, repairs));

        assertThat(survival.report().problems()).extracting(Problem::reason).isSubsetOf(Reason.CopiesRemain);
        assertThat(survival.deaths()).isGreaterThan(deaths);
        assertThat(rows(lake, "copy")).containsExactlyInAnyOrder("[1,11]", "[3,30]");
        assertThat(rows(lake, "latest")).containsExactlyInAnyOrder("[1,12]", "[3,30]");
    }

    @Test
    @Tag("slow")
    void anAdoptionKeepsEveryRowOnceWhereverItDies() {
        Lake lake = lake();
        append(lake, "source", "(1, 10)");
        append(lake, "old", "(1, 10)");
        append(lake, "latest", "(1, 10)");
        String after = Instant.now().toString();
        append(lake, "source", "(2, 20), (1, 5)");
        List<Object> adopt =
                List.of(Map.of("table", "copy", "path", lake.table("old"), "after", after), Map.of("table", "latest"));

        KilledUpdate survival = lake.runDyingEverywhere(lake.request(
                "u",
                Map.of("development", true, "sources", List.of(Map.of("sql", PIPELINE)), "adopt", adopt),
                Selection.ALL));

        assertThat(survival.report().problems()).isEmpty();
        assertThat(survival.deaths()).isGreaterThan(10);
        assertThat(rows(lake, "copy")).containsExactlyInAnyOrder("[1,10]", "[2,20]", "[1,5]");
        assertThat(rows(lake, "latest")).containsExactlyInAnyOrder("[1,10]", "[2,20]");
    }

    /** Each attempt writes the remembered events anew until the table has its commit, which is no headway. */
    private Lake lake() {
        return new Lake(folder, folder.resolve("tables"));
    }

    private static void append(Lake lake, String table, String values) {
        lake.append(table, lake.spark().sql("SELECT * FROM VALUES " + values + " AS t(id, n)"));
    }

    private static List<String> rows(Lake lake, String table) {
        return lake.read(table).collectAsList().stream().map(Row::toString).toList();
    }
}
