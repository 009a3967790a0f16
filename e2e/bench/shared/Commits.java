import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.protocol.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Follows the log of a Delta table that is only appended to. */
final class Commits {
    private final Path table;
    private final Map<String, Long> timesByDataFile = new HashMap<>();
    private final NavigableMap<Long, Long> rowsByTime = new TreeMap<>();
    private long nextVersion;
    private long rows;

    Commits(Path table) {
        this.table = table;
    }

    /** The rows committed so far. It runs no Spark job, which would take a core from the streams. */
    long rows() throws IOException {
        for (; Files.exists(commit(nextVersion)); nextVersion++) {
            for (String action : Files.readAllLines(commit(nextVersion))) {
                JsonNode added = Json.MAPPER.readTree(action).path("add");
                if (added.path("dataChange").asBoolean()) {
                    rows += Json.MAPPER.readTree(added.get("stats").asText()).get("numRecords").asLong();
                    long time = Files.getLastModifiedTime(commit(nextVersion)).toMillis();
                    timesByDataFile.put(added.get("path").asText(), time);
                    rowsByTime.put(time, rows);
                }
            }
        }
        return rows;
    }

    /** From the last commit before one time to the last before the other, since only whole batches can be counted. */
    double rowsPerSecond(long start, long end) {
        Map.Entry<Long, Long> first = rowsByTime.floorEntry(start);
        Map.Entry<Long, Long> last = rowsByTime.floorEntry(end);
        return (last.getValue() - first.getValue()) * 1e3 / (last.getKey() - first.getKey());
    }

    /** For each number in the column, when the last row that {@link #rows} has counted was committed, in ms since 1970. */
    Map<Long, Long> timesBy(String column) {
        String[] dataFiles = timesByDataFile.keySet().stream()
                .map(name -> table.resolve(name).toString())
                .toArray(String[]::new);
        // The table's current version may hold the rows in compacted files, which say nothing of when they came.
        SparkSession spark = Tables.spark().newSession();
        spark.conf().set("spark.databricks.delta.formatCheck.enabled", false);
        Map<Long, Long> times = new HashMap<>();
        for (Row pair : spark.read().parquet(dataFiles).select(column, "_metadata.file_name").distinct().collectAsList()) {
            times.merge(pair.getLong(0), timesByDataFile.get(pair.getString(1)), Math::max);
        }
        return times;
    }

    private Path commit(long version) {
        return table.resolve("_delta_log/%020d.json".formatted(version));
    }
}
