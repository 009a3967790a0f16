package dev.millrace.engine.planning.internal;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.spark.plan.Types;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.analysis.Star;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedStar;
import org.apache.spark.sql.catalyst.analysis.UnresolvedStarExceptOrReplace;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UnresolvedNamedLambdaVariable;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/**
 * Finds the columns that a parsed SELECT only passes on from its one source. The source may give them in the table's types: the
 * query computes nothing from them and keeps no state, so it means the same.
 */
public final class SelectedColumns {
    private final Map<String, DataType> passed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> used = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> qualifiers = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private boolean usesAny;

    private SelectedColumns() {}

    /** By their names in the source, those that the table has as a string, a date or a time. */
    public static StructType typedBy(StructType table, LogicalPlan query) {
        return query instanceof Project select ? new SelectedColumns().of(select, table) : new StructType();
    }

    private StructType of(Project select, StructType table) {
        boolean filters = false;
        LogicalPlan source = select.child();
        for (;
                source instanceof Filter || source instanceof SubqueryAlias;
                source = source.children().head()) {
            if (source instanceof SubqueryAlias alias) {
                qualifiers.add(alias.alias());
            } else {
                filters = true;
                use(source.expressions().head());
            }
        }
        List<NamedExpression> items = Scala.list(select.projectList());
        for (NamedExpression item : items) {
            Expression value = item instanceof Alias alias ? alias.child() : (Expression) item;
            if (value instanceof UnresolvedAttribute column && isColumn(column)) {
                String name = column.nameParts().last();
                Queries.field(table, item instanceof Alias ? item.name() : name)
                        .ifPresent(field -> pass(name, field.dataType()));
            } else if (isAllColumns(value)) {
                Arrays.stream(table.fields())
                        .filter(field -> items.stream()
                                .noneMatch(other ->
                                        other instanceof Alias && other.name().equalsIgnoreCase(field.name())))
                        .forEach(field -> pass(field.name(), field.dataType()));
                if (value instanceof UnresolvedStarExceptOrReplace star) {
                    Scala.list(star.excepts()).forEach(path -> used.addAll(Scala.list(path)));
                }
            } else {
                use(value);
            }
        }
        StructType typed = new StructType();
        for (var column : passed.entrySet()) {
            DataType type = column.getValue();
            // A value that is no date stops the reader, which it must not do in a row that the query leaves out.
            boolean wanted = type instanceof StringType || (Types.isDateTime(type) && !filters);
            typed = wanted && !used.contains(column.getKey()) ? typed.add(column.getKey(), type) : typed;
        }
        return usesAny || !source.children().isEmpty() ? new StructType() : typed;
    }

    private void pass(String column, DataType type) {
        if (!passed.computeIfAbsent(column, first -> type).equals(type)) {
            used.add(column);
        }
    }

    private boolean isColumn(UnresolvedAttribute name) {
        List<String> parts = Scala.list(name.nameParts());
        return qualifiers.containsAll(parts.subList(0, parts.size() - 1));
    }

    private boolean isAllColumns(Expression value) {
        if (value instanceof UnresolvedStarExceptOrReplace star) {
            return star.replacements().isEmpty() && star.target().forall(path -> path.forall(qualifiers::contains));
        }
        return value instanceof UnresolvedStar star && star.target().forall(path -> path.forall(qualifiers::contains));
    }

    private void use(Expression value) {
        if (value instanceof UnresolvedAttribute name) {
            used.addAll(Scala.list(name.nameParts()));
        } else if (value instanceof UnresolvedNamedLambdaVariable name) {
            used.addAll(Scala.list(name.nameParts()));
        } else if (value instanceof Star || value instanceof SubqueryExpression) {
            usesAny = true;
        } else if (!((value instanceof IsNull || value instanceof IsNotNull)
                && value.children().head() instanceof UnresolvedAttribute name
                && isColumn(name))) {
            Scala.list(value.children()).forEach(this::use);
        }
    }
}
