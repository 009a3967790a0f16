import dev.millrace.api.PipelineSpec;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.PipelineBundle;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.ExpectationReport;
import dev.millrace.report.FlowReport;
import dev.millrace.protocol.Report;
import dev.millrace.report.UpdateState;
import dev.millrace.engine.execution.Sessions;
import dev.millrace.engine.execution.Engine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;

/** Loads the same JSON files into a new Delta table three ways, in turns, and checks the tables and the counts. */
public final class IngestBenchmark {
    private enum Way {
        SPARK("Spark, no checks"),
        GIVEN("Millrace, schema given"),
        INFERRED("Millrace, schema inferred");

        final String label;

        Way(String label) {
            this.label = label;
        }
    }

    private record Rule(String name, String condition, String action) {}

    private static final int FILES = 40;
    private static final long WARM_UP_ROWS = 1_000_000;
    private static final String SCHEMA =
            "id BIGINT, customer BIGINT, email STRING, country STRING, quantity BIGINT, amount DOUBLE, paid BOOLEAN, at TIMESTAMP";
    private static final String COLUMNS = "id, customer, email, country, quantity, amount, paid, at";
    private static final List<String> COUNTRIES = List.of("DE", "FR", "GB", "IN", "JP", "US");
    private static final List<Rule> RULES = List.of(
            new Rule("has_id", "id IS NOT NULL", "ON VIOLATION FAIL UPDATE"),
            new Rule("has_customer", "customer IS NOT NULL", "ON VIOLATION DROP ROW"),
            new Rule("positive_amount", "amount > 0", "ON VIOLATION DROP ROW"),
            new Rule("known_country", "country IN ('DE', 'FR', 'GB', 'IN', 'JP', 'US')", ""),
            new Rule("plausible_email", "email LIKE '%@%'", ""));

    private final SparkSession spark = Sessions.start(Map.of());
    private final Path work;
    private final long rows;
    private final Map<Way, FlowReport> reports = new EnumMap<>(Way.class);

    private IngestBenchmark(Path work, long rows) throws IOException {
        this.work = work;
        this.rows = rows;
        Files.createDirectories(landing());
        IntStream.range(0, FILES).parallel().forEach(this::land);
    }

    public static void main(String[] arguments) throws IOException {
        int rounds = Integer.parseInt(arguments[1]);
        long rows = Long.parseLong(arguments[2]);
        new IngestBenchmark(Path.of(arguments[0], "warm-up"), Math.min(rows, WARM_UP_ROWS)).time(2);
        var benchmark = new IngestBenchmark(Path.of(arguments[0], "timed"), rows);
        Map<Way, List<Double>> times = benchmark.time(rounds);
        benchmark.check();
        System.out.printf("%,d JSON rows into a new table: median of %d, in seconds%n", rows, rounds);
        times.forEach((way, all) -> System.out.printf(
                "%-26s %6.1f  %5.2f x Spark  %s%n", way.label, median(all), median(all) / median(times.get(Way.SPARK)), all));
        System.exit(0);
    }

    /** One row in a thousand breaks each rule that drops, and one in a hundred each rule that warns. */
    private void land(int file) {
        var random = new SplittableRandom(file);
        try (Writer out = Files.newBufferedWriter(landing().resolve(file + ".json"))) {
            for (long id = rows * file / FILES; id < rows * (file + 1) / FILES; id++) {
                int customer = random.nextInt(1_000_000);
                out.write("{\"id\":" + id
                        + ",\"customer\":" + (random.nextInt(1000) == 0 ? "null" : customer)
                        + ",\"email\":\"user" + customer + (random.nextInt(100) == 0 ? "" : "@example.com")
                        + "\",\"country\":\"" + (random.nextInt(100) == 0 ? "??" : COUNTRIES.get(customer % COUNTRIES.size()))
                        + "\",\"quantity\":" + random.nextInt(1, 10)
                        + ",\"amount\":" + (random.nextInt(1000) == 0 ? -1 : 1) * random.nextInt(1, 50_000) / 100.0
                        + ",\"paid\":" + random.nextBoolean()
                        + ",\"at\":\"" + Instant.ofEpochSecond(1_767_225_600 + id / 10)
                        + "\"}\n");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Map<Way, List<Double>> time(int rounds) throws IOException {
        Map<Way, List<Double>> times = new EnumMap<>(Way.class);
        for (int round = 0; round < rounds; round++) {
            for (Way way : Way.values()) {
                FileUtils.deleteDirectory(storage(way).toFile());
                // To the engine these are then new files, whose columns it cannot remember.
                for (int file = 0; file < FILES; file++) {
                    FileUtils.touch(landing().resolve(file + ".json").toFile());
                }
                DeltaLog.clearCache();
                long start = System.nanoTime();
                load(way);
                times.computeIfAbsent(way, key -> new ArrayList<>()).add(Math.round((System.nanoTime() - start) / 1e8) / 10.0);
            }
        }
        return times;
    }

    private void load(Way way) {
        switch (way) {
            case SPARK -> spark.read().schema(SCHEMA).json(landing().toString()).write().format("delta").save(table(way));
            case GIVEN -> update(way, "schema => '" + SCHEMA + "'");
            case INFERRED -> update(way, "schemaHints => 'at TIMESTAMP'");
        }
    }

    /** A whole update: validation, the lease, the stream and maintenance. */
    private void update(Way way, String option) {
        String constraints = RULES.stream()
                .map(rule -> "CONSTRAINT %s EXPECT (%s) %s".formatted(rule.name(), rule.condition(), rule.action()))
                .collect(Collectors.joining(", "));
        String sql = "CREATE STREAMING TABLE orders (%s) AS SELECT * FROM STREAM read_files('%s', format => 'json', %s)"
                .formatted(constraints, landing(), option);
        PipelineSpec spec = Json.MAPPER.convertValue(Map.of("sources", List.of(Map.of("sql", sql))), PipelineSpec.class);
        PipelineBundle pipeline = new PipelineBundle("bench", "ingest", spec, Map.of(), Map.of(), Map.of(), List.of());
        UpdateRequest request = new UpdateRequest(
                UUID.randomUUID().toString(), 1, "Manual", "", storage(way).toString(), pipeline, UpdateRequest.Selection.ALL, false, Map.of());
        Report report = new Engine(Sessions::start).start(request, event -> {}).await();
        if (report.state() != UpdateState.Completed) {
            throw new IllegalStateException(report.message());
        }
        reports.put(way, report.flows().get(0));
    }

    /** Millrace must hold the rows of Spark's table that no rule drops, and have counted the violations in that table. */
    private void check() {
        Dataset<Row> all = read(Way.SPARK);
        expect("Spark's rows", all.count(), rows);
        Row kept = digest(all.filter("customer IS NOT NULL AND amount > 0"));
        Row violations = all.selectExpr(RULES.stream()
                        .map(rule -> "count_if((%s) IS NOT TRUE) AS %s".formatted(rule.condition(), rule.name()))
                        .toArray(String[]::new))
                .first();
        reports.forEach((way, report) -> {
            expect(way.label + ", rows", digest(read(way)), kept);
            expect(way.label + ", dropped", report.droppedRows(), rows - kept.getLong(0));
            expect(way.label + ", rules", report.expectations().size(), RULES.size());
            for (ExpectationReport rule : report.expectations()) {
                expect(way.label + ", " + rule.name(), rule.failed(), violations.getAs(rule.name()));
            }
        });
    }

    private static Row digest(Dataset<Row> table) {
        return table.selectExpr("count(*)", "bit_xor(xxhash64(" + COLUMNS + "))").first();
    }

    private static void expect(String what, Object found, Object expected) {
        if (!found.equals(expected)) {
            throw new IllegalStateException("%s: expected %s, found %s".formatted(what, expected, found));
        }
    }

    private Dataset<Row> read(Way way) {
        return spark.read().format("delta").load(table(way));
    }

    private Path landing() {
        return work.resolve("landing");
    }

    private Path storage(Way way) {
        return work.resolve(way.name());
    }

    private String table(Way way) {
        return storage(way) + "/tables/main/default/orders";
    }

    private static double median(List<Double> times) {
        return times.stream().sorted().toList().get(times.size() / 2);
    }
}
