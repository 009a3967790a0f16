package dev.millrace.runner.table;

import dev.millrace.runner.definition.ColumnDefinition;
import dev.millrace.runner.definition.DatasetDefinition;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Graph;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.storage.TableName;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Stores the declared policies at the start of an update, whether or not a flow will write. */
public record Protection(SparkSession spark, Writer writer, Graph graph) {
    /** Takes the columns that each flow gives its table, if it could be planned. */
    public void run(Function<FlowNode, Optional<StructType>> selected) {
        for (TableNode table : graph.tables()) {
            DatasetDefinition dataset = table.definition();
            // A typed list is all that is declared, whatever else the query lets through to a column that has been
            // kept.
            Stream<String> more = dataset.shape().isTyped()
                    ? Stream.empty()
                    : table.flows().stream()
                            .flatMap(flow -> selected.apply(flow).stream())
                            .flatMap(columns -> Stream.of(columns.fieldNames()));
            Set<String> columns = Stream.concat(
                            dataset.shape().columns().stream().map(ColumnDefinition::name), more)
                    .collect(Collectors.toSet());
            new OwnedTable(dataset, writer.locate(dataset), writer).protect(spark, columns);
            if (table.quarantines()) {
                new OwnedTable(dataset, writer.catalogs().home(dataset.quarantineName()), writer)
                        .protect(spark, columns);
            } else {
                protectLeftover(dataset, dataset.quarantineName());
            }
            if (dataset.isPrivate()) {
                protectLeftover(dataset, dataset.name());
            }
        }
        graph.views().stream().map(Input.View::definition).forEach(view -> {
            protectLeftover(view, view.name());
            protectLeftover(view, view.quarantineName());
        });
    }

    /** A table that an earlier form of the dataset has left is still readable. */
    private void protectLeftover(DatasetDefinition dataset, TableName name) {
        if (dataset.policy().restricts()
                && graph.tables().stream()
                        .noneMatch(table ->
                                table.definition().isPublished() && table.name().equals(name))) {
            new OwnedTable(dataset, writer.catalogs().home(name), writer).protect(spark, Set.of());
        }
    }
}
