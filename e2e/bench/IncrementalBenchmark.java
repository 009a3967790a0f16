import dev.millrace.protocol.Report;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** One size of a fact table, to which rows are appended, with the same view of it in each engine. */
public final class IncrementalBenchmark {
    private static final int CUSTOMERS = 100_000;
    private static final int DISTRICTS = 10_000;
    private static final int ROWS_PER_FILE = 5_000_000;
    private static final String VIEW = """
            CREATE MATERIALIZED VIEW revenue
            AS SELECT c.district, count(*) AS sales, sum(s.quantity) AS units, sum(s.cents) AS cents
            FROM sales s JOIN customers c ON s.customer = c.id GROUP BY c.district
            """;

    private final String label;
    private final EmbeddedMillrace millrace;
    private final EmbeddedPeer peer;
    private final List<String> techniques = new ArrayList<>();
    private long rows;

    private IncrementalBenchmark(Path work, long size) {
        label = "%,d rows".formatted(size);
        millrace = new EmbeddedMillrace(work.resolve(size + "/millrace"), "revenue", VIEW);
        peer = new EmbeddedPeer(work.resolve(size + "/peer"), "sales_" + size);
        append("customers", customers());
        sell(size);
        peer.addTable(millrace.table("customers"));
        peer.addTable(millrace.table("sales"));
        millrace.update();
        peer.update(VIEW);
    }

    /** Takes a work folder, the numbers of warm-ups and rounds, the two sizes, and the rows appended in a round. */
    public static void main(String[] arguments) {
        Benchmark.runAndExit(() -> run(
                Path.of(arguments[0]),
                Integer.parseInt(arguments[1]),
                Integer.parseInt(arguments[2]),
                Long.parseLong(arguments[3]),
                Long.parseLong(arguments[4]),
                Long.parseLong(arguments[5])));
    }

    private static void run(Path work, int warmUps, int rounds, long fewRows, long manyRows, long appended) {
        IncrementalBenchmark few = new IncrementalBenchmark(work, fewRows);
        IncrementalBenchmark many = new IncrementalBenchmark(work, manyRows);
        Timings timings = Timings.ofRounds(warmUps, rounds, round -> {
            few.refresh(appended, round);
            many.refresh(appended, round);
        });
        few.check();
        many.check();

        System.out.printf("Join and aggregate, %,d rows appended: median of %d (range), in seconds%n", appended, rounds);
        timings.print();
        Aims.none(few.label + ", times the peer's speed", timings.ratio(few.peerName(), few.millraceName()));
        Aims.atLeast(many.label + ", times the peer's speed", timings.ratio(many.peerName(), many.millraceName()), 5);
        Aims.atMost("Millrace's time, larger table to smaller", timings.ratio(many.millraceName(), few.millraceName()), 1.5);
        Aims.none("the peer's time, larger table to smaller", timings.ratio(many.peerName(), few.peerName()));
        for (IncrementalBenchmark size : List.of(few, many)) {
            System.out.printf(
                    "  Millrace's technique in each round, %s: %s%n",
                    size.label, String.join(", ", size.techniques.subList(warmUps, warmUps + rounds)));
        }
    }

    /** Millrace goes first, and so pays for whatever Delta caches about the new version. */
    private void refresh(long appended, Timings round) {
        sell(appended);
        round.time(millraceName(), () -> note(millrace.update()));
        round.time(peerName(), () -> peer.update(VIEW));
    }

    private void note(Report report) {
        techniques.add(String.valueOf(report.flows().get(0).technique()));
    }

    private void check() {
        Tables.requireSame("district, sales, units, cents", millrace.table("revenue"), peer.table("revenue"));
        long counted = Tables.read(millrace.table("revenue")).selectExpr("sum(sales)").first().getLong(0);
        Tables.requireCount("sales in the view", counted, rows);
    }

    private static Dataset<Row> customers() {
        return Tables.spark()
                .range(0, CUSTOMERS, 1, 1)
                .selectExpr("id", "hex(xxhash64(id)) AS name", "CAST(id %% %d AS INT) AS district".formatted(DISTRICTS));
    }

    /** The values are hashes of the id, so they neither repeat in runs nor cluster in files. */
    private void sell(long count) {
        int files = (int) ((count + ROWS_PER_FILE - 1) / ROWS_PER_FILE);
        append("sales", Tables.spark()
                .range(rows, rows + count, 1, files)
                .selectExpr(
                        "id",
                        "pmod(xxhash64(id, 1), %d) AS customer".formatted(CUSTOMERS),
                        "CAST(1 + pmod(xxhash64(id, 2), 20) AS INT) AS quantity",
                        "1 + pmod(xxhash64(id, 3), 1000000) AS cents",
                        "timestamp_millis(1700000000000 + id * 100 + pmod(xxhash64(id, 4), 60000)) AS sold_at"));
        rows += count;
    }

    private void append(String table, Dataset<Row> added) {
        added.write()
                .format("delta")
                .mode("append")
                .option("delta.enableChangeDataFeed", true)
                .save(millrace.table(table).toString());
    }

    private String millraceName() {
        return label + ", Millrace";
    }

    private String peerName() {
        return label + ", peer";
    }
}
