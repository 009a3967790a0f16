package dev.millrace.runner.spark.plan;

import dev.millrace.runner.definition.Snippet;
import dev.millrace.runner.spark.Scala;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/** Takes the rows as they were before an update out of a query over a change feed, whether or not it selects their type. */
public final class PreImages {
    private static final String CHANGE_TYPE = "_change_type";
    private static final String PRE_IMAGE = "update_preimage";
    private static final Pattern IMAGE = Pattern.compile("(?i)(pre|post)image");

    private PreImages() {}

    /**
     * The rows without those that an update has replaced.
     *
     * @param deleteWhen a pre-image that meets it stays, as it is how a changed key's old row is deleted
     */
    public static Dataset<Row> without(Dataset<Row> rows, @Nullable Snippet deleteWhen) {
        LogicalPlan plan = Queries.planOf(rows);
        boolean wanted = (deleteWhen != null && IMAGE.matcher(deleteWhen.text()).find()) || usesThem(plan);
        LogicalPlan filtered = wanted ? plan : atSources(plan);
        Dataset<Row> rest = filtered.fastEquals(plan) ? rows : Queries.ofRows(rows.sparkSession(), filtered);
        // A table in between may have kept the type under another name, which the condition then has.
        Stream<String> tested = deleteWhen == null
                ? Stream.empty()
                : Scala.list(Queries.planOf(rows.filter(Queries.expression(deleteWhen)))
                                .references()
                                .toSeq())
                        .stream()
                        .map(Attribute::name);
        Column deletes = deleteWhen == null ? functions.lit(false) : Queries.expression(deleteWhen);
        return Stream.concat(Stream.of(CHANGE_TYPE), tested)
                .flatMap(name -> Queries.field(rows.schema(), name).stream())
                .filter(field -> field.dataType() instanceof StringType)
                .map(field -> Queries.column(field.name()).eqNullSafe(PRE_IMAGE))
                .reduce(Column::or)
                .map(isPreImage -> rest.filter(functions.not(isPreImage).or(deletes)))
                .orElse(rest);
    }

    /** Whether the query tells the two images apart itself, or computes one row from several. */
    private static boolean usesThem(LogicalPlan plan) {
        return plan.exists(node -> node instanceof Aggregate
                || node instanceof Window
                || Scala.list(node.expressions()).stream()
                        .anyMatch(root -> root.exists(part -> part instanceof Literal text
                                && IMAGE.matcher(text.toString()).find())));
    }

    private static LogicalPlan atSources(LogicalPlan node) {
        if (!node.children().isEmpty()) {
            return node.mapChildren(PreImages::atSources);
        }
        return Scala.list(node.output()).stream()
                .filter(column ->
                        column.name().equals(CHANGE_TYPE) && column.dataType().equals(DataTypes.StringType))
                .findFirst()
                .<LogicalPlan>map(type ->
                        new Filter(new Not(new EqualNullSafe(type, Literal.create(PRE_IMAGE, type.dataType()))), node))
                .orElse(node);
    }
}
