package dev.millrace.engine.table;

import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.language.sql.DmlStatement;
import dev.millrace.engine.spark.CommandSessions;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.protocol.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/**
 * Runs an update's statements, each once however often the update is tried. A statement is Delta's own, with a transaction
 * identifier whose number is stored first: a retry takes the same number, and Delta finds that it has been committed.
 */
public record DmlCommits(SparkSession spark, UpdateStorage storage) {
    /** Its number is the version that the table's last statement made, or a little less. */
    public static final String MARK = "millrace-statement";

    private static final long DONE = -1;

    /** A stored format. */
    private record Begun(String update, Map<String, Long> numbers) {}

    /** Whether an earlier attempt has run it. */
    public boolean isDone(int index, TableVersion table) {
        Long number = numbers().get(index + "/" + table.id());
        return number != null && table.marks().getOrDefault(MARK, DONE) >= number;
    }

    /** Takes what the statement will change out of the events that AUTO CDC remembers. */
    public void forgetEvents(TableNode node, DmlStatement dml, Ledger ledger) {
        new RememberedEvents(spark, node, storage, ledger).erase(dml);
    }

    /**
     * Gives the number of rows changed, or nothing if an earlier attempt has run it.
     *
     * @param first what must be done before it, and may be done again
     */
    public OptionalLong run(int index, DmlStatement dml, Path folder, Runnable first) {
        TableVersion table = TableVersion.at(spark, folder).orElseThrow();
        String key = index + "/" + table.id();
        if (isDone(index, table)) {
            return OptionalLong.empty();
        } else if (!numbers().containsKey(key)) {
            store(key, table.version() + 1);
        }
        long number = numbers().getOrDefault(key, DONE);
        first.run();
        SparkSession session = CommandSessions.from(spark);
        session.conf().set("spark.databricks.delta.write.txnAppId", MARK);
        session.conf().set("spark.databricks.delta.write.txnVersion", number);
        session.conf()
                .set(
                        "spark.databricks.delta.commitInfo.userMetadata",
                        Json.MAPPER
                                .valueToTree(Map.of("update", storage.update(), "statement", index + 1))
                                .toString());
        storage.fence().run();
        long rows = session.sql(dml.on(folder)).first().getLong(0);
        // Delta commits no identifier if no row matched, and a retry must not meet the rows that the flows have added
        // since.
        store(key, DONE);
        return OptionalLong.of(rows);
    }

    private Map<String, Long> numbers() {
        return storage.files()
                .read(file(), Begun.class)
                .filter(begun -> begun.update().equals(storage.update()))
                .map(Begun::numbers)
                .orElse(Map.of());
    }

    private void store(String key, long number) {
        Map<String, Long> numbers = new HashMap<>(numbers());
        numbers.put(key, number);
        storage.fence().run();
        storage.files().write(file(), new Begun(storage.update(), numbers));
    }

    private Path file() {
        return new Path(storage.folder().state(), "~statements.json");
    }
}
