package dev.millrace.engine.table.masking;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.millrace.engine.graph.Input;
import dev.millrace.engine.graph.Query;
import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.model.PolicyCopies;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.spark.lineage.ColumnSources;
import dev.millrace.engine.spark.lineage.WholeValues;
import dev.millrace.protocol.PipelineGraph.Column;
import dev.millrace.protocol.PipelineGraph.Source;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Which columns each column is computed from, across datasets, and what reads of files call their rescued data. */
final class ColumnOrigins {
    private final SetMultimap<Source, Source> sources = HashMultimap.create();
    /** Only those of the sources that a column may hold whole. */
    private final SetMultimap<Source, Source> held = HashMultimap.create();

    private PolicyCopies ofFiles = PolicyCopies.USUAL;

    private ColumnOrigins() {}

    static ColumnOrigins of(DatasetDefinition dataset, Query query, Dataset<Row> rows) {
        ColumnOrigins origins = new ColumnOrigins();
        List<Column> columns = ColumnSources.of(rows, (input, own) -> add(origins.sources, input, own.get()));
        List<Column> whole = WholeValues.of(rows, (input, own) -> add(origins.held, input, own.get()));
        for (TableName name : List.of(dataset.name(), dataset.quarantineName())) {
            add(origins.sources, name.dotted(), columns);
            add(origins.held, name.dotted(), whole);
        }
        for (Input input : query.leaves()) {
            Map<String, String> options = input.origin() instanceof Input.External read ? read.options() : Map.of();
            origins.ofFiles = origins.ofFiles.plus(new PolicyCopies(
                    values(options, "rescuedDataColumn"),
                    values(options, "columnNameOfCorruptRecord"),
                    Set.of(),
                    List.of()));
        }
        return origins;
    }

    static ColumnOrigins merged(List<ColumnOrigins> parts) {
        ColumnOrigins all = new ColumnOrigins();
        for (ColumnOrigins part : parts) {
            all.sources.putAll(part.sources);
            all.held.putAll(part.held);
            all.ofFiles = all.ofFiles.plus(part.ofFiles);
        }
        return all;
    }

    /** The columns that hold rescued data or malformed records, and those that have the name of a masked column's source. */
    PolicyCopies copies(DatasetDefinition dataset, StructType columns, Set<String> masked) {
        Set<String> rescued = new HashSet<>();
        Set<String> raw = new HashSet<>();
        Set<String> fields = new HashSet<>();
        Set<String> maskedNames = namesBehind(dataset, masked);
        for (StructField field : columns.fields()) {
            String name = lower(field.name());
            if (masked.contains(name) || PolicyCopies.USUAL.isCopy(name)) {
                continue;
            }
            Set<String> copied = copiesIn(source(dataset, name));
            if (!copied.isEmpty()) {
                (Collections.disjoint(copied, ofFiles.raw()) ? rescued : raw).add(name);
            } else if (maskedNames.contains(name)) {
                fields.add(name);
            }
        }
        return new PolicyCopies(rescued, raw, fields, List.of());
    }

    /** Those of the columns that have a source in common with a masked one. */
    PolicyCopies sharing(DatasetDefinition dataset, List<String> columns, Set<String> masked) {
        Set<Source> guarded = behind(dataset, masked).collect(Collectors.toSet());
        return new PolicyCopies(
                Set.of(),
                columns.stream()
                        .map(ColumnOrigins::lower)
                        .filter(name -> behind(dataset, Set.of(name)).anyMatch(guarded::contains))
                        .collect(Collectors.toSet()),
                Set.of(),
                List.of());
    }

    /** The columns of an earlier dataset from which this one is computed. */
    Set<String> columnsBehind(DatasetDefinition dataset, String column, DatasetDefinition earlier) {
        return behind(dataset, Set.of(column))
                .filter(source -> source.dataset().equals(earlier.name().dotted()))
                .map(Source::column)
                .collect(Collectors.toSet());
    }

    /** What these columns and their sources are called. */
    Set<String> namesBehind(DatasetDefinition dataset, Set<String> columns) {
        return behind(dataset, columns).map(Source::column).collect(Collectors.toSet());
    }

    boolean isBehind(DatasetDefinition dataset, Set<String> columns, Source source) {
        return behind(dataset, columns).anyMatch(source::equals);
    }

    /** Whether a read of files has this name for rescued data or malformed records. */
    boolean isCopy(String name) {
        return ofFiles.isCopy(name);
    }

    /** These columns, and all that they are computed from. */
    private Stream<Source> behind(DatasetDefinition dataset, Set<String> columns) {
        return Streams.stream(Traverser.<Source>forGraph(sources::get)
                .breadthFirst(
                        columns.stream().map(name -> source(dataset, name)).toList()));
    }

    /** The names of the rescued data and the malformed records that a column holds. */
    private Set<String> copiesIn(Source column) {
        return Streams.stream(
                        Traverser.<Source>forGraph(source -> isCopy(source.column()) ? Set.of() : held.get(source))
                                .breadthFirst(column))
                .map(Source::column)
                .filter(this::isCopy)
                .collect(Collectors.toSet());
    }

    private static void add(SetMultimap<Source, Source> sources, String dataset, List<Column> columns) {
        for (Column column : columns) {
            column.sources()
                    .forEach(source -> sources.put(
                            new Source(dataset, lower(column.name())),
                            new Source(source.dataset(), lower(source.column()))));
        }
    }

    /** An option of cloudFiles may have that prefix. */
    private static Set<String> values(Map<String, String> options, String option) {
        return options.entrySet().stream()
                .filter(entry -> lower(entry.getKey()).endsWith(lower(option)))
                .map(entry -> lower(entry.getValue()))
                .collect(Collectors.toSet());
    }

    private static Source source(DatasetDefinition dataset, String column) {
        return new Source(dataset.name().dotted(), column);
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
