package dev.millrace.engine.spark;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/** Works out constant expressions, such as the arguments of read_files, without a session. */
public final class ConstantEvaluator {
    private ConstantEvaluator() {}

    public static String text(Expression written) {
        Expression resolved = written instanceof Literal ? written : resolve(written);
        Object value =
                resolved.foldable() ? new Cast(resolved, DataTypes.StringType, Option.apply("UTC")).eval(null) : null;
        if (value == null) {
            throw notConstant(written);
        }
        return value.toString();
    }

    private static Expression resolve(Expression written) {
        Alias named = Trees.alias(written, "value");
        LogicalPlan analyzed = ResolveDefaultColumns.DefaultColumnAnalyzer$.MODULE$.execute(
                new Project(Scala.seq(List.of(named)), new OneRowRelation()));
        if (!analyzed.resolved()) {
            throw notConstant(written);
        }
        return ReplaceExpressions.apply(analyzed)
                .expressions()
                .head()
                .children()
                .head();
    }

    private static ProblemException notConstant(Expression written) {
        return new ProblemException(
                Reason.InvalidQuery,
                "The argument " + written.sql() + " is not a constant with a value.",
                "Write text in quotes, a number, true or false, or use a ${parameter}.");
    }
}
