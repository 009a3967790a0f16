package dev.millrace.runner.plan;

import dev.millrace.runner.definition.DatasetDefinition;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.graph.Query;
import dev.millrace.runner.spark.plan.SelectedColumns;
import dev.millrace.runner.table.Schemas;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/** Tells a source the types that its dataset declares, so that 1.10 does not reach a STRING column by way of a DOUBLE. */
final class TableTypes {
    private TableTypes() {}

    /** The query to run. What is stored of a flow comes from the query as it was written. */
    static Query toReader(Query query, DatasetDefinition dataset) {
        if (!dataset.shape().isTyped()
                || query.inputs().size() != 1
                || !(query.body() instanceof Query.Parsed parsed)
                || !(query.inputs().get(0).origin() instanceof Input.External read)) {
            return query;
        }
        StructType types = SelectedColumns.typedBy(Schemas.fresh(dataset, List.of()), parsed.plan());
        
        Input input = query.inputs().get(0);
        var typed = new Input(
                new Input.External(read.source().withTableTypes(types), read.options()),
                input.alias(),
                input.streaming(),
                input.options(),
                input.place());
        return types.isEmpty() ? query : new Query(query.text(), query.scope(), parsed, List.of(typed));
    }
}
