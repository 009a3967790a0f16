import dev.millrace.api.PipelineSpec;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.PipelineBundle;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Report;
import dev.millrace.report.UpdateState;
import dev.millrace.runner.spark.Sessions;
import dev.millrace.runner.update.Engine;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Applies the same batches of changes three ways, in turns, and checks that the three tables agree. */
public final class CdcBenchmark {
    private static final int CHANGES = 100_000;
    private static final int FILES = 8;
    private static final String VALUES = "id, name, city, balance";

    private final SparkSession spark = Sessions.start(Map.of());
    private final Engine engine = new Engine(Sessions::start);
    private final String storage;
    private final long size;

    private CdcBenchmark(String work, long size) {
        this.storage = work + "/" + size;
        this.size = size;
    }

    public static void main(String[] arguments) {
        System.out.printf("%d changes: median of %s, in seconds%n", CHANGES, arguments[1]);
        for (String size : arguments[2].split(",", -1)) {
            new CdcBenchmark(arguments[0], Long.parseLong(size)).run(Integer.parseInt(arguments[1]));
        }
        System.exit(0);
    }

    private void run(int rounds) {
        Dataset<Row> first = rows(spark.range(0, size, 1, FILES).selectExpr("id", "0L AS seq", "'U' AS op"));
        first.write().format("delta").save(table("feed"));
        first.drop("op").write().format("delta").option("delta.enableChangeDataFeed", true).save(table("merged"));
        Map<String, Runnable> ways = new LinkedHashMap<>();
        ways.put("MERGE", this::merge);
        ways.put("type 1", () -> update(1));
        ways.put("type 2", () -> update(2));
        System.err.printf("First load: type 1 %.0f s, type 2 %.0f s%n", seconds(() -> update(1)), seconds(() -> update(2)));
        Map<String, List<Double>> times = new LinkedHashMap<>();
        for (int round = 1; round <= rounds; round++) {
            changes(round).write().format("delta").mode("overwrite").save(table("batch"));
            read("batch").write().format("delta").mode("append").save(table("feed"));
            ways.forEach((name, way) -> times.computeIfAbsent(name, key -> new ArrayList<>()).add(seconds(way)));
        }
        check();
        times.forEach((name, all) -> System.out.printf(
                "%,11d rows  %-7s %6.1f  %5.2f x MERGE  %s%n",
                size, name, median(all), median(all) / median(times.get("MERGE")), all));
    }

    /** Keys all over the table and a tenth beyond it; one event in twenty deletes. */
    private Dataset<Row> changes(int round) {
        return rows(spark.range(0, CHANGES, 1, 2)
                .selectExpr(
                        "pmod(xxhash64(id, %d), %d) AS id".formatted(round, size + size / 10),
                        "%dL + id AS seq".formatted((long) round * CHANGES),
                        "if(id % 20 = 0, 'D', 'U') AS op"));
    }

    private static Dataset<Row> rows(Dataset<Row> events) {
        return events.selectExpr(
                "id",
                "hex(xxhash64(id, seq)) AS name",
                "'city ' || pmod(hash(id, seq), 5000) AS city",
                "pmod(hash(seq, id), 100000) / 100 AS balance",
                "seq",
                "op");
    }

    private void merge() {
        spark.sql("""
                MERGE INTO delta.`%s` t
                USING (SELECT /*+ BROADCAST(latest) */ * FROM (
                    SELECT id, max_by(struct(name, city, balance, seq, op), seq) AS e FROM delta.`%s` GROUP BY id) latest) s
                ON t.id = s.id
                WHEN MATCHED AND s.e.seq > t.seq AND s.e.op = 'D' THEN DELETE
                WHEN MATCHED AND s.e.seq > t.seq THEN
                    UPDATE SET name = s.e.name, city = s.e.city, balance = s.e.balance, seq = s.e.seq
                WHEN NOT MATCHED AND s.e.op <> 'D' THEN
                    INSERT (id, name, city, balance, seq) VALUES (s.id, s.e.name, s.e.city, s.e.balance, s.e.seq)
                """.formatted(table("merged"), table("batch")));
    }

    /** A whole update: validation, the lease, the stream and upkeep. */
    private void update(int type) {
        String sql = ("CREATE STREAMING TABLE type%d FLOW AUTO CDC FROM STREAM feed KEYS (id) APPLY AS DELETE WHEN op = 'D'"
                        + " SEQUENCE BY seq COLUMNS %s STORED AS SCD TYPE %1$d")
                .formatted(type, VALUES);
        PipelineSpec spec = Json.MAPPER.convertValue(Map.of("sources", List.of(Map.of("sql", sql))), PipelineSpec.class);
        PipelineBundle pipeline = new PipelineBundle("bench", "type" + type, spec, Map.of(), Map.of(), Map.of(), List.of());
        UpdateRequest request = new UpdateRequest(
                UUID.randomUUID().toString(), 1, "Manual", "", storage, pipeline, UpdateRequest.Selection.ALL, false, Map.of());
        Report report = engine.start(request, event -> {}).await();
        if (report.state() != UpdateState.Completed) {
            throw new IllegalStateException(report.message());
        }
    }

    private void check() {
        List<Row> digests = List.of(read("merged"), read("type1"), read("type2").filter("__END_AT IS NULL")).stream()
                .map(rows -> rows.selectExpr("count(*)", "bit_xor(xxhash64(" + VALUES + "))").first())
                .toList();
        if (digests.stream().distinct().count() != 1) {
            throw new IllegalStateException("The tables differ: " + digests);
        }
    }

    private Dataset<Row> read(String name) {
        return spark.read().format("delta").load(table(name));
    }

    private String table(String name) {
        return storage + "/tables/main/default/" + name;
    }

    private static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return Math.round((System.nanoTime() - start) / 1e8) / 10.0;
    }

    private static double median(List<Double> times) {
        return times.stream().sorted().toList().get(times.size() / 2);
    }
}
