package dev.millrace.engine.planning;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.Input;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.storage.DeltaLogFiles;
import dev.millrace.engine.table.DmlCommits;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/**
 * Lets a stream go on past the pipeline's own DELETE or UPDATE. Such a commit adds no row, and the rows that it has rewritten
 * come from the commits that first added them. Any other change of a source still stops the stream.
 */
public record StatementCommits(SparkSession spark, FlowFolders folders, FlowNode flow) {
    Input passOver(Input input) {
        if (!input.streaming()
                || input.readsChangeFeed()
                || input.hasFlag("ignoreChanges")
                || !(input.origin() instanceof Input.Declared)) {
            return input;
        }
        Path folder = new TableReads(folders.storage()).locate(input).orElseThrow();
        if (TableVersion.at(spark, folder)
                .filter(source -> changesAreStatements(source, folder, input))
                .isEmpty()) {
            return input;
        }
        Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        options.putAll(input.options());
        options.put("skipChangeCommits", "true");
        return input.withOptions(options);
    }

    /** Whether the stream has begun, and has yet to read rows that flows have written to the pipeline's tables. */
    public boolean isBehind() {
        return folders.hasStarted(flow.key())
                && flow.query().leaves().stream()
                        .filter(input -> input.streaming() && input.origin() instanceof Input.Declared)
                        .flatMap(input -> new TableReads(folders.storage()).locate(input).stream())
                        .anyMatch(folder -> TableVersion.at(spark, folder)
                                .filter(source -> hasUnreadRows(source, folder))
                                .isPresent());
    }

    private boolean hasUnreadRows(TableVersion source, Path folder) {
        TreeSet<Long> finished = folders.log(flow.key()).finished();
        long read = finished.isEmpty()
                ? -1
                : folders.versionRead(flow.key(), finished.last(), source.id()).orElse(-1);
        return commits(folder, read + 1, source).anyMatch(actions -> changes(actions, "add") && !isStatement(actions));
    }

    /** Whether there are changes among the commits that the flow has yet to read, and statements have made them all. */
    private boolean changesAreStatements(TableVersion source, Path folder, Input input) {
        Long last = source.marks().get(DmlCommits.MARK);
        if (last == null) {
            return false;
        }
        // Spark opens the last batch again on each start, even a finished one.
        TreeSet<Long> planned = folders.log(flow.key()).planned();
        long next = NumberUtils.toLong(input.options().get("startingVersion"), Long.MAX_VALUE);
        if (!planned.isEmpty() && (planned.last() > 0 || next == Long.MAX_VALUE)) {
            next = folders.versionRead(flow.key(), Math.max(0, planned.last() - 1), source.id())
                            .orElse(last)
                    + 1;
        }
        return next <= last
                && commits(folder, next, source)
                        .filter(actions -> changes(actions, "remove"))
                        .allMatch(StatementCommits::isStatement);
    }

    private Stream<List<JsonNode>> commits(Path folder, long first, TableVersion last) {
        return LongStream.rangeClosed(first, last.version())
                .mapToObj(version -> DeltaLogFiles.commit(folders.storage().files(), folder, version)
                        .map(DeltaLogFiles::actions)
                        .orElse(List.of()));
    }

    private static boolean changes(List<JsonNode> actions, String kind) {
        return actions.stream()
                .anyMatch(action -> action.path(kind).path("dataChange").asBoolean());
    }

    private static boolean isStatement(List<JsonNode> actions) {
        return actions.stream()
                .anyMatch(action -> action.at("/txn/appId").asText().equals(DmlCommits.MARK));
    }
}
