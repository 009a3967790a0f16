package dev.millrace.engine.execution.repair;

import dev.millrace.connector.api.Source;
import dev.millrace.connector.api.StartRequest;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.Input;
import dev.millrace.engine.planning.TableReads;
import dev.millrace.engine.spark.SparkSettings;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.storage.DeltaLogFiles;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.engine.table.StreamStart;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** Works out where each stream of a flow begins. What moves, such as "latest", is fixed here and now. */
public final class StartResolver {

    private final SparkSession spark;
    private final TableReads reads;
    private final FlowNode flow;
    private final Map<String, Map<String, String>> options = new TreeMap<>();

    public StartResolver(SparkSession spark, TableReads reads, FlowNode flow) {
        this.spark = spark;
        this.reads = reads;
        this.flow = flow;
    }

    public List<Input> streams() {
        return flow.query().leaves().stream().filter(Input::streaming).toList();
    }

    /** The same place for all of them. A version or offsets can mean only one source. */
    public StreamStart all(String from) {
        if (from.strip().matches("(?s)\\d+|\\{.*")
                && streams().stream().map(Input::source).distinct().count() > 1) {
            throw request(from)
                    .refusal(
                            "has several streams, which no one version or set of offsets fits",
                            "Give a time, earliest or latest.");
        }
        streams().forEach(stream -> set(stream, from));
        return start();
    }

    public StreamStart start() {
        return new StreamStart(options, Map.of());
    }

    public void set(Input stream, String from) {
        StartRequest request = request(from);
        Optional<Source> source = stream.external();
        if (source.isPresent()) {
            options.put(stream.source(), source.get().start(request));
        } else {
            options.put(
                    stream.source(),
                    request.isEarliest()
                            ? Map.of()
                            : Map.of("startingVersion", String.valueOf(version(stream, request))));
        }
    }

    private StartRequest request(String from) {
        String zone = flow.definition().scope().settings().getOrDefault("spark.sql.session.timeZone", "UTC");
        return new StartRequest(spark, flow.key(), from, zone);
    }

    private long version(Input stream, StartRequest request) {
        Path folder = reads.locate(stream).orElseThrow();
        String from = request.from();
        Optional<TableVersion> table = TableVersion.at(spark, folder);
        long next = table.map(stored -> stored.version() + 1).orElse(0L);
        if (!from.matches("\\d{1,18}")) {
            return request.isLatest()
                    ? next
                    : table.map(stored -> stored.firstVersionFrom(spark, request.time("a Delta table")))
                            .orElse(0L);
        }
        long version = Long.parseLong(from);
        if (version > next
                || (version < next
                        && DeltaLogFiles.commit(new StateFiles(SparkSettings.hadoop(spark)), folder, version)
                                .isEmpty())) {
            throw request.refusal(
                    "cannot start at version %d, which the log of %s does not have"
                            .formatted(version, stream.dataset()),
                    "Its latest is %d. DESCRIBE HISTORY lists the others.".formatted(next - 1));
        }
        return version;
    }
}
