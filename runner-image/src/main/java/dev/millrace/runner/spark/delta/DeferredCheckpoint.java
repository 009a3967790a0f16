package dev.millrace.runner.spark.delta;

import java.util.concurrent.Executor;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.CommittedTransaction;
import org.apache.spark.sql.delta.hooks.CheckpointHook$;
import org.apache.spark.sql.delta.hooks.PostCommitHook;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delta's own checkpoint hook, run on an executor. It takes seconds, for which a stream's next batch need not wait. */
record DeferredCheckpoint(Executor executor) implements PostCommitHook {
    private static final Logger LOG = LoggerFactory.getLogger(DeferredCheckpoint.class);

    @Override
    public String name() {
        return "Deferred checkpoint";
    }

    @Override
    public void run(SparkSession spark, CommittedTransaction commit) {
        if (commit.maintenanceOperation().shouldCheckpoint()) {
            executor.execute(() -> {
                try {
                    SparkSession.setActiveSession(spark);
                    CheckpointHook$.MODULE$.run(spark, commit);
                } catch (Exception e) {
                    LOG.warn(
                            "Version {} of {} has no checkpoint. A later one will.",
                            commit.committedVersion(),
                            commit.deltaLog().dataPath(),
                            e);
                }
            });
        }
    }
}
