package dev.millrace.engine.table.masking;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import com.google.common.graph.Traverser;
import dev.millrace.connector.api.RescuedCover;
import dev.millrace.engine.graph.FlowId;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.Input;
import dev.millrace.engine.model.CdcDefinition;
import dev.millrace.engine.model.ColumnDefinition;
import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.model.FlowDefinition;
import dev.millrace.engine.model.Policy;
import dev.millrace.engine.model.PolicyCopies;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.spark.Lexer;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.protocol.PipelineGraph.Source;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Works out, from the latest plan of each flow in an update, where tables hold the values of masked columns a second time. */
public final class MaskedCopies {
    private record Planned(
            FlowNode flow, Dataset<Row> rows, Supplier<StructType> written, Supplier<ColumnOrigins> columns) {
        DatasetDefinition target() {
            return flow.target();
        }

        Set<String> names() {
            return lower(Stream.of(rows.columns()));
        }
    }

    private final Map<FlowId, Planned> flows = new LinkedHashMap<>();
    private List<FlowNode> expected = List.of();
    private @Nullable ColumnOrigins all;

    /** Takes all flows of the update, also those that cannot be planned yet. */
    public synchronized void expect(List<FlowNode> declared) {
        expected = declared;
    }

    /**
     * The plan is followed only when a mask calls for it.
     *
     * @param written the columns that the flow gives its table
     */
    public synchronized void note(FlowNode flow, Dataset<Row> rows, Supplier<StructType> written) {
        flows.put(
                flow.id(),
                new Planned(
                        flow,
                        rows,
                        written,
                        Suppliers.memoize(() -> ColumnOrigins.of(flow.target(), flow.query(), rows))));
        all = null;
    }

    /** The policy of a view, with the copies that its own query makes. */
    public static Policy covering(Input.View view, Dataset<Row> rows) {
        Policy policy = view.definition().policy();
        return policy.masksColumns()
                ? policy.plus(
                        ColumnOrigins.of(view.definition(), view.query(), rows)
                                .copies(view.definition(), rows.schema(), masked(policy)),
                        Map.of())
                : policy;
    }

    /** The policy of a table, or of its quarantine or its ties, with the copies that its flows make. */
    public synchronized Policy covering(TableName table, Policy policy) {
        List<Planned> own = flows.values().stream()
                .filter(flow -> flow.target().name().equals(table))
                .toList();
        boolean isCompanion = own.isEmpty();
        Policy covering = policy;
        for (Planned flow : flows.values()) {
            TableName name = flow.target().name();
            if (!(isCompanion ? List.of(name.quarantine(), CdcDefinition.tiesOf(name)) : List.of(name))
                    .contains(table)) {
                continue;
            }
            Set<String> masked = masked(policy);
            if (isCompanion || flow.flow().definition().mode() == FlowDefinition.Mode.VIEW_QUARANTINE) {
                for (Inherited mask : inherited(flow.flow())) {
                    Set<String> columns = Sets.union(mask.columns(), siblings(flow, mask));
                    covering = covering.plus(
                            new PolicyCopies(Set.of(), columns, Set.of(), List.of(mask.call())),
                            mask.reader().target().policy().functions());
                    masked.addAll(mask.columns());
                }
            }
            if (!masked.isEmpty()) {
                covering = covering.plus(all().copies(flow.target(), flow.rows().schema(), masked), Map.of());
                if (isCompanion) {
                    covering = covering.plus(all().sharing(flow.target(), leftOut(flow), masked), Map.of());
                }
            }
        }
        return covering;
    }

    /** Whether the flow's rows can be seen nowhere but behind a later table's mask. */
    public synchronized boolean feedsMask(FlowNode flow) {
        return !inherited(flow).isEmpty();
    }

    /** Whether a column of the flow, which has been planned, is computed from this one. */
    public synchronized boolean writesFrom(FlowNode flow, String dataset, String column) {
        Planned planned = Objects.requireNonNull(flows.get(flow.id()));
        return planned.columns().get().isBehind(flow.target(), planned.names(), new Source(dataset, column));
    }

    /** A rescued value stays if the flow takes it into a column, and neither it nor a column of its name is masked. */
    public synchronized RescuedCover overRescued(FlowNode flow) {
        List<DatasetDefinition> datasets = Stream.concat(
                        Stream.of(flow.target()), flow.query().views().stream().map(Input.View::definition))
                .toList();
        if (datasets.stream().anyMatch(dataset -> dataset.policy().filter() != null)) {
            return RescuedCover.ALL;
        }
        Set<String> masked = new HashSet<>();
        datasets.stream()
                .filter(dataset -> dataset.policy().masksColumns())
                .forEach(dataset -> masked.addAll(all().namesBehind(dataset, masked(dataset.policy()))));
        inherited(flow).forEach(mask -> masked.addAll(all().namesBehind(source(flow), mask.columns())));
        Set<String> untraced = untraced(source(flow));
        if (masked.isEmpty() || !untraced.isEmpty()) {
            return new RescuedCover(Sets.union(masked, untraced), Set.of());
        }
        Planned planned = flows.get(flow.id());
        Set<String> columns = planned == null
                ? lower(flow.target().shape().columns().stream().map(ColumnDefinition::name))
                : planned.names();
        return new RescuedCover(
                masked,
                Sets.filter(
                        all().namesBehind(flow.target(), columns),
                        name -> !masked.contains(name) && !all().isCopy(name)));
    }

    /** The masked columns of later tables that are not planned yet, and so may come from any column of a private dataset. */
    private Set<String> untraced(DatasetDefinition dataset) {
        List<FlowNode> unplanned = expected.stream()
                .filter(flow -> flow.target().policy().masksColumns() && !flows.containsKey(flow.id()))
                .toList();
        if (dataset.isPublished() || unplanned.isEmpty()) {
            return Set.of();
        }
        Set<TableName> later =
                Sets.newHashSet(Traverser.<TableName>forGraph(this::readers).breadthFirst(readers(dataset.name())));
        return unplanned.stream()
                .filter(flow -> later.contains(flow.target().name()))
                .flatMap(flow -> masked(flow.target().policy()).stream())
                .collect(Collectors.toSet());
    }

    private List<TableName> readers(TableName dataset) {
        return expected.stream()
                .filter(flow -> flow.upstream().contains(dataset)
                        || flow.query().views().stream()
                                .anyMatch(view -> view.definition().name().equals(dataset)))
                .map(flow -> flow.target().name())
                .toList();
    }

    /** @param columns those from which the reader's masked column is computed */
    private record Inherited(Planned reader, Policy.Call call, Set<String> columns) {}

    /** The masks of later tables on the columns of a private table, or of the temporary view that the flow quarantines. */
    private List<Inherited> inherited(FlowNode flow) {
        DatasetDefinition source = source(flow);
        List<Inherited> found = new ArrayList<>();
        flows.values().stream()
                .filter(reader ->
                        !source.isPublished() && !reader.target().name().equals(source.name()))
                .forEach(reader -> reader.target().policy().masks().forEach((column, mask) -> {
                    Set<String> columns = all().columnsBehind(reader.target(), column, source);
                    if (!columns.isEmpty()) {
                        found.add(new Inherited(reader, mask, columns));
                    }
                }));
        return found;
    }

    /**
     * The columns that have a source in common with the masked one, as {@code pay} has with {@code CAST(pay AS INT) AS salary}.
     * Those that the reader passes on are no secret, such as the other fields of one parsed message.
     */
    private Set<String> siblings(Planned flow, Inherited mask) {
        DatasetDefinition source = source(flow.flow());
        DatasetDefinition reader = mask.reader().target();
        Set<String> origins = all().namesBehind(source, mask.columns());
        Set<String> written = lower(Stream.of(mask.reader().written().get().fieldNames()));
        List<String> unseen = flow.names().stream()
                .filter(column -> origins.contains(column)
                        || !written.contains(column)
                        || !all().columnsBehind(reader, column, source).contains(column))
                .toList();
        return all().sharing(source, unseen, mask.columns()).raw();
    }

    /** The flow's table, or the view that it quarantines. */
    private static DatasetDefinition source(FlowNode flow) {
        return flow.definition().mode() == FlowDefinition.Mode.VIEW_QUARANTINE
                ? ((Input.View) flow.query().inputs().get(0).origin()).definition()
                : flow.target();
    }

    private static Set<String> lower(Stream<String> names) {
        return names.map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
    }

    /** The columns of change events that only the quarantine table has, but for those that say what an event means. */
    private static List<String> leftOut(Planned flow) {
        CdcDefinition cdc = flow.flow().definition().cdc();
        if (cdc == null) {
            return List.of();
        }
        StructType kept = flow.written().get();
        return Stream.of(flow.rows().columns())
                .filter(column -> Queries.field(kept, column).isEmpty())
                .filter(column -> cdc.expressions().stream()
                        .flatMap(sql -> Lexer.tokens(sql.text()).stream())
                        .noneMatch(token -> token.isAny(column, Queries.quote(column))))
                .toList();
    }

    private static Set<String> masked(Policy policy) {
        Set<String> masked = new HashSet<>(policy.masks().keySet());
        masked.addAll(policy.hidden());
        return masked;
    }

    private ColumnOrigins all() {
        if (all == null) {
            all = ColumnOrigins.merged(
                    flows.values().stream().map(flow -> flow.columns().get()).toList());
        }
        return all;
    }
}
