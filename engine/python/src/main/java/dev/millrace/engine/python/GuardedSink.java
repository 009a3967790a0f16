package dev.millrace.engine.python;

import dev.millrace.engine.catalog.internal.WriteGuard;
import dev.millrace.engine.model.Sink;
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
