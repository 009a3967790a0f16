package dev.millrace.engine.planning.internal;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;

/**
 * The order of a query's streams in its plan. A checkpoint knows them only by that order, which need not be the one in
 * which the query names them: after {@code a.union(b)} has become {@code b.union(a)}, each would get the other's offset.
 */
public final class StreamOrder {
    private static final String MARK = "__millrace_stream";

    private StreamOrder() {}

    public static Dataset<Row> mark(Dataset<Row> stream, String source) {
        return Queries.named(List.of(MARK, source), stream);
    }

    /** The sources of the marked streams. Throws on one that has no mark. */
    public static List<String> of(Dataset<Row> rows) {
        return sources(rows.queryExecution().analyzed()).toList();
    }

    private static Stream<String> sources(LogicalPlan node) {
        if (node instanceof SubqueryAlias alias
                && alias.identifier().qualifier().contains(MARK)) {
            return Stream.of(alias.alias());
        } else if (node.isStreaming() && node.children().isEmpty() && !(node instanceof CTERelationRef)) {
            throw new ProblemException(
                    Reason.InvalidQuery,
                    "The query has a stream that was opened outside it.",
                    "Move that readStream into the function.");
        }
        return Scala.list(node.children()).stream().flatMap(StreamOrder::sources);
    }
}
