package dev.millrace.engine.catalog.internal;

import dev.millrace.engine.catalog.EventLogs;
import dev.millrace.engine.language.internal.Relations;
import dev.millrace.engine.model.Scope;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.dialect.AddedFunctions;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.AnalysisContext;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Tuple3;
import scala.collection.immutable.Seq;

/** event_log for statements outside a pipeline. In a pipeline, its calls are replaced before Spark resolves them. */
final class EventLogFunction {
    private EventLogFunction() {}

    public static void addTo(SparkSessionExtensions extensions) {
        extensions.injectTableFunction(new Tuple3<>(
                new FunctionIdentifier(AddedFunctions.EVENT_LOG),
                new ExpressionInfo(EventLogFunction.class.getName(), AddedFunctions.EVENT_LOG),
                EventLogFunction::plan));
    }

    private static LogicalPlan plan(Seq<Expression> arguments) {
        var session = CatalogTables.session();
        String current = CatalogTables.currentCatalog();
        if (!(session.sessionState().catalogManager().catalog(current) instanceof FolderCatalog catalog)) {
            throw new ProblemException(
                    Reason.Unsupported, "event_log cannot be used here.", "Call it in a query of a dataset.");
        }
        List<String> inView = Scala.list(AnalysisContext.get().catalogAndNamespace());
        Scope scope = new Scope(
                current, inView.size() > 1 ? inView.get(1) : session.catalog().currentDatabase(), Map.of());
        Path folder = EventLogs.locate(
                catalog.catalogs(), scope, Relations.call(AddedFunctions.EVENT_LOG, Scala.list(arguments), false, 1));
        return session.read()
                .format("delta")
                .load(folder.toString())
                .queryExecution()
                .analyzed();
    }
}
