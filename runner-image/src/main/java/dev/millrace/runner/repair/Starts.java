package dev.millrace.runner.repair;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.connector.KafkaReads;
import dev.millrace.runner.files.options.OptionValues;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.kafka.KafkaStarts;
import dev.millrace.runner.kafka.Offsets;
import dev.millrace.runner.plan.FileSources;
import dev.millrace.runner.plan.TableReads;
import dev.millrace.runner.spark.delta.TableVersion;
import dev.millrace.runner.spark.formats.FileFrames;
import dev.millrace.runner.storage.DeltaLogFiles;
import dev.millrace.runner.storage.StateFiles;
import dev.millrace.runner.table.Start;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** Works out where each stream of a flow begins. What moves, such as "latest", is fixed here and now. */
public final class Starts {
    public static final String EARLIEST = "earliest";
    private static final String LATEST = "latest";

    private final SparkSession spark;
    private final TableReads reads;
    private final FlowNode flow;
    private final Map<String, Map<String, String>> options = new TreeMap<>();
    private final Map<String, Long> filesUntil = new TreeMap<>();

    public Starts(SparkSession spark, TableReads reads, FlowNode flow) {
        this.spark = spark;
        this.reads = reads;
        this.flow = flow;
    }

    public List<Input> streams() {
        return flow.query().leaves().stream().filter(Input::streaming).toList();
    }

    /** The same place for all of them. A version or offsets can mean only one source. */
    public Start all(String from) {
        if (from.strip().matches("(?s)\\d+|\\{.*")
                && streams().stream().map(Input::source).distinct().count() > 1) {
            throw refusal(
                    "has several streams, which no one version or set of offsets fits",
                    "Give a time, earliest or latest.");
        }
        streams().forEach(stream -> set(stream, from));
        return start();
    }

    public Start start() {
        return new Start(options, filesUntil);
    }

    public void set(Input stream, String written) {
        String from = written.strip().toLowerCase(Locale.ROOT).matches(EARLIEST + "|" + LATEST)
                ? written.strip().toLowerCase(Locale.ROOT)
                : written.strip();
        Optional<Path> folder = reads.locate(stream);
        if (folder.isPresent()) {
            options.put(
                    stream.source(),
                    from.equals(EARLIEST)
                            ? Map.of()
                            : Map.of("startingVersion", String.valueOf(version(stream, folder.get(), from))));
        } else if (FileSources.withoutState(spark, stream).origin() instanceof Input.FromFiles) {
            filesUntil.put(
                    stream.source(),
                    from.equals(EARLIEST)
                            ? Long.MIN_VALUE
                            : from.equals(LATEST)
                                    ? System.currentTimeMillis()
                                    : time(from, "files").toEpochMilli());
        } else if (stream.origin() instanceof Input.Connector bus
                && bus.format().equals(KafkaReads.FORMAT)) {
            options.put(stream.source(), Map.of(KafkaReads.START, offsets(bus.options(), from)));
        } else if (!from.equals(EARLIEST)) {
            throw refusal(
                    "reads " + stream.source() + ", which can start only at its beginning",
                    "Give earliest, and filter in the query or with AUTO CDC.");
        }
    }

    private long version(Input stream, Path folder, String from) {
        Optional<TableVersion> table = TableVersion.at(spark, folder);
        long next = table.map(stored -> stored.version() + 1).orElse(0L);
        if (!from.matches("\\d{1,18}")) {
            return from.equals(LATEST)
                    ? next
                    : table.map(stored -> stored.firstVersionFrom(spark, time(from, "a Delta table")))
                            .orElse(0L);
        }
        long version = Long.parseLong(from);
        if (version > next
                || (version < next
                        && DeltaLogFiles.commit(new StateFiles(FileFrames.hadoop(spark)), folder, version)
                                .isEmpty())) {
            throw refusal(
                    "cannot start at version %d, which the log of %s does not have"
                            .formatted(version, stream.dataset()),
                    "Its latest is %d. DESCRIBE HISTORY lists the others.".formatted(next - 1));
        }
        return version;
    }

    private String offsets(Map<String, String> read, String from) {
        if (from.equals(LATEST)) {
            return KafkaStarts.latest(spark, read);
        } else if (!from.equals(EARLIEST) && !from.startsWith("{")) {
            return KafkaStarts.at(spark, read, time(from, "Kafka"));
        } else if (from.startsWith("{") && Offsets.parse(from).isEmpty()) {
            throw refusal(
                    "is given offsets that are not understood",
                    "Write every partition's as in {\"orders\": {\"0\": 17, \"1\": 4}}.");
        }
        return from;
    }

    private Instant time(String from, String source) {
        try {
            return OptionValues.moment(
                    from, flow.definition().scope().settings().getOrDefault("spark.sql.session.timeZone", "UTC"));
        } catch (IllegalArgumentException | DateTimeException e) {
            throw refusal(
                    "reads %s, and cannot start at '%s'".formatted(source, StringUtils.abbreviate(from, 100)),
                    "Give a time such as 2026-03-02T08:00:00Z, earliest or latest; or a version for a table, or offsets for Kafka.");
        }
    }

    private ProblemException refusal(String what, String remedy) {
        return new ProblemException(Reason.InvalidOption, "The flow " + flow.key() + " " + what + ".", remedy);
    }
}
