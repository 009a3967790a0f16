package dev.millrace.engine.planning;

import dev.millrace.engine.graph.Input;
import dev.millrace.engine.graph.Query;
import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.planning.internal.SelectedColumns;
import dev.millrace.engine.table.Schemas;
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
