package dev.millrace.runner.table;

import dev.millrace.runner.definition.DatasetKind;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.quality.Counts;
import dev.millrace.runner.spark.delta.DeltaCommit;
import dev.millrace.runner.spark.delta.TableLayout;
import dev.millrace.runner.spark.delta.TableVersion;
import dev.millrace.runner.storage.Storage;
import dev.millrace.runner.storage.TableProperties;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** One table of the pipeline during one update. Its flows commit through it, one at a time. */
public final class Target {
    private final TableNode node;
    private final Writer writer;
    private final OwnedTable table;
    private final Quarantine quarantine;
    private final String nextGeneration = UUID.randomUUID().toString();
    private boolean mayChangeKind;
    private List<StructType> prepared = List.of();

    public Target(TableNode node, Writer writer) {
        this.node = node;
        this.writer = writer;
        this.table = new OwnedTable(node.name(), writer.locate(node.definition()), writer);
        this.quarantine = new Quarantine(node.definition(), writer);
    }

    public TableNode node() {
        return node;
    }

    /** The stored table. Throws if it, or its quarantine table, belongs to someone else. */
    public Optional<TableVersion> stored(SparkSession spark) {
        if (node.quarantines()) {
            quarantine.table().current(spark);
        }
        return table.current(spark);
    }

    /** Throws IncompatibleChange if the stored table is of another kind. */
    public synchronized TargetState state(SparkSession spark) {
        return state(table.current(spark));
    }

    private TargetState state(Optional<TableVersion> stored) {
        DatasetKind kind = node.definition().kind();
        if (stored.isEmpty() || (mayChangeKind && !isOfKind(stored.get()))) {
            return TargetState.blank(nextGeneration);
        } else if (!isOfKind(stored.get())) {
            throw Incompatible.change(
                    node.name(),
                    "%s is stored as another kind of table, and would become a %s"
                            .formatted(node.name(), kind.label()));
        }
        Ledger ledger = new Ledger(
                stored.get().property(TableProperties.GENERATION), stored.get().marks());
        return new TargetState(stored.filter(version -> node.isStreamingTable() && !ledger.isBlank()), ledger);
    }

    private boolean isOfKind(TableVersion stored) {
        return stored.property(TableProperties.TYPE)
                .equals(node.definition().kind().name());
    }

    /** Whether a full refresh in this update would still have something to empty. */
    public boolean isOlderThanUpdate(SparkSession spark) {
        return table.current(spark)
                .filter(stored ->
                        !stored.property(TableProperties.GENERATION_UPDATE).equals(writer.update()))
                .isPresent();
    }

    /** Begins a new generation in the commit that empties the table. A materialized view is never left empty. */
    public synchronized void empty(SparkSession spark) {
        mayChangeKind = true;
        if (!node.isStreamingTable() || !isOlderThanUpdate(spark)) {
            return;
        }
        TableVersion old = table.current(spark).orElseThrow();
        TableLayout layout = old.layout().withProperties(Map.of());
        DeltaCommit commit = table.begin(spark, layout, DatasetKind.StreamingTable, nextGeneration, true);
        commit.removeAll();
        table.commit(commit, Map.of("fullRefresh", true));
        if (node.quarantines()) {
            quarantine.prepare(spark, old.schema(), nextGeneration, false);
        }
        String generation = Storage.encode(old.property(TableProperties.GENERATION));
        writer.files().delete(new Path(writer.folder().checkpoints(), generation));
        writer.files().delete(new Path(writer.folder().state(), generation));
    }

    /** Makes a streaming table, or gives it the columns of these queries. */
    public synchronized void prepare(SparkSession spark, List<StructType> queries) {
        table.commit(begin(spark, queries).commit(), Map.of());
    }

    /** Commits the batch unless the table has it. Returns the flow's counts in this update. */
    public synchronized Counts write(Batch batch) {
        SparkSession spark = batch.rows().sparkSession();
        String flow = batch.flow().key();
        Begun begun = begin(spark, List.of(batch.rows().schema()));
        Ledger ledger = begun.state().ledger();
        Counts before = ledger.counts(flow, writer.update());
        if (batch.id() <= ledger.batch(flow)) {
            // A stateful stream moves on only if the batch is computed.
            batch.rows().write().format("noop").mode("append").save();
            batch.viewCounts().get();
            return before;
        }
        DeltaCommit commit = begun.commit();
        Counts counts = new BatchWrite(node, quarantine, batch, commit, ledger.generation()).run(begun.schema());
        Counts total = batch.mode() == Batch.Mode.APPEND ? before.plus(counts) : counts;
        boolean finishes = batch.flow().isOnce() && !batch.flow().query().streams();
        if (node.isStreamingTable() && (finishes || !commit.isEmpty() || !counts.equals(Counts.NONE))) {
            ledger.record(commit, flow, batch.id(), writer.update(), total);
        }
        if (finishes) {
            ledger.finish(commit, flow);
        }
        table.commit(commit, Map.of("flow", flow, "batch", batch.id(), "counts", counts.values()));
        settle(spark);
        return total;
    }

    /** Records that a stream which runs once has reached its end. */
    public synchronized void finish(SparkSession spark, FlowNode flow) {
        DeltaCommit commit = table.begin(spark);
        state(commit.base()).ledger().finish(commit, flow.key());
        table.commit(commit, Map.of("flow", flow.key()));
    }

    /** Hands over the folders of the table and its quarantine at a time when no flow commits to them. */
    public synchronized void whileQuiet(SparkSession spark, Consumer<Path> work) {
        if (table.current(spark).isPresent()) {
            settle(spark);
            work.accept(table.folder());
            if (node.quarantines() && quarantine.table().current(spark).isPresent()) {
                work.accept(quarantine.table().folder());
            }
        }
    }

    private record Begun(TargetState state, StructType schema, DeltaCommit commit) {}

    private Begun begin(SparkSession spark, List<StructType> queries) {
        settle(spark);
        TargetState state = state(spark);
        List<StructType> all = new ArrayList<>(queries);
        if (state.kept().isEmpty() && node.isStreamingTable()) {
            // Until the first rows come, each flow must leave the columns of the others in place.
            all.addAll(0, prepared);
            prepared = List.of(Schemas.fresh(node.definition(), all));
        }
        TableLayout layout = state.layout(node.definition(), all);
        boolean keepsRows = state.kept().isPresent();
        if (node.quarantines()) {
            quarantine.prepare(spark, layout.schema(), state.generation(), keepsRows);
        }
        return new Begun(
                state,
                layout.schema(),
                table.begin(spark, layout, node.definition().kind(), state.generation(), keepsRows));
    }

    private void settle(SparkSession spark) {
        table.current(spark).ifPresent(stored -> quarantine.settle(spark, stored));
    }
}
