package dev.millrace.connector.push;

import dev.millrace.connector.api.ReadContext;
import dev.millrace.connector.api.Source;
import dev.millrace.connector.files.internal.StrictRows;
import dev.millrace.engine.model.TableName;
import java.time.Duration;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * What the push endpoint of a table has accepted.
 *
 * @param columns those that producers send, as DDL
 */
record PushSource(TableName table, String columns) implements Source {
    static final String PREFIX = "push[";

    @Override
    public String identity() {
        return PREFIX + table + "]";
    }

    @Override
    public boolean streams() {
        return true;
    }

    @Override
    public Dataset<Row> open(ReadContext context) {
        StructType sent = StructType.fromDDL(columns);
        return context.stream(
                identity(),
                StrictRows.columns(sent),
                (flow, folder) -> new InboxBatches(
                        context.spark(),
                        sent,
                        new Inbox(flow.files(), flow.pipeline().inbox(table)),
                        new InboxLog(flow.files(), folder, InboxLog.Limits.DEFAULT),
                        flow.fence()));
    }

    @Override
    public Optional<Duration> triggerInterval() {
        return Optional.of(Duration.ofSeconds(1));
    }

    @Override
    public boolean leavesNoCopy() {
        return true;
    }
}
