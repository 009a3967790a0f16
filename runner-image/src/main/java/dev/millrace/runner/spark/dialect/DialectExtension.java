package dev.millrace.runner.spark.dialect;

import dev.millrace.runner.catalog.EventLogs;
import dev.millrace.runner.spark.Scala;
import dev.millrace.runner.spark.catalog.EventLogFunction;
import dev.millrace.runner.spark.catalog.PolicyRule;
import dev.millrace.runner.spark.formats.ReadFilesFunction;
import dev.millrace.runner.spark.policy.Barrier;
import dev.millrace.runner.spark.policy.IdentityFunctions;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.SemiStructuredExtract;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import scala.Function1;
import scala.Option;
import scala.Tuple3;
import scala.collection.immutable.Seq;
import scala.runtime.BoxedUnit;

/** Gives every session the dialect. It replaces the parser, so it must be listed before Delta's, which wraps it. */
public final class DialectExtension implements Function1<SparkSessionExtensions, BoxedUnit> {
    public static final String JSON_PATH = "millrace_json_path";

    /** The functions that it adds and that a published view may call. */
    public static final List<String> FUNCTIONS = Stream.concat(
                    Stream.of(JSON_PATH, EventLogs.FUNCTION), IdentityFunctions.MEMBERSHIP.stream())
            .toList();

    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        extensions.injectParser((session, plain) -> new DialectParser());
        extensions.injectFunction(new Tuple3<>(
                new FunctionIdentifier(JSON_PATH),
                new ExpressionInfo(JsonPath.class.getName(), JSON_PATH),
                DialectExtension::jsonPath));
        ReadFilesFunction.addTo(extensions);
        EventLogFunction.addTo(extensions);
        IdentityFunctions.addTo(extensions);
        extensions.injectPostHocResolutionRule(PolicyRule::new);
        extensions.injectOptimizerRule(session -> new Barrier());
        return BoxedUnit.UNIT;
    }

    /** A function is built once its arguments have types, which is when a string can be told from a variant. */
    private static Expression jsonPath(Seq<Expression> arguments) {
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
