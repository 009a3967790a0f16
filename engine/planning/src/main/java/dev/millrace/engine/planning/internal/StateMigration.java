package dev.millrace.engine.planning.internal;

import dev.millrace.engine.planning.internal.StoreRewrite.Store;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.Types;
import dev.millrace.engine.storage.StateFiles;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Deduplicate;
import org.apache.spark.sql.catalyst.plans.logical.DeduplicateWithinWatermark;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.InternalOutputModes;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.streaming.checkpointing.OffsetSeqMetadata;
import org.apache.spark.sql.execution.streaming.operators.stateful.BaseStreamingDeduplicateExec;
import org.apache.spark.sql.execution.streaming.operators.stateful.StateStoreSaveExec;
import org.apache.spark.sql.execution.streaming.operators.stateful.StateStoreWriter;
import org.apache.spark.sql.execution.streaming.operators.stateful.join.StreamingSymmetricHashJoinExec;
import org.apache.spark.sql.execution.streaming.runtime.IncrementalExecution;
import org.apache.spark.sql.execution.streaming.runtime.WatermarkPropagator;
import scala.Option;

/**
 * Gives the rows that a stream keeps, to drop duplicates, join or aggregate, the columns that its sources have gained and the types
 * that they have widened to. Spark refuses a checkpoint whose state has other columns than the plan.
 *
 * <p>Say DISTINCT has seen (1), and the source gains a color. The key becomes (1, NULL), which is how that row reads now.
 *
 * <p>The new state is written whole beside the old, and a list of its stores last. From then on it is copied over the old, at
 * each start until that has been finished.
 */
public final class StateMigration {
    private static final List<String> STORES = List.of(
            "", "left-keyToNumValues", "left-keyWithIndexToValue", "right-keyToNumValues", "right-keyWithIndexToValue");

    private final Dataset<Row> stream;
    private final Path checkpoint;
    private final Path state;
    private final Path next;
    private final Path ready;
    private final Runnable fence;
    private final Configuration hadoop;
    private final StateFiles files;

    /** @param fence throws unless this process may still write */
    public StateMigration(Dataset<Row> stream, Path checkpoint, Runnable fence) {
        this.stream = stream;
        this.checkpoint = checkpoint;
        this.fence = fence;
        this.state = new Path(checkpoint, "state");
        this.next = new Path(checkpoint, "state.next");
        this.ready = new Path(next, "stores.json");
        this.hadoop = stream.sparkSession().sessionState().newHadoopConf();
        this.files = new StateFiles(hadoop);
    }

    public static boolean keepsRows(Dataset<Row> stream) {
        return stream.queryExecution()
                .analyzed()
                .exists(node -> node.isStreaming()
                        && (node instanceof Distinct
                                || node instanceof Aggregate
                                || node instanceof Deduplicate
                                || node instanceof DeduplicateWithinWatermark
                                || (node instanceof Join && node.children().forall(LogicalPlan::isStreaming))));
    }

    /**
     * Throws {@link Types.Conflict} if the state cannot follow, and then leaves it as it is.
     *
     * @param batch the last that Spark has finished, or -1
     */
    public void run(String outputMode, long batch, GainedColumns gained) {
        fence.run();
        files.delete(batch < 0 ? state : next);
        if (batch < 0) {
            return;
        }
        IncrementalExecution execution = execution(gained.plan(), outputMode);
        // As Spark plans a first batch, it writes down the columns of each store.
        SparkPlan plan = execution.executedPlan();
        Predicate<Attribute> isGained = gained.in(execution.optimizedPlan());
        List<Store> changed = new ArrayList<>();
        for (Store store : stores()) {
            Optional<StoreRewrite> rewrite = StoreSchema.read(hadoop, store.folder(state, 0))
                    .flatMap(stored -> StoreSchema.read(hadoop, store.folder(next, 0))
                            .map(wanted -> new StoreRewrite(store, stored, wanted)))
                    .filter(StoreRewrite::isNeeded);
            if (rewrite.isPresent()) {
                requireDefaultProvider(store);
                List<Boolean> added =
                        columns(plan, store).stream().map(isGained::test).toList();
                rewrite.get().run(stream.sparkSession(), checkpoint, batch, next, added);
                changed.add(store);
            }
        }
        fence.run();
        files.write(ready, changed);
        finish();
    }

    /** Completes what a crash has left half done. */
    public void finish() {
        files.read(ready, Store[].class).ifPresent(stores -> {
            for (Store store : stores) {
                for (int partition = 0; partition < store.partitions(); partition++) {
                    fence.run();
                    files.delete(store.folder(state, partition));
                    copy(store.folder(next, partition), store.folder(state, partition));
                }
            }
            fence.run();
            files.delete(ready);
            files.delete(next);
        });
    }

    private void copy(Path from, Path to) {
        for (Path child : files.list(from)) {
            Path copy = new Path(to, child.getName());
            if (child.getName().equals("_metadata")) {
                copy(child, copy);
            } else {
                files.publish(copy, out -> {
                    try (InputStream in = child.getFileSystem(hadoop).open(child)) {
                        in.transferTo(out);
                    }
                });
            }
        }
    }

    private IncrementalExecution execution(LogicalPlan plan, String outputMode) {
        return new IncrementalExecution(
                (SparkSession) stream.sparkSession(),
                plan,
                InternalOutputModes.apply(outputMode),
                next.toString(),
                UUID.randomUUID(),
                UUID.randomUUID(),
                0,
                Option.empty(),
                new OffsetSeqMetadata(0, 0, Scala.scalaMap(Map.of())),
                WatermarkPropagator.noop(),
                true,
                new scala.collection.mutable.HashMap<>(),
                new scala.collection.mutable.HashMap<>(),
                CommandExecutionMode.ALL(),
                false);
    }

    /** The query's columns in a store: the values of a join, and otherwise the keys. Other operators lay out their own state. */
    private static List<Attribute> columns(SparkPlan plan, Store store) {
        SparkPlan operator = plan.find(node -> node instanceof StateStoreWriter writer
                        && writer.getStateInfo().operatorId() == store.operator())
                .get();
        if (operator instanceof StreamingSymmetricHashJoinExec join) {
            return Scala.list((store.name().startsWith("left") ? join.left() : join.right()).output());
        } else if (operator instanceof BaseStreamingDeduplicateExec unique) {
            return Scala.list(unique.keyExpressions());
        } else if (operator instanceof StateStoreSaveExec aggregate) {
            return Scala.list(aggregate.keyExpressions());
        }
        throw new Types.Conflict("list", "fixed by its session window or stateful function", "another");
    }

    private List<Store> stores() {
        return numbered(state).stream()
                .flatMap(operator -> {
                    int partitions = numbered(operator).size();
                    return STORES.stream()
                            .map(name -> new Store(Integer.parseInt(operator.getName()), name, partitions));
                })
                .toList();
    }

    private List<Path> numbered(Path folder) {
        return files.list(folder).stream()
                .filter(child -> child.getName().matches("\\d+"))
                .toList();
    }

    private void requireDefaultProvider(Store store) {
        if (files.list(store.folder(state, 0)).stream()
                .noneMatch(file -> file.getName().matches("\\d+\\.(delta|snapshot)"))) {
            throw new Types.Conflict("list", "fixed by its state store provider", "another");
        }
    }
}
