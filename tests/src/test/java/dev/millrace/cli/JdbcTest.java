package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.execution.Sessions;
import dev.millrace.servers.Ports;
import dev.millrace.servers.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("integration")
class JdbcTest {
    @TempDir
    static Path server;

    private static Postgres postgres;
    private Workspace workspace;

    @BeforeAll
    static void start() throws IOException, SQLException {
        postgres = new Postgres(server);
        postgres.start();
        postgres.execute(
                "ALTER DATABASE postgres SET log_statement = 'all'; ALTER DATABASE postgres SET timezone = 'Asia/Tokyo'");
    }

    @AfterAll
    static void stop() throws IOException {
        postgres.close();
    }

    @BeforeEach
    void setUp(@TempDir Path folder) throws IOException, SQLException {
        postgres.execute("DROP TABLE IF EXISTS t CASCADE");
        workspace = new Workspace(folder);
        workspace.write("secrets/postgres/password", Postgres.PASSWORD + "\n");
    }

    @Test
    @Tag("slow")
    void theExampleKeepsHistoryByCursorAndFindsDeletesBySnapshot() throws IOException, SQLException {
        workspace.copyExample("postgres", "pipeline.yaml");
        postgres.execute(Files.readString(Path.of("../examples/postgres/shop.psql")));
        workspace.succeeds(flags());
        postgres.execute(
                "UPDATE customers SET city = 'York', updated_at = now() WHERE id = 2; DELETE FROM products WHERE sku = 'jam'");
        workspace.succeeds(flags());

        assertThat(workspace.rows("SELECT id, city, __END_AT IS NULL FROM customer_history ORDER BY id, __START_AT"))
                .containsExactly("[1,\"Leeds\",true]", "[2,\"Hull\",false]", "[2,\"York\",true]");
        assertThat(workspace.rows("SELECT sku FROM products")).containsExactly("[\"tea\"]");
    }

    @ParameterizedTest
    @Tag("slow")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            smallint     | 1                            | 7
            numeric(3,1) | 0.1                          | 7.5
            date         | '2026-03-01'                 | '2026-03-02'
            timestamp    | '2026-03-02 08:00:00'        | '2026-03-02 08:00:00.000001'
            timestamptz  | '2026-03-02 08:00:00+09'     | '2026-03-02 08:00:00.000001+09'
            """)
    void takesEachRowOnceThoughItSharesTheCursorOrHasNone(String type, String old, String last)
            throws IOException, SQLException {
        postgres.execute(
                "CREATE TABLE t (v text, \"Changed At\" %s); INSERT INTO t VALUES ('a', %s), ('b', %s), ('n', NULL)"
                        .formatted(type, old, last));
        declare("cursor: changed at, lookback: 0");
        assertThat(written()).isEqualTo(3);

        postgres.execute("INSERT INTO t VALUES ('b', %s), ('c', %s), ('m', NULL)".formatted(last, last));
        long logged = Files.readString(server.resolve("server.log")).length();
        assertThat(written()).isEqualTo(3);
        assertThat(written()).isZero();

        assertThat(values()).isEqualTo("a b b c m n");
        assertThat(Files.readString(server.resolve("server.log")).substring((int) logged))
                .as("the database does the filtering")
                .contains("\"Changed At\" >= ");
    }

    @Test
    @Tag("slow")
    void findsARowThatCommitsLateAndFollowsANewColumnAndALongerLookback() throws IOException, SQLException {
        postgres.execute("CREATE TABLE t (id serial, v text); INSERT INTO t (v) VALUES ('a'), ('b'), ('c')");
        declare("cursor: id, lookback: 1");
        try (Connection slow = postgres.connect()) {
            slow.setAutoCommit(false);
            slow.createStatement().execute("INSERT INTO t (v) VALUES ('d')");
            postgres.execute("INSERT INTO t (v) VALUES ('e')");
            assertThat(written()).isEqualTo(4);
            slow.commit();
        }
        assertThat(written()).isEqualTo(1);

        postgres.execute("ALTER TABLE t ADD note text DEFAULT 'new'; INSERT INTO t (v) VALUES ('f')");
        declare("cursor: id");
        assertThat(written()).isEqualTo(1);
        assertThat(written()).isZero();

        assertThat(values()).isEqualTo("a b c d e f");
        assertThat(workspace.rows("SELECT v FROM copy WHERE note = 'new'")).containsExactly("[\"f\"]");
    }

    @Test
    @Tag("slow")
    void aBatchThatFailsIsReplayedAsItWasRead() throws IOException, SQLException {
        postgres.execute("CREATE TABLE t (id serial, v text); INSERT INTO t (v) VALUES ('a')");
        declare("cursor: id");
        assertThat(written()).isEqualTo(1);
        postgres.execute("INSERT INTO t (v) VALUES ('b')");
        workspace.write(
                "src/rule.yaml",
                "{apiVersion: millrace.dev/v1alpha1, kind: Expectation, metadata: {name: r},"
                        + " spec: {pipelineRef: {name: local}, datasets: [copy], condition: v != 'b', action: Fail}}");
        assertThat(workspace.run(flags()).code()).isEqualTo(1);

        postgres.execute("DELETE FROM t WHERE v = 'b'; INSERT INTO t (v) VALUES ('c')");
        Files.delete(workspace.folder().resolve("src/rule.yaml"));

        assertThat(written()).isEqualTo(2);
        assertThat(values()).isEqualTo("a b c");
    }

    /** The reader may only select. Each step has rows that a cursor alone would miss. */
    @ParameterizedTest
    @Tag("slow")
    @CsvSource(delimiter = '|', textBlock = """
            t                     | id
            (SELECT * FROM t) sub | at
            """)
    void findsRowsBelowAValueFarAheadAndCommitsOfAnyLateness(String table, String cursor) throws Exception {
        postgres.execute("""
                CREATE TABLE t (id bigint, v text, at timestamptz DEFAULT now(), tags int[] DEFAULT '{1,NULL}');
                INSERT INTO t VALUES (1, 'a', '2020-01-01'), (50000, 'b', now()), (9000000000000, 'z', '2999-01-01');
                DROP ROLE IF EXISTS reader; CREATE ROLE reader LOGIN PASSWORD '%s'; GRANT SELECT ON t TO reader
                """.formatted(Postgres.PASSWORD));
        declare(table, "cursor: " + cursor);
        try (Connection slow = postgres.connect()) {
            slow.setAutoCommit(false);
            slow.createStatement()
                    .execute("SAVEPOINT s; INSERT INTO t VALUES (1, 'a', '2020-01-01'), (2, 'late', '2020-01-02')");
            assertThat(written("--set=user=reader")).isEqualTo(3);
            postgres.execute("INSERT INTO t VALUES (50001, 'c')");
            assertThat(written("--set=user=reader")).isEqualTo(1);
            slow.commit();
        }
        postgres.execute("UPDATE t SET v = v WHERE v = 'b'");
        assertThat(written("--set=user=reader")).isEqualTo(2);
        postgres.execute("UPDATE t SET v = 'changed' WHERE v = 'late'");
        long logged = Files.readString(server.resolve("server.log")).length();
        assertThat(written("--set=user=reader")).isEqualTo(1);

        assertThat(values()).isEqualTo("a a b c changed late z");
        assertThat(Files.readString(server.resolve("server.log"))
                        .substring((int) logged)
                        .lines())
                .as("the table is not read whole")
                .filteredOn(line -> line.contains("SELECT \"id\",\"v\""))
                .hasSize(2)
                .allMatch(line -> line.contains("WHERE"));
    }

    @Test
    @Tag("slow")
    void goesOnInACopyOfTheDatabaseAndStopsAtAnother() throws Exception {
        postgres.execute("CREATE TABLE t (id int, v text); INSERT INTO t VALUES (1, 'a'), (5000, 'b')");
        declare("cursor: id");
        assertThat(written()).isEqualTo(2);

        assertThat(workspace
                        .run(flags(database("other", "(1, 'x'), (9000, 'y')")))
                        .all())
                .contains("SourceChanged", "The URL has changed", "--reset-checkpoint");
        assertThat(written(database("moved", "(1, 'a'), (2, 'c'), (5000, 'b')")))
                .isEqualTo(1);

        assertThat(values()).isEqualTo("a b c");
    }

    @Test
    @Tag("slow")
    void aCheckpointWithoutFingerprintsGoesOn() throws Exception {
        postgres.execute("CREATE TABLE t (id int, v text); INSERT INTO t VALUES (1, 'a'), (5000, 'b')");
        declare("cursor: id");
        assertThat(written()).isEqualTo(2);
        withoutFingerprints(5000, 4000, "5000 AS id, 'b' AS v");

        assertThat(written()).isZero();
        postgres.execute("INSERT INTO t VALUES (2, 'c'), (5000, 'd')");
        assertThat(written()).isEqualTo(2);

        assertThat(values()).isEqualTo("a b c d");
    }

    @Test
    @Tag("slow")
    void aFullRefreshStopsOnceTheDatabaseLacksARow() throws Exception {
        postgres.execute("CREATE TABLE t (id int, v text); INSERT INTO t VALUES (1, 'a'), (5000, 'b')");
        declare("cursor: id");
        assertThat(written()).isEqualTo(2);
        assertThat(written("--full-refresh=copy")).isEqualTo(2);
        postgres.execute("DELETE FROM t WHERE id = 1; INSERT INTO t VALUES (5001, 'c')");

        assertThat(workspace.run(flags("--full-refresh=copy")).all())
                .contains("RowsWouldBeLost", "deleted 1 of the rows");
        declare("public.t", "cursor: id");
        assertThat(workspace.run(flags("--full-refresh=copy")).all()).contains("RowsWouldBeLost", "is not known");
        assertThat(values()).isEqualTo("a b");
        assertThat(written("--full-refresh=copy", "--accept-loss=copy")).isEqualTo(2);
    }

    @Test
    @Tag("slow")
    void stopsAtAColumnThatChangesByItselfAndAtAnOldCheckpointInTheFuture() throws Exception {
        postgres.execute(
                "CREATE TABLE t (at date, v text); INSERT INTO t VALUES ('2020-01-01', 'a'), ('2999-01-01', 'b')");
        declare("(SELECT *, now() AS seen FROM t) sub", "cursor: at");
        assertThat(written()).isEqualTo(2);
        assertThat(workspace.run(flags()).all()).contains("RowsWouldRepeat", "now()");

        withoutFingerprints(32_472_144_000_000_000L, 32_472_144_000_000_000L, "DATE '2999-01-01' AS at, 'b' AS v");
        assertThat(workspace.run(flags()).all()).contains("RowsWouldBeLost", "in the future");
        assertThat(values()).isEqualTo("a b");
    }

    @Test
    @Tag("slow")
    void lookbackOnlyAsksForNoChanges() throws Exception {
        postgres.execute("CREATE TABLE t (id int, v text); INSERT INTO t VALUES (5000, 'a')");
        declare("cursor: id, lookbackOnly: true");
        assertThat(written()).isEqualTo(1);
        postgres.execute("INSERT INTO t VALUES (1, 'missed'), (4500, 'b')");
        assertThat(written()).isEqualTo(1);

        declare("cursor: id");
        assertThat(written()).isEqualTo(1);
        assertThat(values()).isEqualTo("a b missed");
    }

    @Test
    void noRowIsLostOrRepeatedThoughOneCommitsLateAndTheDriverIsKilled() throws Exception {
        feedAndKill(1);
    }

    @Test
    @Tag("slow")
    void noRowIsLostOrRepeatedWhileTheDriverIsKilled() throws Exception {
        feedAndKill(3);
    }

    /** The rows share their cursor, but for one far in the future and one that commits after the last kill. */
    private void feedAndKill(int kills) throws Exception {
        postgres.execute("CREATE TABLE t (v serial, at timestamptz DEFAULT date_trunc('minute', now()))");
        declare("cursor: at");
        postgres.execute("INSERT INTO t (at) VALUES ('2999-01-01')");

        try (Connection slow = postgres.connect()) {
            slow.setAutoCommit(false);
            slow.createStatement().execute("INSERT INTO t (at) VALUES ('2020-01-01')");
            Kills.whileFeeding(
                    workspace,
                    "copy",
                    kills,
                    () -> postgres.query("INSERT INTO t SELECT FROM generate_series(1, 10) RETURNING v"),
                    flags());
            slow.commit();
        }
        workspace.succeeds(flags());

        String total = postgres.query("SELECT count(*) FROM t").get(0);
        assertThat(workspace.rows("SELECT count(*), count(DISTINCT v) FROM copy"))
                .containsExactly("[%s,%s]".formatted(total, total));
    }

    @Test
    @Tag("slow")
    void saysWhatIsWrongAndShowsNoPassword() throws IOException, SQLException {
        declare("cursor: v");
        assertThat(problem()).contains("SourceNotFound", "Flow/copy", "does not exist");
        postgres.execute("CREATE TABLE t (id int, v text)");
        assertThat(problem()).contains("InvalidDefinition", "the type STRING");
        declare("cursor: idd");
        assertThat(problem()).contains("Did you mean id?");
        declare("cursor: id, lookback: 5m");
        assertThat(problem()).contains("is a number");
        declare("cursor: id");
        assertThat(problem("--set=url=jdbc:postgresql://127.0.0.1:" + Ports.free() + "/x"))
                .contains("SourceUnavailable");
        assertThat(problem("--set=url=jdbc:other://127.0.0.1/x")).contains("spec.compute.jars");
        workspace.write("secrets/postgres/password", "not-this-password");
        assertThat(problem()).contains("AccessDenied").doesNotContain("not-this-password");
    }

    /** Gives the first batch the first form of its stored format, with one row seen. */
    private void withoutFingerprints(long highest, long from, String row) throws IOException {
        Path poll = workspace.files("store").keySet().stream()
                .filter(file -> file.endsWith("sources/0/1.json"))
                .map(Path::of)
                .findFirst()
                .orElseThrow();
        Files.writeString(
                poll, "{\"folder\":\"1.first\",\"highest\":%d,\"from\":%d,\"written\":true}".formatted(highest, from));
        Sessions.start(Map.of())
                .sql("SELECT " + row)
                .write()
                .parquet(poll.resolveSibling("1.first/seen").toString());
    }

    /** Makes a database with these rows in its table, and returns the flag that names it. */
    private static String database(String name, String rows) throws SQLException {
        postgres.execute("CREATE DATABASE " + name);
        String url = postgres.url().replaceFirst("postgres$", name);
        try (Connection connection = DriverManager.getConnection(url, Postgres.USER, Postgres.PASSWORD)) {
            connection.createStatement().execute("CREATE TABLE t (id int, v text); INSERT INTO t VALUES " + rows);
        }
        return "--set=url=" + url;
    }

    private void declare(String fields) throws IOException {
        declare("t", fields);
    }

    private void declare(String table, String fields) throws IOException {
        workspace.write("src/flow.yaml", """
                apiVersion: millrace.dev/v1alpha1
                kind: Flow
                metadata: {name: copy}
                spec:
                  pipelineRef: {name: local}
                  target: {name: copy, type: StreamingTable}
                  triggerInterval: 1s
                  jdbc: {url: "${url}", table: "%s", options: {user: "${user}", password: "{{secrets/postgres/password}}"}, %s}
                """.formatted(table, fields));
    }

    private String[] flags(String... more) {
        return Stream.concat(
                        Stream.of(
                                workspace.secretsFlag(), "--set=url=" + postgres.url(), "--set=user=" + Postgres.USER),
                        Stream.of(more))
                .toArray(String[]::new);
    }

    private long written(String... more) throws IOException {
        return workspace.succeeds(flags(more)).json().at("/flows/0/outputRows").asLong();
    }

    private String problem(String... more) {
        Workspace.Result result = workspace.start("validate", flags(more)).await();
        assertThat(result.code()).as(result.all()).isNotZero();
        return result.all();
    }

    private String values() throws IOException {
        return String.join(" ", workspace.rows("SELECT v FROM copy ORDER BY v")).replaceAll("[\\[\\]\"]", "");
    }
}
