package dev.millrace.runner.python;

import dev.millrace.runner.definition.Sink;
import dev.millrace.runner.spark.catalog.WriteGuard;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** A sink whose options may name any place, and so one that a pipeline owns. */
record GuardedSink(Sink sink, WriteGuard guard) implements Sink {
    @Override
    public void check(StructType columns) {
        sink.check(columns);
    }

    @Override
    public boolean takesUpdates() {
        return sink.takesUpdates();
    }

    @Override
    public void write(Dataset<Row> rows, long batch) {
        guard.around(() -> sink.write(rows, batch));
    }
}
