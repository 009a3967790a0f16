package dev.millrace.engine.catalog.internal;

import dev.millrace.engine.catalog.Catalogs;
import dev.millrace.engine.catalog.PolicyReads;
import dev.millrace.engine.model.Policy;
import dev.millrace.engine.model.TableProperties;
import dev.millrace.engine.policy.internal.OptimizerBarrier;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.Trees;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.Option;

/**
 * Applies policies where Spark itself has looked a name up. {@link FolderCatalog} puts the present policy into the description
 * that it hands out, and Spark and Delta keep that with the rows, through time travel and change feeds too. Here it is taken off
 * again, so it is applied once. Millrace's own reads of its tables go by path, and never have it.
 */
final class PolicyRule extends Rule<LogicalPlan> {
    private final SparkSession spark;

    public PolicyRule(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return isDue(plan)
                ? plan.resolveOperatorsUp(Scala.partial(node -> guarded(node).map(table -> apply(node, table))))
                : plan;
    }

    private static boolean isDue(LogicalPlan plan) {
        return !plan.analyzed() && (guarded(plan).isPresent() || plan.children().exists(PolicyRule::isDue));
    }

    private static Optional<CatalogTable> guarded(LogicalPlan node) {
        Table table = node instanceof DataSourceV2Relation batch
                ? batch.table()
                : node instanceof StreamingRelationV2 stream ? stream.table() : null;
        Option<CatalogTable> description = node instanceof LogicalRelation relation
                ? relation.catalogTable()
                : node instanceof View view
                        ? Option.apply(view.desc())
                        : table instanceof DeltaTableV2 delta ? delta.catalogTable() : Option.empty();
        return Scala.optional(description)
                .filter(described -> described.properties().contains(TableProperties.POLICY));
    }

    /** The columns keep their ids, so all that refers to them now means the guarded ones. */
    private LogicalPlan apply(LogicalPlan node, CatalogTable table) {
        String name = table.identifier().unquotedString();
        if (node.output().exists(column -> MetadataAttribute.isValid(column.metadata()))) {
            throw denied(name, "its column _metadata cannot be read", "Leave it out.");
        }
        Catalogs catalogs = ((FolderCatalog)
                        spark.sessionState().catalogManager().catalog(CatalogTables.currentCatalog()))
                .catalogs();
        Dataset<Row> shown = new PolicyReads(spark, catalogs)
                .apply(
                        Policy.of(Scala.javaMap(table.properties()), name),
                        name,
                        Queries.ofRows(spark, unguarded(node, name)));
        LogicalPlan result = Queries.aliased(List.of(name), OptimizerBarrier.above(shown));
        List<Alias> columns = IntStream.range(0, node.output().size())
                .mapToObj(i -> {
                    Attribute old = node.output().apply(i);
                    return new Alias(
                            result.output().apply(i),
                            old.name(),
                            old.exprId(),
                            old.qualifier(),
                            Option.empty(),
                            Scala.seq(List.of()));
                })
                .toList();
        return new Project(Scala.seq(columns), result);
    }

    /** The same rows, with new ids for their columns. */
    private static LogicalPlan unguarded(LogicalPlan node, String name) {
        if (node instanceof LogicalRelation rows && !rows.isStreaming()) {
            return rows.copy(rows.relation(), rows.output(), Option.empty(), false, rows.stream())
                    .newInstance();
        } else if (node instanceof View view && view.child() instanceof Project columns) {
            return new Project(
                    Scala.seq(Scala.list(columns.projectList()).stream()
                            .map(column -> Trees.alias(
                                    column instanceof Alias alias ? alias.child() : (Expression) column, column.name()))
                            .toList()),
                    columns.child());
        }
        throw denied(name, "it cannot be used in this way", "Read it in a query, or stream from it in a flow.");
    }

    private static ProblemException denied(String table, String what, String remedy) {
        return new ProblemException(
                Reason.AccessDenied, "%s has a row filter or a mask, so %s.".formatted(table, what), remedy);
    }
}
