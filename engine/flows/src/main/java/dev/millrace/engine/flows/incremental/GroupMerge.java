package dev.millrace.engine.flows.incremental;

import static dev.millrace.engine.spark.plan.Multisets.SIGN;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.millrace.engine.flows.incremental.internal.PartialAggregate;
import dev.millrace.engine.flows.incremental.internal.Step;
import dev.millrace.engine.spark.Materializer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Brings the kept groups of one grouping up to date. A change is folded into each part where that gives the right value.
 * Where it does not, the group is stale, and is computed again from all its rows: when its greatest value is deleted,
 * say, or when it has a median.
 */
final class GroupMerge {
    private static final String STALE = "stale";
    private static final String GONE = "gone";

    /** Up to this size, to pass all groups through the fold costs less than to find the touched ones first. */
    private static final long SMALL_BYTES = 2 << 20;

    private final Step.Grouping grouping;
    private final GroupStore store;
    private final Materializer fixed;
    private final List<Column> keys;

    GroupMerge(Step.Grouping grouping, GroupStore store, Materializer fixed) {
        this.grouping = grouping;
        this.store = store;
        this.fixed = fixed;
        this.keys = IntStream.range(0, grouping.keys().size())
                .mapToObj(i -> col(Step.Grouping.keyName(i)))
                .toList();
    }

    /** The groups of these rows. */
    static Dataset<Row> of(Step.Grouping grouping, Dataset<Row> rows) {
        List<Column> parts = new ArrayList<>();
        for (PartialAggregate part : grouping.parts()) {
            Column value = part.expression().on(rows);
            parts.add((part.kind() == PartialAggregate.Kind.OPAQUE ? value : fold(part, value))
                    .as(Step.Grouping.partName(parts.size())));
        }
        return aggregate(rows, ChangedKeys.named(rows, grouping.keys()), parts);
    }

    /** Writes the new groups, and gives their change. The rows are all of the grouping's input as it is now. */
    Optional<Change> update(Change change, Supplier<Dataset<Row>> rows) {
        Dataset<Row> old = store.old(grouping);
        boolean exact = grouping.parts().stream().allMatch(part -> part.kind() == PartialAggregate.Kind.EXACT_SUM);
        Dataset<Row> terms = terms((exact ? change : change.trimmed()).rows(), old.schema());
        boolean mayGoStale = grouping.parts().stream().anyMatch(part -> part.kind() == PartialAggregate.Kind.OPAQUE)
                || (!exact && change.form() != Change.Form.ADDS);
        if (store.bytes(grouping) <= SMALL_BYTES) {
            store.write(grouping, renew(old, terms, mayGoStale, rows));
            return Optional.of(Change.replacing(old, store.latest(grouping)));
        }
        Dataset<Row> held = fixed.of(terms);
        ChangedKeys touched = new ChangedKeys(held.select(keys.toArray(Column[]::new)), fixed);
        if (touched.isEmpty()) {
            return Optional.empty();
        }
        Dataset<Row> was = fixed.of(touched.within(old, keys));
        Dataset<Row> is = fixed.of(renew(was, held, mayGoStale, rows));
        store.write(grouping, touched.outside(old, keys).unionByName(is));
        return Optional.of(Change.replacing(was, is));
    }

    /** Each changed row in the shape of a group, with what it adds to each part and what it takes that cannot be subtracted. */
    private Dataset<Row> terms(Dataset<Row> rows, StructType kept) {
        List<Column> columns = new ArrayList<>(List.of(ChangedKeys.named(rows, grouping.keys())));
        Column comes = col(SIGN).gt(0);
        for (int i = 0; i < grouping.parts().size(); i++) {
            PartialAggregate part = grouping.parts().get(i);
            String name = Step.Grouping.partName(i);
            DataType type = kept.apply(name).dataType();
            if (part.kind() == PartialAggregate.Kind.OPAQUE) {
                columns.addAll(List.of(lit(null).cast(type).as(name), lit(true).as(GONE + i)));
                continue;
            }
            Column value = part.expression().on(rows).cast(type);
            columns.addAll(
                    part.kind() == PartialAggregate.Kind.EXACT_SUM
                            ? List.of(when(comes, value)
                                    .otherwise(functions.negate(value))
                                    .as(name))
                            : List.of(
                                    when(comes, value).as(name),
                                    when(functions.not(comes), value).as(GONE + i)));
        }
        return rows.select(columns.toArray(Column[]::new));
    }

    private Dataset<Row> renew(Dataset<Row> old, Dataset<Row> terms, boolean mayGoStale, Supplier<Dataset<Row>> input) {
        List<Column> parts = new ArrayList<>();
        Column stale = lit(false);
        for (int i = 0; i < grouping.parts().size(); i++) {
            PartialAggregate part = grouping.parts().get(i);
            String name = Step.Grouping.partName(i);
            parts.add(fold(part, col(name))
                    .cast(old.schema().apply(name).dataType())
                    .as(name));
            stale = stale.or(isStale(part, col(name), col(GONE + i)));
        }
        parts.add(stale.eqNullSafe(true).as(STALE));
        Dataset<Row> folded = aggregate(old.unionByName(terms, true), keys.toArray(Column[]::new), parts);
        // Without GROUP BY there is one row even for no input.
        Dataset<Row> left = keys.isEmpty()
                ? folded
                : folded.filter(col(Step.Grouping.partName(0)).gt(0));
        if (!mayGoStale) {
            return left.drop(STALE);
        }
        Dataset<Row> held = fixed.of(left);
        Dataset<Row> valid = held.filter(functions.not(col(STALE))).drop(STALE);
        ChangedKeys again = new ChangedKeys(held.filter(col(STALE)).select(keys.toArray(Column[]::new)), fixed);
        if (again.isEmpty()) {
            return valid;
        }
        Dataset<Row> rows = input.get();
        return valid.unionByName(of(grouping, again.within(rows, ChangedKeys.on(rows, grouping.keys()))));
    }

    private static Column fold(PartialAggregate part, Column value) {
        return switch (part.kind()) {
            case EXACT_SUM, ROUNDED_SUM -> functions.sum(value);
            case MIN -> functions.min(value);
            case MAX -> functions.max(value);
            case OPAQUE -> functions.first(value, true);
        };
    }

    private static Column isStale(PartialAggregate part, Column value, Column gone) {
        return switch (part.kind()) {
            case EXACT_SUM -> lit(false);
            case MIN -> functions.min(gone).leq(functions.min(value));
            case MAX -> functions.max(gone).geq(functions.max(value));
            case ROUNDED_SUM, OPAQUE -> functions.count(gone).gt(0);
        };
    }

    private static Dataset<Row> aggregate(Dataset<Row> rows, Column[] keys, List<Column> parts) {
        return rows.groupBy(keys).agg(parts.get(0), parts.stream().skip(1).toArray(Column[]::new));
    }
}
