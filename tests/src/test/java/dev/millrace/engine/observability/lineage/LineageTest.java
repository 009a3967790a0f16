package dev.millrace.engine.observability.lineage;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.millrace.engine.execution.Engine;
import dev.millrace.engine.execution.Lake;
import dev.millrace.engine.execution.Sessions;
import dev.millrace.engine.execution.Update;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.PipelineBundle;
import dev.millrace.protocol.PipelineGraph;
import dev.millrace.protocol.PipelineGraph.Kind;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.protocol.UpdateRequest.Selection;
import dev.millrace.report.UpdateState;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LineageTest {
    private static final String SOURCES = """
            CREATE MATERIALIZED VIEW t AS SELECT 1 AS a, 2 AS b, array(3) AS list, named_struct('x', 4) AS s;
            CREATE MATERIALIZED VIEW u AS SELECT 1 AS a, 5 AS c;
            CREATE TEMPORARY VIEW v (CONSTRAINT big EXPECT (total > 0) ON VIOLATION DROP ROW) AS SELECT a + b AS total FROM t;
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT a + b AS x, 1 AS y, s.x AS z FROM t WHERE list IS NOT NULL         | x=t.a,t.b y= z=t.s
            SELECT t.a, c FROM t JOIN u ON t.b = u.a                                  | a=t.a c=u.c
            SELECT a FROM t FULL JOIN u USING (a)                                     | a=t.a,u.a
            SELECT one.a, two.b AS c FROM t one, t two                                | a=t.a c=t.b
            SELECT b AS x, b AS y FROM t UNION SELECT a, c FROM u                     | x=t.b,u.a y=t.b,u.c
            SELECT b FROM t EXCEPT SELECT c FROM u                                    | b=t.b
            SELECT a, sum(b) AS x, count(*) AS n FROM t GROUP BY a HAVING max(s) = max(s) | a=t.a x=t.b n=
            SELECT a, b, count(s) AS n FROM t GROUP BY ROLLUP (a, b)                  | a=t.a b=t.b n=t.s
            SELECT sum(b) OVER (PARTITION BY a) AS x FROM t                           | x=t.b
            SELECT a, item FROM t LATERAL VIEW explode(list) AS item                  | a=t.a item=t.list
            SELECT transform(list, i -> i + b) AS x FROM t                            | x=t.b,t.list
            SELECT (SELECT max(c) FROM u WHERE u.a = t.a) AS x FROM t                 | x=u.c
            SELECT x, y FROM t, LATERAL (SELECT b + 1 AS x, c AS y FROM u)            | x=t.b y=u.c
            WITH w AS (SELECT b AS x FROM t) SELECT p.x, q.x AS y FROM (SELECT x FROM w UNION ALL SELECT c FROM u) p, w q | x=t.b,u.c y=t.b
            SELECT total * 2 AS x FROM v                                              | x=v.total
            """)
    void aColumnComesFromThoseThatItIsComputedFrom(String query, String expected) {
        PipelineGraph graph = validate(SOURCES + "CREATE MATERIALIZED VIEW result AS " + query);
        assertThat(lineage(graph, "result")).isEqualTo(expected);
        assertThat(lineage(graph, "v")).isEqualTo("total=t.a,t.b");
    }

    @Test
    void everyKindOfDatasetIsInTheGraphAfterWhatItReads() throws Exception {
        Path landing = Files.createDirectory(folder.resolve("landing"));
        Files.writeString(landing.resolve("1.json"), "{\"id\": 1, \"at\": 2}");
        PipelineGraph graph = validate("""
                CREATE STREAMING TABLE history;
                CREATE FLOW apply AS AUTO CDC INTO history FROM STREAM raw KEYS (id) SEQUENCE BY at STORED AS SCD TYPE 2;
                CREATE STREAMING TABLE raw (id LONG, at LONG, twice LONG GENERATED ALWAYS AS (id * 2),
                  CONSTRAINT known EXPECT (id > 0) ON VIOLATION QUARANTINE ROW)
                AS SELECT id, at FROM STREAM read_files('%s', format => 'json');
                """.formatted(landing));
        assertThat(graph.datasets())
                .extracting(PipelineGraph.Dataset::kind)
                .containsExactly(Kind.Files, Kind.StreamingTable, Kind.Quarantine, Kind.StreamingTable);
        assertThat(lineage(graph, "raw").replace(landing.toString(), "in")).isEqualTo("id=in.id at=in.at twice=in.id");
        assertThat(lineage(graph, "history")).contains("id=raw.id", "__START_AT=raw.at");
    }

    @Test
    void anUpdateWithoutSparkHasTheSameGraph() {
        Map<String, Object> spec = Map.of("sources", List.of(Map.of("sql", SOURCES)));
        Update first = run(new Engine(Sessions::start), spec, false);
        Update idle = run(new Engine(settings -> null), spec, false);
        assertThat(idle.report().state()).isEqualTo(UpdateState.Completed);
        assertThat(idle.graph()).isEqualTo(first.graph());
        assertThat(lineage(idle.graph().orElseThrow(), "v")).isEqualTo("total=t.a,t.b");
    }

    @Test
    void anErrorIsQuotedWithTheLinesAroundIt() {
        String sql = SOURCES + "CREATE MATERIALIZED VIEW w AS\nSELECT nope FROM t";
        Update update = run(new Engine(Sessions::start), Map.of("sources", List.of(Map.of("sql", sql))), true);
        assertThat(update.graph()).isEmpty();
        assertThat(update.excerpts()).singleElement().satisfies(excerpt -> {
            assertThat(excerpt.place().line()).isEqualTo(5);
            assertThat(excerpt.lines().get(5 - excerpt.firstLine())).isEqualTo("SELECT nope FROM t");
        });
    }

    @Test
    void openLineageGetsRunsWithColumnsTracedThroughViews() throws Exception {
        List<JsonNode> events = new CopyOnWriteArrayList<>();
        Report report = sendTo(200, events, SOURCES + """
                CREATE MATERIALIZED VIEW result AS SELECT total FROM v;
                CREATE MATERIALIZED VIEW bad (CONSTRAINT no EXPECT (c < 0) ON VIOLATION FAIL UPDATE) AS SELECT c AS c, 'private' || a AS d FROM u;
                """);
        assertThat(report.warnings()).isEmpty();
        Map<String, List<JsonNode>> runs = events.stream()
                .collect(Collectors.groupingBy(event -> event.at("/job/name").asText()));
        assertThat(types(runs.get("default/test"))).containsExactly("START", "FAIL");
        assertThat(types(runs.get("default/test/main.default.bad"))).containsExactly("START", "FAIL");
        assertThat(types(runs.get("default/test/main.default.result"))).containsExactly("START", "COMPLETE");

        JsonNode done = runs.get("default/test/main.default.result").get(1);
        assertThat(done.at("/run/facets/parent/run/runId"))
                .isEqualTo(runs.get("default/test").get(0).at("/run/runId"));
        assertThat(done.at("/inputs/0/name").asText()).isEqualTo(new Lake(folder).table("t"));
        assertThat(done.at("/outputs/0/outputFacets/outputStatistics/rowCount").asLong())
                .isEqualTo(1);
        assertThat(done.at("/outputs/0/facets/columnLineage/fields/total/inputFields")
                        .findValuesAsText("field"))
                .containsExactly("a", "b");
        assertThat(events.toString()).contains("spec.sources[0]:5").doesNotContain("private1");
    }

    @Test
    void aServerThatRefusesIsOneWarning() throws Exception {
        Report report = sendTo(401, new CopyOnWriteArrayList<>(), SOURCES);
        assertThat(report.state()).isEqualTo(UpdateState.Completed);
        assertThat(report.warnings()).singleElement().asString().contains("HTTP 401");
    }

    private Report sendTo(int status, List<JsonNode> events, String sql) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/api/v1/lineage", exchange -> {
            try (exchange) {
                events.add(Json.MAPPER.readTree(exchange.getRequestBody()));
                exchange.sendResponseHeaders(status, 2);
                exchange.getResponseBody().write(new byte[] {'{', '}'});
            }
        });
        server.start();
        try {
            String url = "http://127.0.0.1:" + server.getAddress().getPort();
            Map<String, Object> spec = Map.of(
                    "sources", List.of(Map.of("sql", sql)), "configuration", Map.of("pipelines.openLineage.url", url));
            return run(new Engine(Sessions::start), spec, false).report();
        } finally {
            server.stop(0);
        }
    }

    private static List<String> types(List<JsonNode> events) {
        return events.stream().map(event -> event.get("eventType").asText()).toList();
    }

    private PipelineGraph validate(String sql) {
        Update update = run(new Engine(Sessions::start), Map.of("sources", List.of(Map.of("sql", sql))), true);
        assertThat(update.report().problems()).isEmpty();
        return update.graph().orElseThrow();
    }

    private Update run(Engine engine, Map<String, Object> spec, boolean validateOnly) {
        String id = UUID.randomUUID().toString();
        PipelineBundle pipeline =
                new Lake(folder).request(id, spec, Selection.ALL).pipeline();
        Update update = engine.start(
                new UpdateRequest(
                        id, 1, "Manual", "", folder.toString(), pipeline, Selection.ALL, validateOnly, Map.of()),
                event -> {});
        update.await();
        return update;
    }

    private static String lineage(PipelineGraph graph, String name) {
        return graph.datasets().stream()
                .filter(dataset -> dataset.name().equals("main.default." + name))
                .flatMap(dataset -> dataset.columns().stream())
                .map(column -> column.sources().stream()
                        .map(source -> source.dataset().replace("main.default.", "") + "." + source.column())
                        .sorted()
                        .collect(Collectors.joining(",", column.name() + "=", "")))
                .collect(Collectors.joining(" "));
    }
}
