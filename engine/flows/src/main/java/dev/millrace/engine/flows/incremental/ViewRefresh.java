package dev.millrace.engine.flows.incremental;

import dev.millrace.engine.model.Recompute;
import dev.millrace.engine.model.RefreshPolicy;
import dev.millrace.engine.planning.ViewRules;
import dev.millrace.engine.spark.Materializer;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.storage.RefreshRemedies;
import dev.millrace.engine.table.Batch;
import dev.millrace.engine.table.Ledger;
import dev.millrace.engine.table.Target;
import dev.millrace.engine.table.UpdateStorage;
import dev.millrace.engine.table.quality.Counts;
import dev.millrace.engine.table.quality.ExpectationEvaluator;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.report.RecomputeReason;
import dev.millrace.report.Technique;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One refresh of a materialized view: nothing, its changes or all its rows, in one commit with what they were made of. */
public final class ViewRefresh {
    private static final Logger LOG = LoggerFactory.getLogger(ViewRefresh.class);

    /** The counts are all that the flow has committed in this update. */
    public record Result(
            Technique technique, Counts counts, @Nullable Recompute why) {}

    private final SparkSession spark;
    private final Target target;
    private final UpdateStorage storage;
    private final Batch batch;
    private final ViewRules rules;
    private final BooleanSupplier stopped;
    private final ViewQuery query;
    private final RefreshBasis basis;
    private final TechniqueChoice choice;

    /** The batch has all rows of the query. */
    public ViewRefresh(Target target, UpdateStorage storage, Batch batch, ViewRules rules, BooleanSupplier stopped) {
        this.stopped = stopped;
        this.spark = batch.rows().sparkSession();
        this.target = target;
        this.storage = storage;
        this.batch = batch;
        this.rules = rules;
        this.query = new ViewQuery(target.node(), batch.flow(), batch.rows());
        this.basis = query.basis();
        this.choice = new TechniqueChoice(query, basis);
    }

    public boolean isDeterministic() {
        return query.isDeterministic();
    }

    public Result run() {
        query.checkPolicy();
        TechniqueChoice.Decision decision = choose();
        if (decision instanceof TechniqueChoice.Nothing) {
            return nothing();
        }
        // A view that keeps failing would otherwise leave a copy of its groups at each try.
        sweep();
        Result result = decision instanceof TechniqueChoice.FromChanges changes
                ? fromChanges(changes)
                : recompute(((TechniqueChoice.Full) decision).why());
        sweep();
        return result;
    }

    private void sweep() {
        Ledger ledger = target.state(spark).ledger();
        storage.fence().run();
        store(RefreshBasis.of(ledger.marks()).map(RefreshBasis::groups).orElse(Map.of()))
                .sweep();
    }

    private TechniqueChoice.Decision choose() {
        target.settle(spark);
        Optional<TableVersion> stored = target.stored(spark);
        if (stored.isEmpty()) {
            return TechniqueChoice.full(RecomputeReason.FirstRefresh, "This is its first refresh.");
        } else if (target.awaitsFullRefresh()) {
            return TechniqueChoice.full(RecomputeReason.FullRefresh, "A full refresh was asked for.");
        }
        TechniqueChoice.Decision decision = choice.after(stored.get());
        return decision instanceof TechniqueChoice.Full
                        || target.hasQuarantine(spark)
                        || !ExpectationEvaluator.quarantines(
                                spark, target.node().rules(), stored.get().schema())
                ? decision
                : TechniqueChoice.full(RecomputeReason.StateMissing, "Its quarantine table is missing.");
    }

    /** Only a changed comment or property is committed. An earlier attempt at this update may have done the work. */
    private Result nothing() {
        target.redeclare(spark, batch.columns());
        Ledger ledger = target.state(spark).ledger();
        String flow = batch.flow().key();
        Technique earlier = ledger.wasPatched(flow) ? Technique.Incremental : Technique.Recompute;
        return new Result(
                ledger.hasWritten(flow, storage.update()) ? earlier : Technique.NoOp,
                ledger.counts(flow, storage.update()),
                null);
    }

    private Result fromChanges(TechniqueChoice.FromChanges decision) {
        GroupStore store = store(decision.stored().groups());
        if (!store.isWhole()) {
            return recompute(new Recompute(RecomputeReason.StateMissing, "Files of its stored groups are missing."));
        }
        return attempt(() -> apply(decision, store), this::recompute);
    }

    private Result apply(TechniqueChoice.FromChanges decision, GroupStore store) {
        try (Materializer fixed = new Materializer()) {
            Batch patch = new ChangeDerivation(spark, decision.changes(), store, rules, fixed)
                    .of(query.steps())
                    .map(change -> patch(change, fixed))
                    .orElseGet(() -> batch.patch(Queries.placeholder(spark, batch.columns(), false), Optional.empty()));
            Counts counts = target.write(patch.marked(version -> {
                if (TechniqueChoice.isEdited(target.stored(spark).orElseThrow(), decision.stored())) {
                    throw new ProblemException(
                            Reason.FlowFailed,
                            "The rows of " + target.node().name() + " were changed while it was being refreshed.",
                            "Run the update again, and let only the pipeline write to the view.");
                }
                return basis.withGroups(store.kept()).marks(version);
            }));
            return new Result(Technique.Incremental, counts, null);
        }
    }

    /** Goes the other way if the work fails with nothing committed, and for a reason that the other way may not meet. */
    private Result attempt(Supplier<Result> work, Function<Recompute, Result> otherwise) {
        try {
            return work.get();
        } catch (Exception e) {
            Optional<Recompute> why = RecomputeFallback.after(e, query.policy());
            if (why.isEmpty()
                    || stopped.getAsBoolean()
                    || target.state(spark).ledger().batch(batch.flow().key()) >= batch.id()) {
                throw e;
            }
            LOG.warn("The incremental refresh of {} failed", target.node().name(), e);
            Counts unused = batch.viewCounts().get();
            return otherwise.apply(why.get());
        }
    }

    private Batch patch(Change change, Materializer fixed) {
        if (change.form() == Change.Form.ADDS) {
            return batch.patch(change.added(), Optional.empty());
        }
        Change net = change.net().through(fixed::of);
        return batch.patch(net.added(), Optional.of(net.removed()));
    }

    private Result recompute(Recompute why) {
        if (query.policy() == RefreshPolicy.INCREMENTAL_STRICT && !why.reason().isNewStart()) {
            throw new ProblemException(
                    Reason.RecomputeNeeded,
                    "%s has %s, and would have to be recomputed. %s"
                            .formatted(target.node().name(), query.policy().sql(), why.message()),
                    "To recompute it this once, "
                            + RefreshRemedies.refresh(target.node().name()));
        } else if (!choice.maintains()) {
            return plain(why);
        } else if (query.policy() == RefreshPolicy.INCREMENTAL_STRICT) {
            return maintained(why);
        }
        // All groups are stored, even those that a later filter lets Spark pass over, and one of them may have bad
        // values.
        return attempt(() -> maintained(why), this::plain);
    }

    private Result plain(Recompute why) {
        return new Result(
                Technique.Recompute, target.write(batch.of(query.rows()).marked(basis::marks)), why);
    }

    private Result maintained(Recompute why) {
        target.reserve(spark);
        GroupStore store = store(Map.of());
        Dataset<Row> rows = new StepRows(
                        table -> table.latest().rows(spark),
                        (grouping, below) -> {
                            store.write(grouping, GroupMerge.of(grouping, below.of(grouping.input())));
                            return store.latest(grouping);
                        },
                        rules::evaluated)
                .of(query.steps());
        return new Result(
                Technique.Recompute, target.write(batch.of(rows).marked(basis.withGroups(store.kept())::marks)), why);
    }

    private GroupStore store(Map<Integer, GroupStore.Kept> kept) {
        return new GroupStore(spark, storage, target.state(spark).generation(), kept);
    }
}
