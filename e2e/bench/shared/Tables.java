import dev.millrace.engine.execution.Sessions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Reads and compares the Delta tables that the engines have written. */
final class Tables {
    private Tables() {}

    /** Starts Spark on first use. */
    static SparkSession spark() {
        return Sessions.start(Map.of());
    }

    static Dataset<Row> read(Path table) {
        return spark().read().format("delta").load(table.toString());
    }

    /** Throws unless all have the same rows in these columns. Returns how many rows that is. */
    static long requireSame(String columns, List<Dataset<Row>> tables) {
        // A sum, since a row that is there twice would drop out of an exclusive or.
        List<Row> digests = tables.stream()
                .map(rows -> rows.selectExpr("count(*)", "sum(CAST(xxhash64(" + columns + ") AS DECIMAL(20)))")
                        .first())
                .toList();
        if (digests.stream().distinct().count() != 1) {
            throw new IllegalStateException("The tables differ in " + columns + ": " + digests);
        }
        return digests.get(0).getLong(0);
    }

    static long requireSame(String columns, Path... tables) {
        return requireSame(columns, Stream.of(tables).map(Tables::read).toList());
    }

    static void requireCount(String what, long found, long expected) {
        if (found != expected) {
            throw new IllegalStateException("Expected %d %s, found %d".formatted(expected, what, found));
        }
    }
}
