package dev.millrace.engine.policy.internal;

import dev.millrace.engine.model.Policy;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.Trees;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BinaryOperator;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import scala.Tuple2;

/**
 * Makes of a mask's body the condition under which it gives its column as it is, whatever the row holds. The mask cannot be tried
 * on a rescued value, which does not have the column's type. For {@code if(is_member('hr') OR level < 2, salary, NULL)} the
 * condition is {@code is_member('hr')}. Where the body does not show it, it is false.
 *
 * @param columns the parameters that take columns, in lower case
 */
record UnmaskedCondition(Policy.Function function, Set<String> columns) {
    Expression in(Expression body) {
        if (body instanceof Cast cast) {
            return in(cast.child());
        } else if (body instanceof UnresolvedFunction call
                && call.nameParts().last().matches("(?i)iff?")
                && call.arguments().size() == 3) {
            List<Expression> arguments = Scala.list(call.arguments());
            return either(arguments.get(0), in(arguments.get(1)), in(arguments.get(2)));
        } else if (body instanceof CaseWhen cases) {
            Expression result = Scala.optional(cases.elseValue()).map(this::in).orElse(Literal.FalseLiteral());
            List<Tuple2<Expression, Expression>> branches = Scala.list(cases.branches());
            for (int i = branches.size() - 1; i >= 0; i--) {
                result = either(branches.get(i)._1(), in(branches.get(i)._2()), result);
            }
            return result;
        }
        return truth(isMaskedColumn(body));
    }

    /** Each branch that some row may take must give the column. */
    private Expression either(Expression condition, Expression then, Expression otherwise) {
        return new And(
                new If(holds(condition, true), then, truth(true)),
                new If(holds(condition, false), truth(true), otherwise));
    }

    /** @param unknown what to assume of each part that depends on the row */
    private Expression holds(Expression condition, boolean unknown) {
        if (condition instanceof And || condition instanceof Or) {
            BinaryOperator<Expression> join = condition instanceof And ? And::new : Or::new;
            return join.apply(
                    holds(condition.children().head(), unknown),
                    holds(condition.children().last(), unknown));
        } else if ((condition instanceof IsNull || condition instanceof IsNotNull)
                && isMaskedColumn(condition.children().head())) {
            return truth(condition instanceof IsNotNull);
        }
        return readsRow(condition) ? truth(unknown) : condition;
    }

    private boolean readsRow(Expression condition) {
        AtomicBoolean found = new AtomicBoolean();
        Trees.everywhere(FunctionBodies.holder(condition), part -> {
            if (part instanceof UnresolvedAttribute name
                    && name.nameParts().exists(word -> columns.contains(word.toLowerCase(Locale.ROOT)))) {
                found.set(true);
            }
            return part;
        });
        return found.get();
    }

    private boolean isMaskedColumn(Expression part) {
        String own = function.parameters().get(0).name();
        return part instanceof Cast cast
                ? isMaskedColumn(cast.child())
                : part instanceof UnresolvedAttribute name
                        && (name.name().equalsIgnoreCase(own)
                                || name.name().equalsIgnoreCase(function.name() + "." + own));
    }

    private static Expression truth(boolean value) {
        return value ? Literal.TrueLiteral() : Literal.FalseLiteral();
    }
}
