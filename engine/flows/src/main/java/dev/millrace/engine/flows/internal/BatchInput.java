package dev.millrace.engine.flows.internal;

import dev.millrace.engine.spark.Scala;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper;
import org.apache.spark.sql.streaming.StreamingQuery;

/** What the sources of a stream give to its current batch. */
public final class BatchInput {
    private BatchInput() {}

    /** Whether they are known to give no row. A Delta source makes a batch for any commit, even one that only compacts files. */
    public static boolean isEmpty(StreamingQuery query) {
        LogicalPlan batch =
                ((StreamingQueryWrapper) query).streamingQuery().lastExecution().analyzed();
        return Scala.list(batch.collectLeaves()).stream().allMatch(BatchInput::hasNoRows);
    }

    private static boolean hasNoRows(LogicalPlan source) {
        if (source instanceof LocalRelation local) {
            return local.data().isEmpty();
        }
        return source instanceof LogicalRelation relation
                && relation.relation() instanceof HadoopFsRelation files
                && files.inputFiles().length == 0;
    }
}
