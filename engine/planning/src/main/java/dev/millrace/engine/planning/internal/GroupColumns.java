package dev.millrace.engine.planning.internal;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.Trees;
import dev.millrace.engine.spark.plan.Queries;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.optimizer.InlineCTE;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * The stored groups of a streaming aggregate, in those of the query's columns that follow from a group's key. For
 * {@code SELECT upper(name) AS who, sum(n) AS n ... GROUP BY name} that is who.
 */
public final class GroupColumns {
    /** One more column, with the key as it is stored. */
    public static final String KEY = "__millrace_group";

    private final StructType keyType;
    private final Collection<ByteBuffer> keys;
    private final Attribute stored =
            Trees.alias(Literal.create(null, DataTypes.BinaryType), KEY).toAttribute();

    private GroupColumns(StructType keyType, Collection<ByteBuffer> keys) {
        this.keyType = keyType;
        this.keys = keys;
    }

    /** Empty if the query's rows cannot be traced to such groups. */
    public static Optional<Dataset<Row>> of(Dataset<Row> query, StructType keyType, Collection<ByteBuffer> keys) {
        return new GroupColumns(keyType, keys)
                .overKeys(new InlineCTE(true, false).apply(Queries.planOf(query)))
                .map(plan -> Queries.ofRows(query.sparkSession(), plan));
    }

    private Optional<LogicalPlan> overKeys(LogicalPlan node) {
        if (node instanceof Aggregate aggregate) {
            return groups(Scala.list(aggregate.groupingExpressions()), Scala.list(aggregate.aggregateExpressions()));
        } else if (node instanceof Distinct) {
            return groups(Scala.list(node.output()), Scala.list(node.output()));
        }
        List<LogicalPlan> streams = Scala.list(node.children()).stream()
                .filter(LogicalPlan::isStreaming)
                .toList();
        if (streams.size() != 1 || (node.children().size() > 1 && !(node instanceof Join))) {
            return Optional.empty();
        }
        List<? extends NamedExpression> items =
                node instanceof Project project ? Scala.list(project.projectList()) : Scala.list(node.output());
        return overKeys(streams.get(0)).map(child -> select(items.stream().map(Expression.class::cast), child));
    }

    private Optional<LogicalPlan> groups(List<? extends Expression> grouping, List<? extends NamedExpression> items) {
        if (grouping.size() != keyType.length()
                || !IntStream.range(0, grouping.size())
                        .allMatch(i -> DataType.equalsStructurally(
                                grouping.get(i).dataType(), keyType.fields()[i].dataType(), true))) {
            return Optional.empty();
        }
        List<Attribute> columns = new ArrayList<>();
        grouping.forEach(key -> columns.add(
                key instanceof Attribute column
                        ? column
                        : Trees.alias(key, "key").toAttribute()));
        columns.add(stored);
        LogicalPlan rows = new LocalRelation(
                Scala.seq(columns), Scala.seq(keys.stream().map(this::row).toList()), false, Option.empty());
        return Optional.of(select(
                items.stream()
                        .map(Expression.class::cast)
                        .filter(item -> !item.exists(part -> part instanceof AggregateExpression))
                        .map(item -> item.transformDown(Scala.partial(part -> IntStream.range(0, grouping.size())
                                .filter(i -> !(part instanceof NamedExpression)
                                        && grouping.get(i).semanticEquals(part))
                                .<Expression>mapToObj(columns::get)
                                .findFirst()))),
                rows));
    }

    private InternalRow row(ByteBuffer stored) {
        byte[] bytes = new byte[stored.remaining()];
        stored.duplicate().get(bytes);
        UnsafeRow key = new UnsafeRow(keyType.length());
        key.pointTo(bytes, bytes.length);
        Object[] values = new Object[keyType.length() + 1];
        for (int i = 0; i < keyType.length(); i++) {
            values[i] = key.get(i, keyType.fields()[i].dataType());
        }
        values[keyType.length()] = bytes;
        return new GenericInternalRow(values);
    }

    private LogicalPlan select(Stream<Expression> items, LogicalPlan child) {
        Stream<NamedExpression> known = items.filter(
                        item -> item.deterministic() && item.references().subsetOf(child.outputSet()))
                .map(NamedExpression.class::cast);
        return new Project(Scala.seq(Stream.concat(known, Stream.of(stored)).toList()), child);
    }
}
