package dev.millrace.engine.table;

import static dev.millrace.engine.spark.plan.Multisets.SIGN;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.millrace.engine.spark.delta.DeltaCommit;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.spark.plan.Multisets;
import dev.millrace.engine.spark.plan.RowIdentity;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Takes some rows out of a table and puts others in. Only the files that hold a row which goes are written again. */
final class RowPatch {
    /** A table up to this size is written again whole, which saves the jobs that would look for the files. */
    private static final long SMALL_BYTES = 2 << 20;

    private static final int MOST_BROADCAST = 100_000;
    private static final String FILE = "__millrace_file";
    private static final String CHANGE_TYPE = "_change_type";

    private final DeltaCommit commit;
    private final TableVersion table;

    RowPatch(DeltaCommit commit) {
        this.commit = commit;
        this.table = commit.base().orElseThrow();
    }

    /**
     * Returns how many rows were added. Throws if the table lacks a row that is to go: then the change is not that of the
     * rows which it has.
     *
     * @param removed is computed several times, and the added rows once
     */
    long apply(Dataset<Row> added, Dataset<Row> removed) {
        long count = removed.count();
        if (count == 0) {
            return commit.write(added);
        }
        boolean small = table.bytes() <= SMALL_BYTES;
        Dataset<Row> wanted = removed.select(identity(removed));
        Dataset<Row> keys = count <= MOST_BROADCAST ? functions.broadcast(wanted) : wanted;
        List<String> files = small ? List.of() : filesWith(keys);
        DeltaCommit.Taken taken = commit.takeOut(name -> small || files.contains(name));
        Dataset<Row> old = taken.rows();
        Dataset<Row> survivors = small
                ? without(old, removed)
                : Multisets.match(old, List.of(identity(old)), keys, "left_anti")
                        .unionByName(without(Multisets.match(old, List.of(identity(old)), keys, "left_semi"), removed));
        Dataset<Row> written = survivors.unionByName(withFeed(added, removed), true);
        return commit.write(small && table.layout().partitionBy().isEmpty() ? written.coalesce(1) : written)
                - (taken.count() - count);
    }

    private List<String> filesWith(Dataset<Row> keys) {
        Dataset<Row> rows = commit.rows();
        return Multisets.match(
                        rows.withColumn(FILE, col("_metadata.file_name")), List.of(identity(rows)), keys, "left_semi")
                .select(FILE)
                .distinct()
                .as(Encoders.STRING())
                .collectAsList();
    }

    /** Of rows that are alike, only as many go as are asked for. */
    private static Dataset<Row> without(Dataset<Row> rows, Dataset<Row> removed) {
        Column present = when(col(SIGN).gt(0), true)
                .otherwise(functions.raise_error(lit("The table lacks a row that its change removes.")));
        return Multisets.net(rows.withColumn(SIGN, lit(1)).unionByName(removed.withColumn(SIGN, lit(-1))))
                .filter(present)
                .drop(SIGN);
    }

    /** Delta puts the rows that have a change type into the feed, and the others into the table. */
    private Dataset<Row> withFeed(Dataset<Row> added, Dataset<Row> removed) {
        if (!table.hasChangeFeed()) {
            return added;
        }
        Column twice = functions.explode(functions.array(lit(null), lit("insert")));
        return added.withColumn(CHANGE_TYPE, twice).unionByName(removed.withColumn(CHANGE_TYPE, lit("delete")));
    }

    private static Column[] identity(Dataset<Row> rows) {
        return RowIdentity.of(rows.schema()).toArray(Column[]::new);
    }
}
