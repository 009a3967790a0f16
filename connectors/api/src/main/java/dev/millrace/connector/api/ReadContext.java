package dev.millrace.connector.api;

import dev.millrace.engine.spark.stream.BatchStreams;
import dev.millrace.engine.spark.stream.Batches;
import dev.millrace.report.Problem;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** What the engine lends to the sources of one plan of a query. */
public interface ReadContext {
    /** What the rows are for. It decides what a batch read does about data that is still being written. */
    enum Purpose {
        /** Refuses it, having no report to tell of it. */
        QUERY,
        /** Takes the part that is whole, since the next refresh reads it again. */
        VIEW,
        /** Waits for it, since a ONCE flow would never get the rest, and a snapshot would delete it. */
        TABLE
    }

    /** What sources tell the flow beside their rows. */
    interface Progress {
        /** The number of rows with rescued values since the last call, which comes just before a batch's commit. */
        default long takeRescued() {
            return 0;
        }

        /** Whether something was left for later, so that the flow has work even if its sources stay as they are. */
        boolean waits();
    }

    SparkSession spark();

    Purpose purpose();

    /** Puts a warning into the update's report. A running stream may call it too. */
    void warn(Problem warning);

    /** Empty outside a flow, and in a validation if what is stored belongs to other sources. */
    Optional<FlowStorage> flow();

    /** Empty if the query is only checked. Then a source must write nothing, and its stream is never started. */
    Optional<FlowWrite> write();

    /** The one object of this class that all reads of the update share. */
    <T> T sharedInUpdate(Class<T> type, Supplier<T> create);

    /** The one object of this class that the reads of this plan share. */
    <T> T sharedInPlan(Class<T> type, Supplier<T> create);

    void report(Progress progress);

    /** A copy of the options in which each reference to a secret has its value. Errors and logs have those masked. */
    default Map<String, String> withSecrets(Map<String, String> options) {
        return ConnectorOptions.ready(spark(), options);
    }

    /** A stream of these batches. When it starts, the function gets the source's own folder in the checkpoint. */
    default Dataset<Row> stream(String name, StructType columns, BiFunction<FlowStorage, Path, Batches> start) {
        return BatchStreams.of(spark(), columns, name, folder -> start.apply(flow().orElseThrow(), folder));
    }
}
