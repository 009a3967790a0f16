package dev.millrace.runner.plan;

import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.cdc.ChangeFeed;
import dev.millrace.runner.definition.CdcDefinition;
import dev.millrace.runner.files.FileInputs;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.quality.Judge;
import dev.millrace.runner.spark.StreamShape;
import dev.millrace.runner.table.Ledger;
import dev.millrace.runner.table.Writer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Turns a flow into a Dataset, and checks it against what is stored. For a validation it writes nothing. */
public final class Planner {
    private final Writer writer;
    private final FileInputs files;

    /** @param notes takes the warnings that come up while files are read */
    public Planner(Writer writer, Consumer<Problem> notes) {
        this.files = new FileInputs(notes);
        this.writer = writer;
    }

    /**
     * Plans the flow to go on from this ledger.
     *
     * @param tables opens a Delta table
     * @param written for a flow that is about to run, whether its table has the batch of that number
     */
    public FlowPlan plan(
            SparkSession spark,
            TableNode table,
            FlowNode flow,
            Ledger ledger,
            Function<Input, Dataset<Row>> tables,
            @Nullable LongPredicate written) {
        FlowFolders folders = new FlowFolders(writer, ledger.generation());
        if (written != null
                && table.isStreamingTable()
                && !new Continuity(table, flow, ledger, folders).hasSameSources()) {
            // Streams of files store state from their first start, even one at which they have to wait.
            folders.restart(Signature.of(flow, StreamShape.STATELESS, null));
        }
        Continuity continuity = new Continuity(table, flow, ledger, folders);
        boolean usesState = continuity.hasSameSources();
        AtomicInteger streams = new AtomicInteger();
        Binding binding = new Binding(spark, input -> {
            if (!(input.origin() instanceof Input.FromFiles from)) {
                return tables.apply(input);
            } else if (!input.streaming() || !usesState) {
                return files.open(spark, from.read(), null);
            }
            Path state = new Path(folders.files(flow.key()), String.valueOf(streams.getAndIncrement()));
            return written == null
                    ? files.open(spark, from.read(), state)
                    : files.open(spark, from.read(), state, written);
        });
        Dataset<Row> rows = binding.rows(flow);
        StreamShape shape =
                rows.isStreaming() ? StreamShape.of(rows, flow.query().text()) : StreamShape.STATELESS;
        if (shape.complete()
                && (table.flows().size() > 1 || flow.isOnce() || table.cdc().isPresent())) {
            throw new ProblemException(
                    Reason.InvalidQuery,
                    "The flow %s aggregates a stream without a watermark, so each batch replaces all rows of %s."
                            .formatted(flow.key(), table.name()),
                    "Give it a table of its own with no ONCE or AUTO CDC, or group by a window over a WATERMARK column.");
        }
        CdcDefinition cdc = flow.definition().cdc();
        Signature signature = Signature.of(flow, shape, cdc == null ? null : new ChangeFeed(cdc, rows).describe());
        return new FlowPlan(flow, rows, binding, signature, !table.isStreamingTable() || continuity.resumes(signature));
    }

    /** Finds the mistakes of a view that no flow has been planned with. */
    void check(SparkSession spark, Input.View view, Function<Input, Dataset<Row>> tables) {
        new Binding(
                        spark,
                        input -> input.origin() instanceof Input.FromFiles from
                                ? files.open(spark, from.read(), null)
                                : tables.apply(input))
                .view(view, Judge::kept);
    }
}
