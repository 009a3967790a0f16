package dev.millrace.engine.execution;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.millrace.engine.observability.UpdateEvent;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest.Selection;
import dev.millrace.report.FlowReport;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetryTest {
    @TempDir
    Path folder;

    @Test
    void anErrorInOneContinuousFlowEndsTheUpdateThoughAnotherRunsOn() throws Exception {
        Lake lake = new Lake(folder);
        String sql = """
                CREATE MATERIALIZED VIEW steady AS SELECT 1 AS n;
                CREATE MATERIALIZED VIEW ticking TBLPROPERTIES (pipelines.trigger.interval = '1 second') AS SELECT now() AS at;
                """;
        Engine engine = new Engine(Sessions::start, () -> {
            if (Thread.currentThread().getName().equals("millrace-ticking")) {
                throw new NoClassDefFoundError("missing");
            }
        });
        Map<String, Object> fields =
                Map.of("mode", "Continuous", "retries", Map.of("flow", 0), "sources", List.of(Map.of("sql", sql)));

        Update update = engine.start(lake.request("one", fields, Selection.ALL), event -> {});
        try {
            Report report = CompletableFuture.supplyAsync(update::await).get(3, TimeUnit.MINUTES);

            assertThat(report.state()).isEqualTo(UpdateState.Failed);
            assertThat(report.message()).contains("ticking", "NoClassDefFoundError");
        } finally {
            update.cancel();
        }
    }

    @Test
    void productionRetriesAFlowAndKeepsItsRowsOutOfTheReport() {
        List<UpdateEvent> events = new CopyOnWriteArrayList<>();
        String sql = """
                CREATE MATERIALIZED VIEW cast_fails AS SELECT CAST('secret' || id AS INT) AS n FROM range(1);
                CREATE MATERIALIZED VIEW rule_fails (CONSTRAINT c EXPECT (word = '') ON VIOLATION FAIL UPDATE)
                AS SELECT 'secret' || id AS word FROM range(1);
                """;

        Report report = run(sql, Map.of("retries", Map.of("flow", 1)), events::add);

        assertThat(report.reason()).isEqualTo(Reason.ExpectationFailed);
        assertThat(report.flows()).extracting(FlowReport::retries).containsExactly(1, 0);
        assertThat(report.flows().get(0).message()).contains("CAST_INVALID_INPUT", "try_cast");
        assertThat(Json.MAPPER.valueToTree(report).toString()).doesNotContain("secret0");
        assertThat(events)
                .filteredOn(UpdateEvent.Failed.class::isInstance)
                .hasSize(2)
                .allMatch(event -> event.describe().contains("secret0"));
    }

    @Test
    void developmentRetriesNothing() {
        Report report = run(
                "CREATE MATERIALIZED VIEW v AS SELECT 1 / id AS n FROM range(1)",
                Map.of("development", true),
                event -> {});

        assertThat(report.reason()).isEqualTo(Reason.FlowFailed);
        assertThat(report.flows().get(0).retries()).isZero();
    }

    @Test
    void aFailedFlowEndsOnlyAfterItsOtherTasks() {
        Report report = run("""
                CREATE MATERIALIZED VIEW v AS SELECT CASE id
                    WHEN 0 THEN raise_error(java_method('java.lang.Thread', 'sleep', 300L))
                    ELSE java_method('dev.millrace.engine.execution.RetryTest$Straggler', 'work') END AS n
                FROM range(0, 2, 1, 2)
                """, Map.of("development", true), event -> {});

        assertThat(report.reason()).isEqualTo(Reason.FlowFailed);
        assertThat(Straggler.working).isFalse();
    }

    public static final class Straggler {
        static volatile boolean working;

        private Straggler() {}

        public static String work() {
            working = true;
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1500));
            working = false;
            return "";
        }
    }

    @Test
    void aMistakeLeavesNothingInStorage() {
        Report report = run(
                "CREATE MATERIALIZED VIEW a AS SELECT 1 AS x; CREATE MATERIALIZED VIEW b AS SELECT y FROM a",
                Map.of(),
                event -> {});

        assertThat(report.reason()).isEqualTo(Reason.InvalidQuery);
        assertThat(folder).isEmptyDirectory();
    }

    private Report run(String sql, Map<String, Object> fields, Consumer<UpdateEvent> listener) {
        Map<String, Object> spec = new HashMap<>(fields);
        spec.put("sources", List.of(Map.of("sql", sql)));
        return new Engine(Sessions::start)
                .start(new Lake(folder).request("update", spec, Selection.ALL), listener)
                .await();
    }
}
