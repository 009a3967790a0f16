package dev.millrace.connector.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.FlowSpec;
import dev.millrace.api.PipelineSpec;
import dev.millrace.engine.execution.Engine;
import dev.millrace.engine.execution.Sessions;
import dev.millrace.engine.model.secret.Secrets;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.PipelineBundle;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Reason;
import dev.millrace.report.Technique;
import dev.millrace.report.UpdateState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What every connector must do. A connector's test extends this class, and gives each test a new, empty source. The tests run real
 * updates of a Flow that streams it into a table.
 */
public abstract class SourceContract {
    /** The value of the secret that {@link #failingFlow} is given. */
    protected static final String SECRET = "hidden-by-the-contract";

    private Path folder = Path.of("");
    private final List<String> added = new ArrayList<>();

    /** The fields of a Flow that say what it reads, as {@link #source} makes them. */
    protected abstract Map<String, Object> flow();

    /** Adds a row to the source. It has the field {@code id}, and in one test also {@code note}, which is new to the source. */
    protected abstract void add(Map<String, String> row) throws Exception;

    /** A Flow that fails, if possible with an error in which the client or the server repeats the value of this reference. */
    protected abstract Map<String, Object> failingFlow(String secretReference);

    /** The SQL that gives a row's field from the table's columns. */
    protected String field(String name) {
        return name;
    }

    protected static Map<String, Object> source(String type, Map<String, String> options) {
        return Map.of("source", Map.of("type", type, "options", options));
    }

    /** The storage root of this test's pipeline, which is {@code default/contract}. Its table is {@code t}. */
    protected final Path storage() {
        return folder.resolve("storage");
    }

    @BeforeEach
    final void useFolder(@TempDir Path temporary) throws IOException {
        folder = temporary;
        Files.writeString(
                Files.createDirectories(folder.resolve("secrets/contract")).resolve("secret"), SECRET);
    }

    /** The source gains a row after each death, so a batch that is run again cannot get the same answer by chance. */
    @Test
    final void eachRowArrivesOnceWhereverAnUpdateIsKilled() {
        for (String update : List.of("first", "next")) {
            addRow(Map.of());
            Set<List<StackTraceElement>> diedAt = new HashSet<>();
            KilledUpdate killed = KilledUpdate.run(request("t", flow(), false), diedAt::add, () -> addRow(Map.of()));
            assertThat(killed.deaths())
                    .as("the deaths of the %s update", update)
                    .isGreaterThan(2);
            assertCompleted(killed.report());
            assertThat(values("id")).as("after the %s update", update).containsExactlyInAnyOrderElementsOf(added);
        }
    }

    @Test
    final void aNewFieldArrivesWithoutARefresh() {
        addRow(Map.of());
        update();
        addRow(Map.of("note", "new"));
        update();
        assertThat(values("id")).containsExactlyInAnyOrderElementsOf(added);
        assertThat(values("note")).containsExactlyInAnyOrder(null, "new");
    }

    @Test
    final void nothingNewWritesNothingAndHidesNoLaterRow() {
        addRow(Map.of());
        update();
        long commits = commits();
        assertThat(update().flows().get(0).technique()).isEqualTo(Technique.NoOp);
        assertThat(commits()).isEqualTo(commits);
        addRow(Map.of());
        assertThat(update().flows().get(0).outputRows()).isEqualTo(1);
        assertThat(values("id")).containsExactlyInAnyOrderElementsOf(added);
    }

    @Test
    final void aFullRefreshGivesAllRowsAgainOrEmptiesNothing() {
        addRow(Map.of());
        update();
        Report report = new Engine(Sessions::start)
                .start(request("t", flow(), true), event -> {})
                .await();
        assertThat(report.reason()).as(report.message()).isIn(null, Reason.RowsWouldBeLost, Reason.RefreshRefused);
        assertThat(values("id")).containsExactlyInAnyOrderElementsOf(added);
    }

    /** The first update is there to make the event log. */
    @Test
    final void anErrorHasAPlaceAndARemedyAndNoSecret() {
        addRow(Map.of());
        update();
        List<String> told = new CopyOnWriteArrayList<>();
        Report report = new Engine(Sessions::start)
                .start(
                        request("u", failingFlow("{{secrets/contract/secret}}"), false),
                        event -> told.add(event.describe()))
                .await();
        assertThat(report.state()).isEqualTo(UpdateState.Failed);
        assertThat(report.problems()).allSatisfy(problem -> {
            assertThat(String.valueOf(problem.place())).contains("Flow/u");
            assertThat(problem.remedy()).isNotBlank();
        });
        told.add(report.toString());
        List<String> logged = read("pipelines/default/contract/events").toJSON().collectAsList();
        assertThat(logged).anyMatch(event -> event.contains("Flow/u"));
        told.addAll(logged);
        assertThat(told).noneMatch(text -> text.contains(SECRET));
    }

    private void addRow(Map<String, String> more) {
        Map<String, String> row = new LinkedHashMap<>(Map.of("id", String.valueOf(added.size() + 1)));
        row.putAll(more);
        added.add(String.valueOf(added.size() + 1));
        Failable.run(() -> add(row));
    }

    private Report update() {
        Report report = new Engine(Sessions::start)
                .start(request("t", flow(), false), event -> {})
                .await();
        assertCompleted(report);
        return report;
    }

    private static void assertCompleted(Report report) {
        assertThat(report.state()).as(report.message()).isEqualTo(UpdateState.Completed);
    }

    private UpdateRequest request(String table, Map<String, Object> source, boolean fullRefresh) {
        Map<String, Object> flow = new HashMap<>(source);
        flow.put("target", Map.of("name", table, "type", "StreamingTable"));
        // In development a failed flow is not tried again.
        Map<String, Object> spec = Map.of(
                "development",
                true,
                "configuration",
                Map.of(Secrets.FOLDER, folder.resolve("secrets").toString()));
        var pipeline = new PipelineBundle(
                "default",
                "contract",
                Json.MAPPER.convertValue(spec, PipelineSpec.class),
                Map.of(),
                Map.of(table, Json.MAPPER.convertValue(flow, FlowSpec.class)),
                Map.of(),
                List.of());
        var selection = new UpdateRequest.Selection(List.of(), fullRefresh ? List.of(table) : List.of(), false);
        return new UpdateRequest(
                UUID.randomUUID().toString(),
                1,
                "Manual",
                "",
                storage().toString(),
                pipeline,
                selection,
                false,
                Map.of());
    }

    private List<String> values(String name) {
        return read("tables/main/default/t")
                .selectExpr("CAST(" + field(name) + " AS STRING)")
                .as(Encoders.STRING())
                .collectAsList();
    }

    private long commits() {
        return FileUtils.listFiles(
                        storage().resolve("tables/main/default/t/_delta_log").toFile(), new String[] {"json"}, false)
                .size();
    }

    private Dataset<Row> read(String table) {
        return Sessions.start(Map.of())
                .read()
                .format("delta")
                .load(storage().resolve(table).toString());
    }
}
