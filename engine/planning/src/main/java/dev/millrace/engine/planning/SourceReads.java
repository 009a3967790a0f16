package dev.millrace.engine.planning;

import dev.millrace.connector.api.Connectors;
import dev.millrace.connector.api.FlowStorage;
import dev.millrace.connector.api.FlowWrite;
import dev.millrace.connector.api.ReadContext;
import dev.millrace.connector.api.ReadContext.Purpose;
import dev.millrace.connector.api.Source;
import dev.millrace.engine.graph.Input;
import dev.millrace.report.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Opens the sources of one plan of a query, and gathers what they tell. */
final class SourceReads implements ReadContext {
    private final SparkSession spark;
    private final Purpose purpose;
    private final Consumer<Problem> warnings;
    private final Map<Class<?>, Object> ofUpdate;
    private final Map<Class<?>, Object> ofPlan = new ConcurrentHashMap<>();
    private final @Nullable FlowStorage flow;
    private final @Nullable FlowWrite write;
    private final List<Progress> progress = new CopyOnWriteArrayList<>();

    SourceReads(
            SparkSession spark,
            Purpose purpose,
            Consumer<Problem> warnings,
            Map<Class<?>, Object> ofUpdate,
            @Nullable FlowStorage flow,
            @Nullable FlowWrite write) {
        this.spark = spark;
        this.purpose = purpose;
        this.warnings = warnings;
        this.ofUpdate = ofUpdate;
        this.flow = flow;
        this.write = write;
    }

    /** @param tables opens what is no connector's */
    Dataset<Row> open(Input input, Function<Input, Dataset<Row>> tables) {
        Source source = input.external().orElse(null);
        if (source == null) {
            return tables.apply(input);
        }
        try {
            return source.open(this);
        } catch (Exception e) {
            // Spark reports a database that is down as a mistake in the query, which would never be retried.
            throw Connectors.explained(e);
        }
    }

    long takeRescued() {
        return progress.stream().mapToLong(Progress::takeRescued).sum();
    }

    boolean waits() {
        return progress.stream().anyMatch(Progress::waits);
    }

    @Override
    public SparkSession spark() {
        return spark;
    }

    @Override
    public Purpose purpose() {
        return purpose;
    }

    @Override
    public void warn(Problem warning) {
        warnings.accept(warning);
    }

    @Override
    public Optional<FlowStorage> flow() {
        return Optional.ofNullable(flow);
    }

    @Override
    public Optional<FlowWrite> write() {
        return Optional.ofNullable(write);
    }

    @Override
    public <T> T sharedInUpdate(Class<T> type, Supplier<T> create) {
        return type.cast(ofUpdate.computeIfAbsent(type, key -> create.get()));
    }

    @Override
    public <T> T sharedInPlan(Class<T> type, Supplier<T> create) {
        return type.cast(ofPlan.computeIfAbsent(type, key -> create.get()));
    }

    @Override
    public void report(Progress source) {
        progress.add(source);
    }
}
