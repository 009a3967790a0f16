package dev.millrace.engine.spark.dialect;

import dev.millrace.engine.spark.Scala;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExplodeBase;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;

/**
 * Lets the functions of arrays take a column that has only been empty. A result whose type depends on the elements is VOID and
 * not an array of it, since only then can a table's column take its type later.
 */
final class VoidArrays extends Rule<LogicalPlan> {
    private static final Set<String> CONDITIONS = Set.of("array_contains", "arrays_overlap", "exists", "forall");

    /** Each is NULL if its first argument is. */
    private static final Set<String> VALUES = Set.of(
            "aggregate",
            "array_append",
            "array_distinct",
            "array_except",
            "array_insert",
            "array_intersect",
            "array_max",
            "array_min",
            "array_position",
            "array_prepend",
            "array_remove",
            "array_sort",
            "array_union",
            "element_at",
            "filter",
            "flatten",
            "reduce",
            "shuffle",
            "slice",
            "sort_array",
            "transform",
            "zip_with");

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return plan.resolveExpressionsUp(Scala.partial(VoidArrays::ofVoid));
    }

    private static Optional<Expression> ofVoid(Expression call) {
        if (call instanceof ExplodeBase && isVoid(call.children().head())) {
            return Optional.of(call.withNewChildren(
                    Scala.seq(List.of(new Literal(null, DataTypes.createArrayType(DataTypes.NullType))))));
        } else if (call instanceof UnresolvedFunction
                || call instanceof SubqueryExpression
                || call instanceof UserDefinedExpression
                || call.children().isEmpty()) {
            // An EXISTS subquery, or a user's function, may have one of the names.
            return Optional.empty();
        } else if (CONDITIONS.contains(call.prettyName())
                && isVoid(call.children().head())) {
            return Optional.of(new Literal(null, DataTypes.BooleanType));
        }
        return VALUES.contains(call.prettyName())
                        && isVoid(call.children().head())
                        && (!call.resolved() || isArrayOfVoid(call.dataType()))
                ? Optional.of(new Literal(null, DataTypes.NullType))
                : Optional.empty();
    }

    /** For some functions Spark has by now put a NULL array in the place of the column. */
    private static boolean isVoid(Expression value) {
        return (value instanceof Literal constant && constant.value() == null && isArrayOfVoid(constant.dataType()))
                || (value instanceof Cast cast && isArrayOfVoid(cast.dataType()) && isVoid(cast.child()))
                || (value.resolved() && value.dataType() instanceof NullType);
    }

    private static boolean isArrayOfVoid(DataType type) {
        return type instanceof ArrayType array && array.elementType() instanceof NullType;
    }
}
