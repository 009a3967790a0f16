package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.engine.maintenance.PipelineDeletion;
import dev.millrace.engine.storage.Storage;
import dev.millrace.engine.storage.StorageSettings;
import dev.millrace.protocol.Json;
import dev.millrace.servers.Ports;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetastoreTest {
    private static final String SALES = """
            CREATE STREAMING TABLE %s.shop.sales (id INT COMMENT 'Counts up', price DECIMAL(5, 2), at TIMESTAMP_NTZ, day DATE,
              CONSTRAINT cheap EXPECT (id < 9) ON VIOLATION QUARANTINE ROW)
            COMMENT 'All "sales"' PARTITIONED BY (day)
            AS SELECT * FROM STREAM read_files('${landing}', format => 'json', schema => 'id INT, price DECIMAL(5, 2), at TIMESTAMP_NTZ, day DATE');
            """;

    private Workspace workspace;
    private UnityStandIn unity;

    @BeforeEach
    void setUp(@TempDir Path folder) throws IOException {
        workspace = new Workspace(folder.resolve("a folder"));
        unity = new UnityStandIn();
        workspace.write("landing/1.json", "{\"id\": 1, \"price\": 2.5, \"day\": \"2026-03-02\"}");
    }

    @AfterEach
    void tearDown() {
        unity.close();
    }

    @Test
    @Tag("slow")
    void anotherSparkFindsWhatIsPublishedInHiveAndOnePipelineJoinsThreeCatalogs(@TempDir Path server) throws Exception {
        try (Hive hive = new Hive(server)) {
            hive.otherSpark(
                    "CREATE TABLE default.rates USING delta AS SELECT 1 AS id, 19 AS vat",
                    "CREATE TABLE default.plain USING parquet AS SELECT 1 AS id");
            declare(unityCatalog()
                    + ", {name: hms, uri: '%s', hive: {url: '%s'}}"
                            .formatted(workspace.folder().resolve("hms"), hive.url()));
            workspace.write(
                    "src/p.sql",
                    "CREATE MATERIALIZED VIEW hms.default.rates AS SELECT * FROM range(1); CREATE MATERIALIZED VIEW v AS TABLE hms.default.plain;"
                            + "CREATE MATERIALIZED VIEW hms.default.`a b` AS SELECT 1 AS n");
            assertThat(workspace.run().err())
                    .contains(
                            "TableOwnedElsewhere",
                            "already lists hms.default.rates",
                            "the format parquet",
                            "read_files(",
                            "cannot list the name");

            String joined =
                    "CREATE MATERIALIZED VIEW uc.shop.taxed AS SELECT id, vat FROM hms.shop.sales JOIN hms.default.rates USING (id);"
                            + "CREATE MATERIALIZED VIEW total AS SELECT sum(vat) AS vat FROM uc.shop.taxed;";
            workspace.write(
                    "src/p.sql",
                    SALES.formatted("hms") + joined + "CREATE MATERIALIZED VIEW hms.shop.shifting AS SELECT 'a' AS n");
            workspace.succeeds();
            assertThat(workspace.rows("SELECT * FROM total")).containsExactly("[19]");
            assertThat(unity.objects).containsKey("tables/unity.shop.taxed");

            hive.close();
            workspace.write(
                    "landing/2.json", "{\"id\": 2, \"day\": \"2026-03-02\"}\n{\"id\": 9, \"day\": \"2026-03-02\"}");
            Workspace.Result away = workspace.run();
            assertThat(away.json().get("reason").asText()).isEqualTo("CatalogUnavailable");
            assertThat(away.err()).contains("the catalog hms", hive.url());

            hive.start();
            workspace.write(
                    "src/p.sql",
                    SALES.formatted("hms") + joined
                            + "CREATE MATERIALIZED VIEW hms.shop.shifting COMMENT 'Reshaped' AS SELECT array(1) AS n, parse_json('1') AS v");
            workspace.succeeds();
            assertThat(hive.otherSpark(
                            "SELECT count(*) AS n, sum(price) AS sum FROM shop.sales",
                            "SELECT id AS held FROM shop.sales_quarantine",
                            "DESCRIBE EXTENDED shop.sales",
                            "SHOW TABLE EXTENDED IN shop LIKE 'shifting'",
                            "SELECT * FROM shop.shifting"))
                    .contains(
                            "{\"n\":2,\"sum\":2.50}",
                            "{\"held\":9}",
                            "Counts up",
                            "All \\\"sales\\\"",
                            "Comment: Reshaped",
                            "{\"n\":[1],\"v\":1}");

            deletePipeline();
            assertThat(hive.otherSpark("SHOW TABLES IN shop", "SELECT * FROM rates"))
                    .isEqualToIgnoringNewLines("{\"id\":1,\"vat\":19}");
        }
    }

    @Test
    void unityCatalogGetsEachChangeOnceEvenAfterAnOutage() throws IOException {
        declare(unityCatalog());
        workspace.write("src/p.sql", SALES.formatted("uc"));
        unity.failsWrites = true;
        Workspace.Result failed = workspace.run();
        assertThat(failed.json().get("reason").asText()).isEqualTo("CatalogUnavailable");
        assertThat(failed.json().at("/flows/0/outputRows").asInt()).isOne();

        unity.failsWrites = false;
        assertThat(workspace.succeeds().json().at("/flows/0/outputRows").asInt())
                .isZero();
        JsonNode sales = unity.objects.get("tables/unity.shop.sales");
        assertThat(Path.of(URI.create(sales.get("storage_location").asText())))
                .isEqualTo(workspace.folder().resolve("uc/tables/uc/shop/sales"));
        assertThat(sales.get("comment").asText()).isEqualTo("All \"sales\"");
        assertThat(sales.get("columns").findValuesAsText("type_name"))
                .containsExactly("INT", "DECIMAL", "TIMESTAMP_NTZ", "DATE");
        assertThat(sales.at("/columns/0/type_json").asText())
                .isEqualTo(
                        "{\"name\":\"id\",\"type\":\"integer\",\"nullable\":true,\"metadata\":{\"comment\":\"Counts up\"}}");
        assertThat(sales.at("/columns/3/partition_index").toString()).isEqualTo("0");

        int writes = unity.writes.get();
        workspace.succeeds();
        assertThat(unity.writes).hasValue(writes);

        workspace.write("src/p.sql", SALES.formatted("uc").replace("All", "Our"));
        workspace.succeeds();
        assertThat(unity.objects.get("tables/unity.shop.sales").get("comment").asText())
                .startsWith("Our");

        deletePipeline();
        assertThat(unity.objects).containsOnlyKeys("catalogs/unity", "schemas/unity.shop");
    }

    @Test
    void aTableOfSomeoneElseIsReadAndNeverReplaced() throws IOException {
        assertThat(workspace.sql("CREATE TABLE theirs AS SELECT 7 AS n").code()).isZero();
        String location = workspace
                .folder()
                .resolve("store/tables/main/default/theirs")
                .toUri()
                .toString();
        for (String name : List.of("first", "sales")) {
            unity.objects.put(
                    "tables/unity.shop." + name,
                    Json.MAPPER.valueToTree(
                            Map.of("name", name, "data_source_format", "DELTA", "storage_location", location)));
        }
        declare(unityCatalog());
        workspace.write("src/p.sql", SALES.formatted("uc") + "CREATE MATERIALIZED VIEW v AS TABLE uc.shop.salez");
        assertThat(workspace.run().err())
                .contains("TableOwnedElsewhere", "already lists uc.shop.sales", "Did you mean uc.shop.sales?");

        declare("{name: uc, readOnly: true, unity: {url: '%s/', catalog: unity, tokenVariable: %s}}"
                .formatted(unity.url(), UnityStandIn.TOKEN_VARIABLE));
        workspace.write("src/p.sql", "CREATE MATERIALIZED VIEW v AS TABLE uc.shop.sales");
        workspace.succeeds();

        assertThat(workspace.rows("TABLE v")).containsExactly("[7]");
        assertThat(unity.writes).hasValue(0);
    }

    @Test
    void saysWhatIsWrongWithTheEntry() throws IOException {
        workspace.write("src/p.sql", "CREATE MATERIALIZED VIEW uc.shop.v AS SELECT 1 AS n");

        assertThat(problem(unityCatalog().replace("catalog: unity", "catalog: other")))
                .contains("has no catalog other");
        assertThat(problem(unityCatalog().replace(UnityStandIn.TOKEN_VARIABLE, "NOT_SET_HERE")))
                .contains("MissingParameter", "NOT_SET_HERE");
        assertThat(problem(unityCatalog().replaceFirst(", tokenVariable: \\w+", "")))
                .contains("AccessDenied");
        assertThat(problem(unityCatalog().replace(unity.url(), unity.url() + "/ui")))
                .contains("CatalogUnavailable", "404");
        assertThat(problem(unityCatalog().replace(unity.url(), "http://127.0.0.1:" + Ports.free())))
                .contains("CatalogUnavailable", "the catalog uc");
        assertThat(problem("{name: uc, hive: {url: 'thrift://127.0.0.1:1'}}")).contains("has no uri");
    }

    private String problem(String catalogs) throws IOException {
        declare(catalogs);
        return workspace.start("validate").await().err();
    }

    private String unityCatalog() {
        return "{name: uc, uri: '%s', unity: {url: '%s', catalog: unity, tokenVariable: %s}}"
                .formatted(workspace.folder().resolve("uc"), unity.url(), UnityStandIn.TOKEN_VARIABLE);
    }

    private void declare(String catalogs) throws IOException {
        workspace.write(
                "src/pipeline.yaml",
                "{apiVersion: millrace.dev/v1alpha1, kind: Pipeline, metadata: {name: shop}, spec: {storage: {claimName: lake}, catalogs: [%s]}}"
                        .formatted(catalogs));
    }

    private void deletePipeline() {
        PipelineDeletion.delete(
                Storage.at(workspace.folder().resolve("store").toString(), StorageSettings.hadoop(Map.of())),
                "default",
                "shop",
                "");
    }
}
