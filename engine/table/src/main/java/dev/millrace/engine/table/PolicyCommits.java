package dev.millrace.engine.table;

import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.Input;
import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.model.CdcDefinition;
import dev.millrace.engine.model.ColumnDefinition;
import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.model.Policy;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.policy.ErrorValues;
import dev.millrace.engine.spark.delta.TableVersion;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Stores the declared policies at the start of an update, whether or not a flow will write. */
public record PolicyCommits(SparkSession spark, UpdateStorage storage, Graph graph) {
    /** Takes the columns that each flow gives its table, if it could be planned. */
    public void run(Function<FlowNode, Optional<StructType>> selected) {
        boolean allPlanned = graph.flows().stream()
                .allMatch(flow -> flow.target().policy().masks().isEmpty()
                        || selected.apply(flow).isPresent());
        for (TableNode table : graph.tables()) {
            DatasetDefinition dataset = table.definition();
            boolean traced = allPlanned
                    && table.flows().stream()
                            .anyMatch(flow -> selected.apply(flow).isPresent());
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
            protect(dataset, dataset.name(), storage.locate(dataset), columns, traced);
            if (table.quarantines()) {
                TableName name = dataset.quarantineName();
                protect(dataset, name, storage.catalogs().home(name), columns, traced);
            } else {
                protectLeftover(dataset, dataset.quarantineName());
            }
            if (table.cdc().isPresent()) {
                TableName ties = CdcDefinition.tiesOf(dataset.name());
                protect(dataset, ties, storage.catalogs().home(ties), columns, traced);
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

    /** @param traced whether it is known which masks the table inherits. If not, it keeps those that it has. */
    private void protect(DatasetDefinition dataset, TableName name, Path folder, Set<String> columns, boolean traced) {
        if (dataset.policy().restricts()) {
            ErrorValues.keepOutOfLog();
        }
        Policy policy = storage.pending().copies().covering(name, dataset.policy());
        if (!traced && storage.catalogs().main().holdsTable(folder)) {
            policy = policy.inheriting(TableVersion.at(spark, folder)
                    .map(stored -> stored.policy(name.toString()))
                    .orElse(Policy.NONE));
        }
        new OwnedTable(dataset.with(policy), folder, storage).protect(spark, columns);
    }

    /** A table that an earlier form of the dataset has left is still readable. */
    private void protectLeftover(DatasetDefinition dataset, TableName name) {
        if (dataset.policy().restricts()
                && graph.tables().stream()
                        .noneMatch(table ->
                                table.definition().isPublished() && table.name().equals(name))) {
            protect(dataset, name, storage.catalogs().home(name), Set.of(), false);
        }
    }
}
