package dev.millrace.runner.plan;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.definition.CdcDefinition;
import dev.millrace.runner.definition.Snippet;
import dev.millrace.runner.external.ExternalHistory;
import dev.millrace.runner.files.FileInputs;
import dev.millrace.runner.files.landing.LandedFile;
import dev.millrace.runner.files.options.FileRead;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.graph.Query;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.spark.delta.TableVersion;
import dev.millrace.runner.spark.plan.Queries;
import dev.millrace.runner.table.Ledger;
import dev.millrace.runner.table.Writer;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Finds rows of a streaming table that its sources could not give again after a full refresh. */
public final class RefreshLoss {
    private final SparkSession spark;
    private final TableReads reads;
    private final TableNode table;
    private final TableVersion present;
    private final Ledger ledger;
    private final FlowFolders folders;

    public RefreshLoss(SparkSession spark, Writer writer, TableNode table, TableVersion present) {
        this.present = present;
        this.spark = spark;
        this.reads = new TableReads(writer);
        this.table = table;
        this.ledger = Ledger.of(present);
        this.folders = new FlowFolders(writer, ledger.generation());
    }

    /** The first cause, as a clause about the table. */
    public Optional<String> find() {
        if (ledger.adoptedVersion().isPresent()) {
            return Optional.of("it was adopted, and there is no record of where those rows came from");
        }
        try {
            return outsideRange()
                    .or(() -> folders.signatures().stream()
                            .filter(stored ->
                                    ledger.batch(stored.flow()) >= 0 || ledger.restartToken(stored.flow()) != 0)
                            .flatMap(stored ->
                                    ofFiles(stored).or(() -> ofOthers(stored)).or(() -> ofExternal(stored)).stream())
                            .findFirst());
        } catch (ProblemException e) {
            if (e.problem().reason() != Reason.CheckpointDamaged) {
                throw e;
            }
            return Optional.of("the record of what it has read is damaged");
        }
    }

    private Optional<String> outsideRange() {
        Snippet range = table.flows().get(0).definition().replaceWhere();
        if (range == null) {
            return Optional.empty();
        }
        Optional<String> cause = Optional.of("it has rows outside the present range of its REPLACE WHERE");
        Dataset<Row> rows = present.rows(spark);
        try {
            return rows.filter(functions.not(Queries.condition(rows, range).eqNullSafe(true)))
                            .isEmpty()
                    ? Optional.empty()
                    : cause;
        } catch (ProblemException e) {
            // The range is of a column that the stored rows lack.
            return cause;
        }
    }

    /** Flows may have been renamed or rearranged, so a file is there if any of the table's reads finds it. */
    private Optional<String> ofFiles(Signature stored) {
        List<FileRead> all = table.flows().stream().flatMap(RefreshLoss::files).toList();
        if (all.isEmpty()) {
            return Optional.empty();
        }
        String flow = stored.flow();
        List<String> gone = new ArrayList<>();
        for (Path state : folders.writer().files().list(folders.files(flow))) {
            all.stream()
                    .map(read -> FileInputs.gone(
                            spark, read, state, folders.checkpoint(flow), batch -> ledger.batch(flow) >= batch))
                    .reduce((one, other) ->
                            one.stream().filter(Set.copyOf(other)::contains).toList())
                    .ifPresent(gone::addAll);
        }
        Set<String> taken = new LinkedHashSet<>(folders.filesTaken(flow));
        if (!taken.isEmpty()) {
            table.flows()
                    .forEach(now -> files(now)
                            .flatMap(read -> FileInputs.settled(
                                    read, now.definition().scope().settings())
                                    .stream())
                            .flatMap(List::stream)
                            .forEach(file -> taken.remove(file.path())));
            // Those of a backfill are outside the present range.
            taken.stream()
                    .filter(path -> !folders.writer().files().exists(new Path(path)))
                    .forEach(path -> gone.add(LandedFile.display(path)));
        }
        return gone.stream()
                .findFirst()
                .map(first -> gone.size() == 1
                        ? "the file %s, which it has read, is gone".formatted(first)
                        : "%d files that it has read are gone, such as %s".formatted(gone.size(), first));
    }

    private static Stream<FileRead> files(FlowNode flow) {
        return flow.query().leaves().stream()
                .flatMap(input ->
                        input.origin() instanceof Input.FromFiles from ? Stream.of(from.read()) : Stream.empty());
    }

    private Optional<String> ofOthers(Signature stored) {
        CdcDefinition cdc = table.cdc().orElse(null);
        if (ledger.restartToken(stored.flow()) != 0) {
            return Optional.of(
                    "the flow %s was reset, and has no record of what it read before".formatted(stored.flow()));
        } else if (cdc != null
                && cdc.snapshots()
                && cdc.scdType() == 2
                && ledger.batch(stored.flow()) > 0
                && !(table.flows().get(0).query().body() instanceof Query.Versions)) {
            return Optional.of("its history was made of snapshots, and its source has only the latest");
        }
        return table.flows().stream()
                .flatMap(flow -> flow.query().leaves().stream())
                .filter(input -> stored.sources().contains(input.source()))
                .flatMap(input -> of(stored, input).stream())
                .findFirst();
    }

    private Optional<String> ofExternal(Signature stored) {
        return table.flows().stream()
                .filter(flow -> Signature.sources(flow).equals(stored.sources()))
                .findFirst()
                .flatMap(flow -> ExternalHistory.lost(
                        spark,
                        folders.writer().files(),
                        flow,
                        folders.checkpoint(stored.flow()),
                        ledger.restartToken(stored.flow()) != 0));
    }

    private Optional<String> of(Signature stored, Input input) {
        if (input.origin() instanceof Input.Pushed) {
            return Optional.of("nothing else has the rows that were pushed to it");
        } else if (input.origin() instanceof Input.External && !input.streaming()) {
            return Optional.of("it has read %s once, and has no record of those rows".formatted(input.dataset()));
        } else if (input.origin() instanceof Input.FromFiles from) {
            return Optional.of("it would pass over the files that are there, as includeExistingFiles is false")
                    .filter(cause ->
                            input.streaming() && skipsExisting(from.read().options()));
        }
        return reads.locate(input)
                .flatMap(folder -> TableVersion.at(spark, folder))
                .flatMap(source -> ofTable(stored.flow(), input, source));
    }

    private static boolean skipsExisting(Map<String, String> options) {
        return options.entrySet().stream()
                .anyMatch(option -> option.getKey().matches("(?i)(cloudFiles\\.)?includeExistingFiles")
                        && option.getValue().equalsIgnoreCase("false"));
    }

    private Optional<String> ofTable(String flow, Input input, TableVersion source) {
        Instant began = folders.began(flow);
        String start = input.options().get("startingVersion");
        long first = NumberUtils.toLong(start, -1);
        if (input.readsChangeFeed()
                && start == null
                && table.cdc().filter(cdc -> cdc.scdType() == 1).isPresent()) {
            return Optional.empty();
        } else if ("latest".equalsIgnoreCase(start)) {
            return Optional.of(
                    "it would pass over the rows of %s, as startingVersion is latest".formatted(input.dataset()));
        } else if (source.created().isAfter(began)) {
            return Optional.of(input.dataset() + " was dropped and made again after it was read");
        } else if (first >= 0 && source.mayHaveRemoved(first - 1, Instant.now().minus(source.retention()))) {
            return Optional.of(
                    "the history of %s may no longer reach back to version %d".formatted(input.dataset(), first));
        }
        return Optional.of("rows that it has read from %s have since been deleted or changed there"
                        .formatted(input.dataset()))
                .filter(cause -> !(input.readsChangeFeed() && first >= 0)
                        && source.hasRemovedRows(source.firstVersionFrom(spark, began), lastRead(flow, source)));
    }

    private long lastRead(String flow, TableVersion source) {
        try {
            return folders.versionBegun(flow, ledger.batch(flow), source.id()).orElse(source.version());
        } catch (UncheckedIOException e) {
            // A batch query has no checkpoint, and a damaged one is a common reason for a full refresh.
            return source.version();
        }
    }
}
