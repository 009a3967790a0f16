package dev.millrace.engine.flows.incremental;

import static dev.millrace.engine.spark.plan.Multisets.SIGN;

import dev.millrace.engine.flows.incremental.Change.Form;
import dev.millrace.engine.flows.incremental.internal.Step;
import dev.millrace.engine.planning.ViewRules;
import dev.millrace.engine.spark.Materializer;
import dev.millrace.engine.spark.delta.SourceTable;
import dev.millrace.engine.spark.delta.TableChanges;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Works out the change of each step of a query from the changes of its inputs. A step whose inputs have none has none.
 *
 * <ul>
 *   <li>A step that takes each row by itself, and a union, are put to the change.
 *   <li>A join first lets its left side change, against the right as it is now; then its right side, against the left as
 *       it was.
 *   <li>A window gives the partitions that are touched as they are, less those as they were.
 *   <li>A grouping brings the groups that are kept up to date, and gives them as they are, less as they were.
 * </ul>
 */
final class ChangeDerivation implements Step.Visitor<Optional<Change>> {
    private final SparkSession spark;
    private final Map<SourceTable, TableChanges> changes;
    private final GroupStore store;
    private final ViewRules rules;
    private final BiConsumer<String, Dataset<Row>> hidden;
    private final Materializer fixed;
    private final StepRows before;
    private final StepRows now;
    private final IdentityHashMap<Step, Optional<Change>> derived = new IdentityHashMap<>();

    ChangeDerivation(
            SparkSession spark,
            Map<SourceTable, TableChanges> changes,
            GroupStore store,
            ViewRules rules,
            Materializer fixed) {
        this.spark = spark;
        this.changes = changes;
        this.store = store;
        this.rules = rules;
        this.hidden = rules.hiddenAmongChanges();
        this.fixed = fixed;
        this.before = new StepRows(
                table -> (changeOf(table).isEmpty()
                                ? table.latest()
                                : table.at(changeOf(table).lastVersionBefore()))
                        .rows(spark),
                (grouping, rows) -> store.old(grouping),
                rules::kept);
        this.now = new StepRows(table -> table.latest().rows(spark), this::groupsNow, rules::kept);
    }

    /** Runs jobs: it writes the groups that have changed, and checks the new rows of views. */
    Optional<Change> of(Step step) {
        Optional<Change> change = derived.get(step);
        if (change == null) {
            change = step.accept(this);
            derived.put(step, change);
        }
        return change;
    }

    @Override
    public Optional<Change> constant(Step.Constant constant) {
        return Optional.empty();
    }

    @Override
    public Optional<Change> rowWise(Step.RowWise each) {
        return of(each.input()).map(change -> through(each, change));
    }

    @Override
    public Optional<Change> union(Step.Union union) {
        return Change.sum(union.inputs().stream().map(this::of));
    }

    @Override
    public Optional<Change> fullJoin(Step.FullJoin join) {
        return of(join.inParts());
    }

    @Override
    public Optional<Change> window(Step.Window window) {
        return of(window.input()).flatMap(change -> partitions(window, change));
    }

    @Override
    public Optional<Change> grouping(Step.Grouping grouping) {
        return of(grouping.input())
                .flatMap(change ->
                        new GroupMerge(grouping, store, fixed).update(change, () -> now.of(grouping.input())));
    }

    @Override
    public Optional<Change> expectations(Step.Expectations view) {
        return of(view.input()).map(change -> evaluate(view, change));
    }

    private Change through(Step.RowWise each, Change change) {
        each.hidden()
                .ifPresent(filter -> hidden.accept(
                        filter.dataset(), change.through(filter.pick()).net().added()));
        return change.through(each.work());
    }

    @Override
    public Optional<Change> source(Step.Source source) {
        TableChanges log = changeOf(source.table());
        return Change.sum(log.rows(spark, SIGN).stream()
                .map(part ->
                        Optional.of(new Change(source.pick().apply(part), log.onlyAdds() ? Form.ADDS : Form.PADDED))));
    }

    /**
     * Say an order and its customer both change. The first step takes out the old order with the new customer, a pair
     * that never was, and the second step puts that pair back. So where both sides change, the sum is padded.
     */
    @Override
    public Optional<Change> join(Step.Join join) {
        Optional<Change> left = of(join.left()).map(Change::trimmed);
        Optional<Change> right = of(join.right()).map(Change::trimmed);
        Optional<Change> sum = Change.sum(Stream.of(
                left.map(change -> change.through(rows -> StepRows.join(join, rows, now.of(join.right())))),
                right.map(change -> rightSide(join, change))));
        return sum.map(change -> left.isPresent() && right.isPresent() && change.form() != Form.ADDS
                ? new Change(change.rows(), Form.PADDED)
                : change);
    }

    /** Whether a left row is in an outer, semi or anti join depends on all its partners, so it is joined anew. */
    private Change rightSide(Step.Join join, Change change) {
        Dataset<Row> left = before.of(join.left());
        if (join.kind() == Step.Join.Kind.INNER) {
            return change.through(rows -> StepRows.join(join, left, rows));
        }
        Dataset<Row> touched = fixed.of(StepRows.join(left, change.rows(), join.condition(), "left_semi"));
        return Change.replacing(
                StepRows.join(join, touched, before.of(join.right())),
                StepRows.join(join, touched, now.of(join.right())));
    }

    private Optional<Change> partitions(Step.Window window, Change change) {
        if (window.keys().isEmpty()) {
            return Optional.of(Change.replacing(before.of(window), now.of(window)));
        }
        Dataset<Row> changed = change.trimmed().rows();
        ChangedKeys touched = new ChangedKeys(changed.select(ChangedKeys.named(changed, window.keys())), fixed);
        Function<StepRows, Dataset<Row>> at = version -> {
            Dataset<Row> rows = version.of(window.input());
            return window.work().apply(touched.within(rows, ChangedKeys.on(rows, window.keys())));
        };
        return touched.isEmpty() ? Optional.empty() : Optional.of(Change.replacing(at.apply(before), at.apply(now)));
    }

    /** The new rows are checked in a job of their own, since the steps above may use the change several times or never. */
    private Change evaluate(Step.Expectations view, Change change) {
        Change net = change.net().through(fixed::of);
        StepRows.underOwnNames(view, net.added(), rules::evaluated)
                .write()
                .format("noop")
                .mode("append")
                .save();
        return net.through(rows -> StepRows.underOwnNames(view, rows, rules::kept));
    }

    private Dataset<Row> groupsNow(Step.Grouping grouping, StepRows rows) {
        Optional<Change> unused = of(grouping);
        return store.latest(grouping);
    }

    private TableChanges changeOf(SourceTable table) {
        return Objects.requireNonNull(changes.get(table));
    }
}
