package dev.millrace.engine.spark.delta;

import java.util.concurrent.Executor;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.Snapshot;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/** Delta's transaction, which can leave the log's checkpoint to another thread. That takes seconds, and a stream need not wait. */
final class Transaction extends OptimisticTransaction {
    private static final Logger LOG = LoggerFactory.getLogger(Transaction.class);

    private @Nullable Executor checkpoints;

    Transaction(DeltaLog log) {
        super(log, Option.empty(), Option.<Snapshot>empty());
    }

    void checkpointOn(Executor executor) {
        checkpoints = executor;
    }

    /** Delta asks after the commit. On a yes it would also replay the whole log at once, only for its own statistics. */
    @Override
    public boolean isCheckpointNeeded(long version, Snapshot committed) {
        boolean due = super.isCheckpointNeeded(version, committed);
        if (due && checkpoints != null) {
            SparkSession spark = spark();
            checkpoints.execute(() -> checkpoint(spark, committed));
        }
        return due && checkpoints == null;
    }

    private static void checkpoint(SparkSession spark, Snapshot committed) {
        DeltaLog log = committed.deltaLog();
        try {
            SparkSession.setActiveSession(spark);
            log.checkpoint(committed, Option.empty());
        } catch (Exception e) {
            LOG.warn("Version {} of {} has no checkpoint. A later one will.", committed.version(), log.dataPath(), e);
        }
    }
}
