package dev.millrace.engine.flows.sink;

import dev.millrace.engine.catalog.Catalogs;
import dev.millrace.engine.graph.PathMappings;
import dev.millrace.engine.language.sql.NameParser;
import dev.millrace.engine.maintenance.OwnershipGuard;
import dev.millrace.engine.model.Scope;
import dev.millrace.engine.model.Sink;
import dev.millrace.engine.storage.Storage;
import dev.millrace.report.Place;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Appends each batch to a Delta table once: the table records the stream and the batch in the same commit. */
public final class DeltaSink implements Sink {
    /** Spark's id for the stream on this thread. It lasts exactly as long as the checkpoint that numbers the batches. */
    private static final String QUERY_ID = "sql.streaming.queryId";

    private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final OwnershipGuard ownership;
    private final List<String> name;
    private final String folder;

    public DeltaSink(Map<String, String> given, Catalogs catalogs, Scope scope, PathMappings paths, Place place) {
        options.putAll(given);
        String table = options.remove("tableName");
        String path = options.remove("path");
        if (table != null && path == null) {
            name = NameParser.parts(table, place);
            folder = catalogs.locate(scope.qualify(name)).toString();
        } else if (path != null && table == null) {
            folder = Storage.at(paths.apply(path), catalogs.main().hadoop())
                    .root()
                    .toString();
            name = List.of("delta", folder);
        } else {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "A Delta sink needs exactly one of the options tableName and path.",
                    "Give one.");
        }
        ownership = new OwnershipGuard(catalogs, scope.catalog(), scope.schema());
    }

    @Override
    public void check(StructType columns) {
        ownership.requireUnowned(name, false);
    }

    @Override
    public boolean takesUpdates() {
        return false;
    }

    @Override
    public void write(Dataset<Row> rows, long batch) {
        check(rows.schema());
        rows.write()
                .format("delta")
                .mode("append")
                .options(options)
                .option(
                        "txnAppId",
                        Objects.requireNonNull(
                                rows.sparkSession().sparkContext().getLocalProperty(QUERY_ID)))
                .option("txnVersion", batch)
                .save(folder);
    }
}
