package dev.millrace.engine.flows;

import dev.millrace.engine.flows.incremental.internal.PinnedQuery;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.Input;
import dev.millrace.engine.planning.FlowPlan;
import dev.millrace.engine.planning.TableReads;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * Makes a flow wait for files where no rows would be an answer that lasts: a ONCE flow would be done, and a snapshot or a
 * REPLACE WHERE would delete what the table has.
 */
record MissingFiles(Graph graph, TableReads reads, SparkSession spark) {
    /** Before a batch query is computed. */
    public void check(FlowPlan plan) {
        FlowNode flow = plan.flow();
        if (flow.isOnce() || flow.definition().isBatch()) {
            PinnedQuery.emptyFolder(plan.rows()).or(() -> upstream(flow)).ifPresent(MissingFiles::await);
        }
    }

    /** After a stream that runs once has written nothing. */
    public void check(FlowNode flow) {
        own(flow).or(() -> upstream(flow)).ifPresent(MissingFiles::await);
    }

    private static Optional<String> own(FlowNode flow) {
        return flow.query().sources().stream()
                .flatMap(source ->
                        source
                                .path()
                                .filter(path -> source.version(
                                                flow.definition().scope().settings())
                                        .isEmpty())
                                .stream())
                .findFirst();
    }

    /** Through the pipeline's tables that are empty for want of files. */
    private Optional<String> upstream(FlowNode flow) {
        return flow.query().leaves().stream()
                .flatMap(input ->
                        input.origin() instanceof Input.Declared source && !source.quarantine() && isEmpty(input)
                                ? graph.flows().stream()
                                        .filter(other -> other.target().name().equals(source.name()))
                                : Stream.empty())
                .flatMap(other -> own(other).or(() -> upstream(other)).stream())
                .findFirst();
    }

    private boolean isEmpty(Input table) {
        return reads.locate(table)
                .flatMap(folder -> TableVersion.at(spark, folder))
                .filter(stored -> stored.files() > 1 || !stored.rows(spark).isEmpty())
                .isEmpty();
    }

    private static void await(String path) {
        throw new ProblemException(
                Reason.WaitingForFiles, "There are no files at " + path + ".", "This flow runs once there are.");
    }
}
