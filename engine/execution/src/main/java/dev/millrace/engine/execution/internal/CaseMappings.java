package dev.millrace.engine.execution.internal;

import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InitCap;
import org.apache.spark.sql.catalyst.expressions.Lower;
import org.apache.spark.sql.catalyst.expressions.Upper;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.CollationAwareUTF8String;
import org.apache.spark.unsafe.types.UTF8String;
import scala.runtime.BoxedUnit;

/**
 * At the first change of letter case Spark builds a table from every character of Unicode, which takes seconds. This
 * starts that on another core as soon as a query is analyzed that will need it.
 */
public final class CaseMappings {
    private static final AtomicBoolean STARTED = new AtomicBoolean();

    private CaseMappings() {}

    public static BoxedUnit install(SparkSessionExtensions extensions) {
        extensions.injectCheckRule(spark -> CaseMappings::preloadFor);
        return BoxedUnit.UNIT;
    }

    private static BoxedUnit preloadFor(LogicalPlan plan) {
        if (!STARTED.get()
                && plan.exists(node -> node.expressions().exists(tree -> tree.exists(CaseMappings::changesCase)))
                && !STARTED.getAndSet(true)) {
            Thread thread =
                    new Thread(() -> CollationAwareUTF8String.toUpperCase(UTF8String.EMPTY_UTF8), "case-mappings");
            thread.setDaemon(true);
            thread.start();
        }
        return BoxedUnit.UNIT;
    }

    private static boolean changesCase(Expression expression) {
        return expression instanceof Upper || expression instanceof Lower || expression instanceof InitCap;
    }
}
