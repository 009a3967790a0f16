package dev.millrace.runner.graph;

import dev.millrace.report.Place;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.connector.KafkaReads;
import dev.millrace.runner.definition.Findings;
import dev.millrace.runner.definition.FlowDefinition;
import dev.millrace.runner.definition.Relation;
import dev.millrace.runner.definition.Snippet;
import dev.millrace.runner.files.options.FileRead;
import dev.millrace.runner.files.options.FileRead.Spelling;
import dev.millrace.runner.files.options.OptionCheck;
import dev.millrace.runner.files.options.PlainReader;
import dev.millrace.runner.spark.dialect.AddedFunctions;
import dev.millrace.runner.spark.dialect.Parsers;
import dev.millrace.runner.spark.plan.Queries;
import dev.millrace.runner.spark.plan.Relations;
import dev.millrace.runner.text.Suggestions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Parses a flow's query and lists what it reads. It needs neither data nor a session. */
public final class QueryReader {
    private static final Set<String> FILE_FORMATS =
            Set.of("json", "csv", "parquet", "avro", "orc", "text", "xml", "binaryfile");
    private static final List<String> DELTA_OPTIONS = List.of(
            "skipChangeCommits",
            "startingVersion",
            "startingTimestamp",
            "endingVersion",
            "endingTimestamp",
            "readChangeFeed",
            "readChangeData",
            "maxFilesPerTrigger",
            "maxBytesPerTrigger",
            "withEventTimeOrder",
            "ignoreDeletes",
            "ignoreChanges",
            "versionAsOf",
            "timestampAsOf");

    private final UnaryOperator<String> paths;
    private final Predicate<String> unknown;
    private final Findings findings;

    /** The function gives the real location of a path. */
    public QueryReader(UnaryOperator<String> paths, Findings findings) {
        this(paths, value -> false, findings);
    }

    /** @param unknown tells an option's value that is only a guess, by which its read cannot be judged */
    QueryReader(UnaryOperator<String> paths, Predicate<String> unknown, Findings findings) {
        this.paths = paths;
        this.unknown = unknown;
        this.findings = findings;
    }

    Query read(FlowDefinition flow) {
        if (flow.query() instanceof FlowDefinition.FromFiles files) {
            return of(
                    flow, "*", files("files", files.path(), files.options(), Spelling.READ_FILES, false, flow.place()));
        } else if (flow.query() instanceof FlowDefinition.FromJdbc jdbc) {
            boolean streaming = jdbc.read().cursor() != null;
            return of(
                    flow,
                    "*",
                    new Input(new Input.Database(jdbc.read()), List.of("jdbc"), streaming, Map.of(), flow.place()));
        } else if (flow.query() instanceof FlowDefinition.FromPush push) {
            return of(
                    flow,
                    push.columns().selectList(),
                    new Input(
                            new Input.Pushed(flow.target(), push.columns().ddl()),
                            List.of("push"),
                            true,
                            Map.of(),
                            flow.place()));
        }
        Snippet text = ((FlowDefinition.Sql) flow.query()).text();
        LogicalPlan plan = Queries.inScope(Parsers.query(text, flow.scope().settings()), flow.scope());
        List<Input> inputs = new ArrayList<>();
        for (Relation relation : Relations.of(plan, text)) {
            Place place = text.placeOf(relation.line());
            try {
                inputs.add(
                        relation instanceof Relation.Call call
                                ? call(call, place)
                                : named((Relation.Named) relation, place));
            } catch (ProblemException e) {
                throw new ProblemException(e.problem().orAt(place));
            }
        }
        return new Query(text, flow.scope(), new Query.Parsed(plan), inputs);
    }

    private static Query of(FlowDefinition flow, String columns, Input only) {
        Snippet text = Snippet.of("SELECT " + columns + " FROM " + only.alias().get(0), flow.place());
        return new Query(text, flow.scope(), new Query.Parsed(Parsers.query(text, Map.of())), List.of(only));
    }

    /** One read in code. As on Databricks, an option that means nothing is passed over, unless it looks misspelt. */
    public Input fromCode(Relation relation, Place place) {
        if (relation instanceof Relation.Call call) {
            return call(call, place);
        } else if (relation instanceof Relation.Named table) {
            return named(
                    new Relation.Named(
                            table.parts(),
                            meant(table.options(), DELTA_OPTIONS, place),
                            table.streaming(),
                            table.line()),
                    place);
        }
        Relation.Load load = (Relation.Load) relation;
        String format = load.format().toLowerCase(Locale.ROOT);
        Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        options.putAll(load.options());
        List<String> written = Stream.concat(load.paths().stream(), Stream.ofNullable(options.remove("path")))
                .toList();
        if (PlainReader.formatOf(format).isPresent() && (load.streaming() ? written.size() == 1 : !written.isEmpty())) {
            options.computeIfPresent(PlainReader.BASE_PATH, (key, path) -> paths.apply(path));
            return plain(
                    new PlainReader(format, written.stream().map(paths).toList(), options, load.schema()),
                    load.streaming(),
                    place);
        } else if (!format.equals("delta") && !format.equals("cloudfiles")) {
            Input.Origin origin = new Input.Connector(
                    format,
                    written.stream().map(paths).toList(),
                    format.equals(KafkaReads.FORMAT) ? KafkaReads.options(options, paths) : options,
                    load.schema());
            return new Input(origin, List.of(format), load.streaming(), Map.of(), place);
        } else if (written.size() != 1) {
            throw new ProblemException(
                    Reason.InvalidQuery,
                    "The format %s takes one path, and is given %d.".formatted(load.format(), written.size()),
                    "Pass it to load(), or read a table with table(name).");
        } else if (format.equals("delta")) {
            return new Input(
                    new Input.DeltaFolder(paths.apply(written.get(0))),
                    List.of(format),
                    load.streaming(),
                    deltaOptions(meant(options, DELTA_OPTIONS, place)),
                    place);
        }
        Optional.ofNullable(load.schema()).ifPresent(schema -> options.put("schema", schema));
        return files(
                "files",
                written.get(0),
                meant(options, OptionCheck.spellings(), place),
                Spelling.CLOUD_FILES,
                load.streaming(),
                place);
    }

    private Input plain(PlainReader reader, boolean streaming, Place place) {
        FileRead read = reader.toRead(streaming).mapPaths(paths);
        Input input = new Input(new Input.FromFiles(read), List.of(reader.format()), streaming, Map.of(), place);
        Optional<String> obstacle = reader.obstacle(streaming);
        if (obstacle.isPresent()) {
            findings.warn(
                    Reason.Ignored,
                    place,
                    obstacle.get() + " So Spark's own reader reads these files, and nothing guards their values.",
                    "Remove or correct the option. A setting of Hadoop can go in spec.configuration.");
            return input.bySpark();
        }
        read.warnings().forEach(warning -> findings.warn(warning.orAt(place)));
        return input;
    }

    private Map<String, String> meant(Map<String, String> given, Collection<String> known, Place place) {
        Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        given.forEach((key, value) -> {
            if (Suggestions.closest(key, known).isPresent()
                    || key.toLowerCase(Locale.ROOT).startsWith("cloudfiles.")) {
                options.put(key, value);
            } else {
                findings.warn(
                        Reason.Ignored,
                        place,
                        "The option " + key + " has no effect on this read.",
                        "It can be removed.");
            }
        });
        return options;
    }

    private Input named(Relation.Named table, Place place) {
        List<String> parts = table.parts();
        String format =
                parts.size() == 2 && parts.get(1).contains("/") ? parts.get(0).toLowerCase(Locale.ROOT) : "";
        if (FILE_FORMATS.contains(format)) {
            Map<String, String> options = new HashMap<>(table.options());
            options.put("format", parts.get(0));
            return files(parts.get(1), parts.get(1), options, Spelling.PATH, table.streaming(), place);
        }
        Map<String, String> options = deltaOptions(table.options());
        Input.Origin origin =
                format.equals("delta") ? new Input.DeltaFolder(paths.apply(parts.get(1))) : new Input.Written(parts);
        return new Input(origin, parts, table.streaming(), options, place);
    }

    private static Map<String, String> deltaOptions(Map<String, String> given) {
        Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        options.putAll(given);
        for (String key : options.keySet()) {
            if (DELTA_OPTIONS.stream().noneMatch(key::equalsIgnoreCase)) {
                throw new ProblemException(
                        Reason.InvalidOption,
                        "A table has no read option " + key + ".",
                        Suggestions.orElse(
                                key, DELTA_OPTIONS, "The options are " + String.join(", ", DELTA_OPTIONS) + "."));
            }
        }
        return options;
    }

    private Input call(Relation.Call call, Place place) {
        List<String> arguments = call.arguments();
        Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        options.putAll(call.options());
        if (call.function().equals(AddedFunctions.EVENT_LOG)) {
            return new Input(new Input.LogOf(call), List.of(call.function()), call.streaming(), Map.of(), place);
        } else if (call.function().equals("read_files")) {
            FileRead read = FileRead.ofReadFiles(arguments, options, call.streaming());
            return files(call.function(), read.path(), read.options(), Spelling.READ_FILES, call.streaming(), place);
        } else if (call.function().equals(KafkaReads.FUNCTION)) {
            return kafka(call, place);
        } else if (arguments.size() != 2) {
            throw new ProblemException(
                    Reason.InvalidQuery,
                    "cloud_files takes a path, a format and a map of options.",
                    "Write cloud_files('/path', 'json', map('key', 'value')).");
        }
        options.put("format", arguments.get(1));
        return files(call.function(), arguments.get(0), options, Spelling.CLOUD_FILES, true, place);
    }

    private Input kafka(Relation.Call call, Place place) {
        if (!call.arguments().isEmpty()) {
            throw new ProblemException(
                    Reason.InvalidQuery,
                    "read_kafka takes only named arguments.",
                    "Write read_kafka(bootstrapServers => 'host:9092', subscribe => 'topic').");
        }
        Input.Origin origin =
                new Input.Connector(KafkaReads.FORMAT, List.of(), KafkaReads.options(call.options(), paths), null);
        return new Input(origin, List.of(call.function()), call.streaming(), Map.of(), place);
    }

    private Input files(
            String alias, String path, Map<String, String> options, Spelling spelling, boolean streaming, Place place) {
        FileRead read = new FileRead(paths.apply(path), options, spelling, streaming).mapPaths(paths);
        if (options.values().stream().noneMatch(unknown)) {
            read.check();
            read.warnings().forEach(warning -> findings.warn(warning.orAt(place)));
        }
        return new Input(new Input.FromFiles(read), List.of(alias), streaming, Map.of(), place);
    }
}
