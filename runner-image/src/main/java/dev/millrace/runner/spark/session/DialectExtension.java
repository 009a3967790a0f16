package dev.millrace.runner.spark.session;

import dev.millrace.runner.spark.Scala;
import dev.millrace.runner.spark.catalog.EventLogFunction;
import dev.millrace.runner.spark.catalog.PolicyRule;
import dev.millrace.runner.spark.catalog.WriteGuard;
import dev.millrace.runner.spark.dialect.AddedFunctions;
import dev.millrace.runner.spark.dialect.DialectParser;
import dev.millrace.runner.spark.dialect.JsonPath;
import dev.millrace.runner.spark.dialect.VoidArrays;
import dev.millrace.runner.spark.dialect.VoidFields;
import dev.millrace.runner.spark.policy.Barrier;
import dev.millrace.runner.spark.policy.IdentityFunctions;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SemiStructuredExtract;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import scala.Function1;
import scala.Option;
import scala.Tuple3;
import scala.collection.immutable.Seq;
import scala.runtime.BoxedUnit;

/** Gives every session the dialect. It replaces the parser, so it must be listed before Delta's, which wraps it. */
public final class DialectExtension implements Function1<SparkSessionExtensions, BoxedUnit> {
    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        extensions.injectParser((session, plain) -> new DialectParser());
        extensions.injectFunction(new Tuple3<>(
                new FunctionIdentifier(AddedFunctions.JSON_PATH),
                new ExpressionInfo(JsonPath.class.getName(), AddedFunctions.JSON_PATH),
                DialectExtension::jsonPath));
        extensions.injectFunction(new Tuple3<>(
                new FunctionIdentifier(AddedFunctions.FIELD),
                new ExpressionInfo(VoidFields.class.getName(), AddedFunctions.FIELD),
                VoidFields::extract));
        extensions.injectHintResolutionRule(session -> new VoidFields());
        extensions.injectResolutionRule(session -> new VoidArrays());
        ReadFilesFunction.addTo(extensions);
        EventLogFunction.addTo(extensions);
        IdentityFunctions.addTo(extensions);
        extensions.injectPostHocResolutionRule(PolicyRule::new);
        extensions.injectCheckRule(session -> WriteGuard::check);
        extensions.injectOptimizerRule(session -> new Barrier());
        return BoxedUnit.UNIT;
    }

    /** A function is built once its arguments have types, which is when a string can be told from a variant. */
    private static Expression jsonPath(Seq<Expression> arguments) {
        if (arguments.head().dataType() instanceof NullType) {
            // A column of a file that has only been empty.
            return new Literal(null, DataTypes.StringType);
        }
        return arguments.head().dataType() instanceof StringType
                ? new StaticInvoke(
                        JsonPath.class,
                        DataTypes.StringType,
                        "extract",
                        arguments,
                        Scala.seq(List.of()),
                        true,
                        true,
                        true,
                        Option.empty())
                : new SemiStructuredExtract(
                        arguments.head(), arguments.last().eval(null).toString());
    }
}
