package dev.millrace.engine.flows.incremental.internal;

import dev.millrace.connector.api.FileListing;
import dev.millrace.engine.spark.plan.Queries;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.delta.files.TahoeLogFileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.Option;

/** Tells apart the places from which a plan takes rows. */
final class PlanLeaves {
    private PlanLeaves() {}

    /** A Delta table as it is at the time of reading. */
    static Optional<TahoeLogFileIndex> latest(LogicalPlan plan) {
        return delta(plan).filter(index -> !index.isTimeTravelQuery());
    }

    static Optional<TahoeLogFileIndex> delta(LogicalPlan plan) {
        return Queries.fileIndex(plan)
                .filter(TahoeLogFileIndex.class::isInstance)
                .map(TahoeLogFileIndex.class::cast);
    }

    /** Files that have been listed for this query. */
    static Optional<FileListing> files(LogicalPlan plan) {
        return Queries.fileIndex(plan).filter(FileListing.class::isInstance).map(FileListing.class::cast);
    }

    static boolean isConstant(LogicalPlan plan) {
        return plan instanceof LocalRelation
                || plan instanceof OneRowRelation
                || plan instanceof Range
                || delta(plan).filter(TahoeLogFileIndex::isTimeTravelQuery).isPresent();
    }

    /** The same columns, from the files that these other rows of the table come from. */
    static LogicalPlan redirect(LogicalPlan leaf, Dataset<Row> rows) {
        LogicalRelation old = (LogicalRelation) leaf;
        HadoopFsRelation files = (HadoopFsRelation) old.relation();
        return new LogicalRelation(
                files.copy(
                        Queries.fileIndex(rows.queryExecution().logical()).orElseThrow(),
                        files.partitionSchema(),
                        files.dataSchema(),
                        files.bucketSpec(),
                        files.fileFormat(),
                        files.options(),
                        files.sparkSession()),
                old.output(),
                old.catalogTable(),
                false,
                Option.empty());
    }
}
