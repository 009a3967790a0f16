package dev.millrace.engine.language.internal;

import dev.millrace.engine.model.secret.Secrets;
import dev.millrace.engine.spark.ConstantEvaluator;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Locale;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Concat;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;

/** {@code secret(scope, key)} in an option. It gives a reference, so no plan or parsed query holds the secret itself. */
final class SecretCalls {
    private static final Set<String> JOINING = Set.of("concat", "concat_ws", "format_string", "printf");

    private SecretCalls() {}

    static Expression asReferences(Expression written) {
        if (!written.exists(SecretCalls::isCall)) {
            return written;
        } else if (isCall(written) && written.children().size() == 2) {
            return Literal.create(
                    Secrets.reference(
                            ConstantEvaluator.text(written.children().head()),
                            ConstantEvaluator.text(written.children().last())),
                    DataTypes.StringType);
        } else if (written instanceof Concat || JOINING.contains(function(written))) {
            return written.mapChildren(SecretCalls::asReferences);
        }
        throw new ProblemException(
                Reason.InvalidQuery,
                "secret takes a scope and a key, and can only be joined with other text.",
                "Write secret('scope', 'key') alone, or within ||, concat or format_string.");
    }

    private static boolean isCall(Expression part) {
        return function(part).equals("secret");
    }

    private static String function(Expression part) {
        return part instanceof UnresolvedFunction call ? call.nameParts().last().toLowerCase(Locale.ROOT) : "";
    }
}
