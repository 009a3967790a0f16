package dev.millrace.engine.table.cdc.internal;

import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Queries;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/** Takes the rows as they were before an update out of a query over a change feed, whether or not it selects their type. */
public final class PreImages {
    private static final String TYPE = "__millrace_change_type";
    private static final String PRE_IMAGE = "update_preimage";
    private static final Pattern PRE = Pattern.compile("(?i)preimage");
    private static final Pattern POST = Pattern.compile("(?i)postimage");
    private static final Pattern EITHER = Pattern.compile("(?i)(pre|post)image");

    private final Dataset<Row> rows;
    private final LogicalPlan plan;
    /** The CTEs that read the feed. */
    private final Set<Long> clauses = new HashSet<>();

    private PreImages(Dataset<Row> rows) {
        this.rows = rows;
        this.plan = Queries.planOf(rows);
        plan.foreachUp(node -> {
            if (node instanceof CTERelationDef clause && readsFeed(clause)) {
                clauses.add(clause.id());
            }
            return scala.runtime.BoxedUnit.UNIT;
        });
    }

    /**
     * The rows without those that an update has replaced, unless the query selects them in place of the new ones.
     *
     * @param deleteWhen a pre-image that meets it stays, as it is how a changed key's old row is deleted
     */
    public static Dataset<Row> without(Dataset<Row> rows, @Nullable Snippet deleteWhen) {
        PreImages query = new PreImages(rows);
        if (query.aboveFeed(
                node -> node instanceof Filter filter && selectsThem(filter.condition()) && !names(node, POST))) {
            return rows;
        }
        Dataset<Row> rest = query.dropEarly(deleteWhen);
        // A table in between may have kept the type under another name, which the condition then has.
        Stream<String> tested = deleteWhen == null
                ? Stream.empty()
                : Scala.list(Queries.planOf(rows.filter(Queries.expression(deleteWhen)))
                                .references()
                                .toSeq())
                        .stream()
                        .map(Attribute::name);
        Column deletes = deleteWhen == null ? functions.lit(false) : Queries.expression(deleteWhen);
        return Stream.concat(Stream.of(TYPE, FeedColumns.CHANGE_TYPE.column()), tested)
                .flatMap(name -> Queries.field(rest.schema(), name).stream())
                .filter(field -> field.dataType() instanceof StringType)
                .map(field -> Queries.column(field.name()).eqNullSafe(PRE_IMAGE))
                .reduce(Column::or)
                .map(isPreImage ->
                        rest.filter(functions.not(isPreImage).or(deletes)).drop(TYPE))
                .orElse(rest);
    }

    /**
     * Drops them at the feed. If the query computes one row from several or tells the images apart, it must see them, and its rows get
     * {@link #TYPE} instead.
     */
    private Dataset<Row> dropEarly(@Nullable Snippet deleteWhen) {
        Optional<Dataset<Row>> typed = FeedColumns.CHANGE_TYPE.restore(rows, TYPE);
        // Where they could not be dropped afterwards, naming only the other image is not enough.
        Pattern image = typed.isPresent() ? EITHER : PRE;
        if ((deleteWhen != null && image.matcher(deleteWhen.text()).find())
                || aboveFeed(node -> node instanceof Aggregate || node instanceof Window || names(node, image))) {
            return typed.orElse(rows);
        }
        LogicalPlan filtered = atSources(plan);
        return filtered.fastEquals(plan) ? rows : Queries.ofRows(rows.sparkSession(), filtered);
    }

    private boolean aboveFeed(Predicate<LogicalPlan> test) {
        return plan.exists(node -> test.test(node) && readsFeed(node));
    }

    private boolean readsFeed(LogicalPlan top) {
        return top.exists(node ->
                typeOf(node).isPresent() || (node instanceof CTERelationRef use && clauses.contains(use.cteId())));
    }

    private Optional<Attribute> typeOf(LogicalPlan node) {
        return Scala.list(node.output()).stream()
                .filter(column -> FeedColumns.CHANGE_TYPE.isOf(rows, node, column))
                .findFirst();
    }

    private static boolean names(LogicalPlan node, Pattern image) {
        return Scala.list(node.expressions()).stream().anyMatch(root -> root.exists(part -> isText(part, image)));
    }

    private static boolean selectsThem(Expression condition) {
        return isText(condition, PRE)
                || (!(condition instanceof Not)
                        && Scala.list(condition.children()).stream().anyMatch(PreImages::selectsThem));
    }

    private static boolean isText(Expression part, Pattern image) {
        return part instanceof Literal text && image.matcher(text.toString()).find();
    }

    private LogicalPlan atSources(LogicalPlan node) {
        return typeOf(node)
                .<LogicalPlan>map(type ->
                        new Filter(new Not(new EqualNullSafe(type, Literal.create(PRE_IMAGE, type.dataType()))), node))
                .orElseGet(() -> node.mapChildren(this::atSources));
    }
}
