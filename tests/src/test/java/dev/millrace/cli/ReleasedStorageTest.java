package dev.millrace.cli;

import static dev.millrace.cli.ReleasedStorage.assertNothingIsRepeated;
import static dev.millrace.cli.ReleasedStorage.land;
import static dev.millrace.cli.ReleasedStorage.unpack;
import static dev.millrace.cli.ReleasedStorage.update;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each kind of flow goes on from what a release stored. */
@Tag("integration")
class ReleasedStorageTest {
    private static final String[] BACKFILL = {"--backfill=backfill", "--set=from=2026-01-01", "--set=to=2026-01-02"};

    @TempDir
    Path folder;

    static List<Path> plans() throws Throwable {
        ReleasedStorage released = new ReleasedStorage("plans");
        released.addRelease(workspace -> {
            land(workspace, "1.json", """
                    {"id": 1, "plan": "free", "seq": 10}
                    {"id": 1, "plan": "max", "seq": 30}
                    {"id": 2, "plan": "free", "seq": 10}
                    {"id": -1, "plan": "free", "seq": 10}
                    """);
            update(workspace);
        });
        return released.archives();
    }

    @ParameterizedTest
    @MethodSource("plans")
    void splicesALateEventIntoStoredHistory(Path archive) throws IOException {
        Workspace workspace = unpack(archive, folder);
        workspace.write("landing/2.json", """
                {"id": 1, "plan": "pro", "seq": 20}
                {"id": 3, "plan": "free", "seq": 10}
                """);

        assertThat(update(workspace))
                .extracting(flow -> flow.get("technique").asText())
                .as("raw, plans, total and per_plan")
                .containsExactly("Append", "Merge", "Recompute", "Incremental");
        assertThat(workspace.rows("SELECT id, plan, __START_AT, __END_AT FROM plans ORDER BY id, __START_AT"))
                .containsExactly(
                        "[1,\"free\",10,20]",
                        "[1,\"pro\",20,30]",
                        "[1,\"max\",30,null]",
                        "[2,\"free\",10,null]",
                        "[3,\"free\",10,null]");
        assertThat(workspace.rows("SELECT * FROM per_plan ORDER BY plan"))
                .containsExactly("[\"free\",3]", "[\"max\",1]", "[\"pro\",1]");
        assertThat(workspace.rows("SELECT (SELECT n FROM total), (SELECT count(*) FROM raw_quarantine),"
                        + " (SELECT count(DISTINCT origin.update_id) FROM event_log('shop'))"))
                .containsExactly("[5,1,2]");
    }

    static List<Path> flows() throws Throwable {
        ReleasedStorage released = new ReleasedStorage("flows");
        released.addRelease(workspace -> {
            workspace.rows(
                    "CREATE TABLE archive AS SELECT id, date_add(DATE'2026-01-01', int(id)) AS day FROM range(6)");
            workspace.rows("CREATE TABLE erp_stock TBLPROPERTIES (delta.enableChangeDataFeed = true)"
                    + " AS SELECT * FROM VALUES ('tea', 5), ('jam', 2), ('oat', 0) AS t (sku, qty)");
            land(workspace, "history/1.csv", "id,town,amount,placed\n1,York,10,2026-01-01 08:00:00\n");
            land(workspace, "payments/1.csv", "id,method\n1,cash\n4,card\n");
            land(workspace, "orders/1.json", """
                    {"id": 2, "town": "Hull", "amount": 20, "placed": "2026-01-02 08:00:00"}
                    {"id": 3, "town": "Hull", "amount": 0, "placed": "2026-01-02 08:10:00"}
                    """);
            update(workspace);
            update(workspace, BACKFILL);
        });
        return released.archives();
    }

    @ParameterizedTest
    @MethodSource("flows")
    void repeatsNothingRecomputesNothingAndTakesWhatIsNew(Path archive) throws IOException {
        Workspace workspace = unpack(archive, folder);
        assertNothingIsRepeated(update(workspace));
        assertNothingIsRepeated(update(workspace, BACKFILL));

        workspace.rows("UPDATE erp_stock SET qty = 7 WHERE sku = 'tea'");
        workspace.rows("DELETE FROM erp_stock WHERE sku = 'jam'");
        workspace.write("landing/payments/2.csv", "id,method\n2,card\n");
        workspace.write("landing/orders/2.json", """
                {"id": 4, "town": "Hull", "amount": 40, "placed": "2026-01-02 08:30:00"}
                {"id": 5, "town": "Hull", "amount": -1, "placed": "2026-01-02 08:40:00"}
                """);
        List<JsonNode> flows = update(workspace);

        assertThat(flows)
                .filteredOn(flow -> flow.path("technique").asText().equals("Incremental"))
                .hasSize(3);
        assertRows(workspace, "id FROM orders", "1 2 4");
        assertRows(workspace, "id FROM orders_quarantine", "3 5");
        assertRows(workspace, "id, amount FROM typed", "2:20.00 3:0.00 4:40.00 5:-1.00");
        assertRows(workspace, "id FROM days", "0 1 2");
        assertRows(workspace, "* FROM towns", "Hull York");
        assertRows(workspace, "* FROM totals", "Hull:60 York:10");
        assertRows(workspace, "* FROM visits", "Hull:2 York:1");
        assertRows(workspace, "id, method FROM paid", "1:cash 2:card 4:card");
        assertRows(workspace, "* FROM stock", "oat:0 tea:7");
        assertRows(workspace, "* FROM stock_now", "oat:0 tea:7");
        assertRows(workspace, "* FROM by_method", "card:30.0 cash:10.0");
        assertRows(workspace, "* FROM largest", "Hull:4 York:1");
        assertRows(workspace, "* FROM skus", "tea:7");
        assertRows(workspace, "id FROM plain", "1 2 3 4 5");
        assertRows(workspace, "id FROM loaded", "2 3 4 5");
        assertRows(workspace, "id FROM outside.orders", "1 2 4");
    }

    private static void assertRows(Workspace workspace, String select, String rows) throws IOException {
        assertThat(workspace.rows("SELECT array_join(array_sort(collect_list(concat_ws(':', *))), ' ') FROM (SELECT %s)"
                        .formatted(select)))
                .as(select)
                .containsExactly("[\"" + rows + "\"]");
    }
}
