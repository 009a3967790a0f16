package dev.millrace.runner.table;

import dev.millrace.protocol.Json;
import dev.millrace.runner.cdc.Erasure;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.spark.CommandSessions;
import dev.millrace.runner.spark.delta.DeltaCommit;
import dev.millrace.runner.spark.delta.TableVersion;
import dev.millrace.runner.sql.Edit;
import dev.millrace.runner.storage.TableProperties;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/**
 * Runs an update's statements, each once however often the update is tried. A statement is Delta's own, with a transaction
 * identifier whose number is stored first: a retry takes the same number, and Delta finds that it has been committed.
 */
public record Edits(SparkSession spark, Writer writer) {
    /** Its number is the version that the table's last statement made, or a little less. */
    public static final String MARK = "millrace-statement";

    private static final long DONE = -1;

    /** A stored format. */
    private record Begun(String update, Map<String, Long> numbers) {}

    /** Gives the number of rows changed, or nothing if an earlier attempt has run it. */
    public OptionalLong run(int index, Edit edit, Path folder, Optional<TableNode> declared) {
        TableVersion table = TableVersion.at(spark, folder).orElseThrow();
        String key = index + "/" + table.id();
        if (!numbers().containsKey(key)) {
            store(key, table.version() + 1);
        }
        long number = numbers().getOrDefault(key, DONE);
        if (table.marks().getOrDefault(MARK, DONE) >= number) {
            return OptionalLong.empty();
        }
        declared.filter(node -> node.cdc().isPresent()).ifPresent(node -> forgetEvents(node, edit, folder, table));
        SparkSession session = CommandSessions.from(spark);
        session.conf().set("spark.databricks.delta.write.txnAppId", MARK);
        session.conf().set("spark.databricks.delta.write.txnVersion", number);
        session.conf()
                .set(
                        "spark.databricks.delta.commitInfo.userMetadata",
                        Json.MAPPER
                                .valueToTree(Map.of("update", writer.update(), "statement", index + 1))
                                .toString());
        writer.fence().run();
        long rows = session.sql(edit.on(folder)).first().getLong(0);
        // Delta commits no identifier if no row matched, and a retry must not meet the rows that the flows have added
        // since.
        store(key, DONE);
        return OptionalLong.of(rows);
    }

    private Map<String, Long> numbers() {
        return writer.files()
                .read(file(), Begun.class)
                .filter(begun -> begun.update().equals(writer.update()))
                .map(Begun::numbers)
                .orElse(Map.of());
    }

    private void store(String key, long number) {
        Map<String, Long> numbers = new HashMap<>(numbers());
        numbers.put(key, number);
        writer.fence().run();
        writer.files().write(file(), new Begun(writer.update(), numbers));
    }

    private Path file() {
        return new Path(writer.folder().state(), "~statements.json");
    }

    /** Before the statement, while the table still tells which keys it means. */
    private void forgetEvents(TableNode node, Edit edit, Path folder, TableVersion table) {
        OwnedTable events = Companion.events(node.definition(), writer, table.property(TableProperties.GENERATION))
                .table();
        if (events.current(spark).isPresent()) {
            DeltaCommit commit = events.begin(spark);
            new Erasure(node, edit, spark.read().format("delta").load(folder.toString())).rewrite(commit);
            events.commit(commit, Map.of());
        }
    }
}
