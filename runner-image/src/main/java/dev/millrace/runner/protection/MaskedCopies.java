package dev.millrace.runner.protection;

import com.google.common.base.Suppliers;
import dev.millrace.runner.definition.CdcDefinition;
import dev.millrace.runner.definition.DatasetDefinition;
import dev.millrace.runner.definition.FlowDefinition;
import dev.millrace.runner.definition.Policy;
import dev.millrace.runner.definition.PolicyCopies;
import dev.millrace.runner.graph.FlowId;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.spark.Lexer;
import dev.millrace.runner.spark.plan.Queries;
import dev.millrace.runner.storage.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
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
    }

    private final Map<FlowId, Planned> flows = new LinkedHashMap<>();
    private @Nullable ColumnOrigins all;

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
                    covering = covering.plus(mask.copies(), mask.functions());
                    masked.addAll(mask.copies().raw());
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

    private record Inherited(PolicyCopies copies, Map<String, Policy.Function> functions) {}

    /** The masks of later tables on the columns of a private table, or of the temporary view that the flow quarantines. */
    private List<Inherited> inherited(FlowNode flow) {
        DatasetDefinition source = flow.definition().mode() == FlowDefinition.Mode.VIEW_QUARANTINE
                ? ((Input.View) flow.query().inputs().get(0).origin()).definition()
                : flow.target();
        List<Inherited> found = new ArrayList<>();
        flows.values().stream()
                .map(Planned::target)
                .filter(table -> !source.isPublished() && !table.name().equals(source.name()))
                .forEach(table -> table.policy().masks().forEach((column, mask) -> {
                    Set<String> columns = all().columnsBehind(table, column, source);
                    if (!columns.isEmpty()) {
                        found.add(new Inherited(
                                new PolicyCopies(Set.of(), columns, Set.of(), List.of(mask)),
                                table.policy().functions()));
                    }
                }));
        return found;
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
