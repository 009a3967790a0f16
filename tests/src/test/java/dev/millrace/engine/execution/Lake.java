package dev.millrace.engine.execution;

import dev.millrace.api.FlowSpec;
import dev.millrace.api.PipelineSpec;
import dev.millrace.connector.contract.KilledUpdate;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.PipelineBundle;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.protocol.UpdateRequest.Selection;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A storage folder and one pipeline on it, for tests that drive the engine directly. */
public final class Lake {

    private final Path folder;
    private final Path counted;
    private final SparkSession spark = Sessions.start(Map.of());

    public Lake(Path folder) {
        this(folder, folder);
    }

    /** Only the commits below the second folder make a place in the code a new point to die at. */
    Lake(Path folder, Path counted) {
        this.folder = folder;
        this.counted = counted;
    }

    public SparkSession spark() {
        return spark;
    }

    public String table(String name) {
        return folder.resolve("tables/main/default").resolve(name).toString();
    }

    public Dataset<Row> read(String name) {
        return read(spark, name);
    }

    public Dataset<Row> read(SparkSession session, String name) {
        return session.read().format("delta").load(table(name));
    }

    public void append(String name, Dataset<Row> rows) {
        rows.coalesce(1)
                .write()
                .format("delta")
                .mode("append")
                .option("mergeSchema", true)
                .save(table(name));
    }

    public Report run(String sql) {
        return run(new Engine(Sessions::start), sql);
    }

    Report run(Engine engine, String sql) {
        return engine.start(request(UUID.randomUUID().toString(), sql, Selection.ALL), event -> {})
                .await();
    }

    /**
     * Runs attempts of one update until one completes. Each dies at the first point where none has died before: before
     * a write, or after a batch's commit and before Spark has noted it. A point is a call site and a state of the logs.
     */
    public KilledUpdate runDyingEverywhere(String sql, Selection selection) {
        return runDyingEverywhere(request(UUID.randomUUID().toString(), sql, selection));
    }

    public KilledUpdate runDyingEverywhere(UpdateRequest request) {
        return runDying(request, () -> true);
    }

    /** The quick form: it dies at about one in three of those points, which the seed chooses. */
    public KilledUpdate runDyingAtRandom(String sql, Selection selection, long seed) {
        Random random = new Random(seed);
        return runDying(request(UUID.randomUUID().toString(), sql, selection), () -> random.nextInt(3) == 0);
    }

    private KilledUpdate runDying(UpdateRequest request, BooleanSupplier chosen) {
        Set<String> met = new HashSet<>();
        return KilledUpdate.run(
                request, calls -> met.add(methods(calls) + commits()) && chosen.getAsBoolean(), () -> {});
    }

    private UpdateRequest request(String id, String sql, Selection selection) {
        return request(id, Map.of("development", true, "sources", List.of(Map.of("sql", sql))), selection);
    }

    public UpdateRequest request(String id, Map<String, Object> fields, Selection selection) {
        return request(id, fields, Map.of(), selection);
    }

    public UpdateRequest request(
            String id, Map<String, Object> fields, Map<String, FlowSpec> flows, Selection selection) {
        PipelineSpec spec = Json.MAPPER.convertValue(fields, PipelineSpec.class);
        PipelineBundle pipeline = new PipelineBundle("default", "test", spec, Map.of(), flows, Map.of(), List.of());
        return new UpdateRequest(id, 1, "Manual", "", folder.toString(), pipeline, selection, false, Map.of());
    }

    private static String methods(List<StackTraceElement> calls) {
        return calls.stream()
                .map(call -> call.getClassName() + "." + call.getMethodName())
                .collect(Collectors.joining(" "));
    }

    Dataset<Row> events() {
        return spark.read().format("delta").load(eventLog().toString());
    }

    Path eventLog() {
        return folder.resolve("pipelines/default/test/events");
    }

    /** Those of the tables. The event log has one for each update. */
    long commits() {
        return org.apache.commons.io.FileUtils.listFiles(counted.toFile(), new String[] {"json"}, true).stream()
                .filter(file -> file.getParent().endsWith("_delta_log")
                        && !file.toPath().startsWith(eventLog())
                        && !file.getName().startsWith("."))
                .count();
    }
}
