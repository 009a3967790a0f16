package dev.millrace.runner.plan;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.definition.CdcDefinition;
import dev.millrace.runner.definition.FlowDefinition;
import dev.millrace.runner.definition.Snippet;
import dev.millrace.runner.external.ExternalHistory;
import dev.millrace.runner.files.FileInputs;
import dev.millrace.runner.files.landing.Checksums;
import dev.millrace.runner.files.landing.LandedFile;
import dev.millrace.runner.files.options.FileRead;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.graph.Query;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.spark.delta.TableVersion;
import dev.millrace.runner.spark.formats.FileFrames;
import dev.millrace.runner.spark.plan.Queries;
import dev.millrace.runner.table.Ledger;
import dev.millrace.runner.table.Writer;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Finds rows of a streaming table that its sources could not give again after a full refresh. */
public final class RefreshLoss {
    private static final String PUSHED = "nothing else has the rows that were pushed to it";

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
                    .or(() -> folders.writers(ledger).stream()
                            .flatMap(stored -> ofBackfill(stored)
                                    .or(() -> ofFiles(stored))
                                    .or(() -> ofOthers(stored))
                                    .or(() -> ofFormerSources(stored))
                                    .or(() -> ofExternal(stored))
                                    .stream())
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

    /** A full refresh takes only the range that a flow has now. */
    private Optional<String> ofBackfill(Signature stored) {
        String declared = FlowDefinition.declaredKey(stored.flow());
        boolean repeated = declared.equals(stored.flow())
                || table.flows().stream()
                        .flatMap(flow -> Stream.of(
                                        flow.range(), flow.definition().digest())
                                .map(flow.definition()::asBackfill))
                        .anyMatch(backfill -> backfill.key().equals(stored.flow()));
        return repeated
                ? Optional.empty()
                : Optional.of("it has rows from a backfill of %s, which would not be run again".formatted(declared));
    }

    /** Flows may have been renamed, rearranged or removed, so a file is there if any of the table's reads finds it, or a former one. */
    private Optional<String> ofFiles(Signature stored) {
        List<FileRead> all = Stream.concat(
                        table.flows().stream().flatMap(RefreshLoss::files),
                        formerSources(stored).flatMap(former -> former.files().stream()))
                .toList();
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
        if (stored.sources().stream().map(FormerSource::new).anyMatch(FormerSource::isPlainReader)) {
            new SparkFileLog(folders.writer().files(), folders.checkpoint(flow))
                    .gone()
                    .forEach(file -> gone.add(LandedFile.display(file.toString())));
        }
        folders.filesTaken(flow).parallelStream()
                .filter(file -> !isThere(file))
                .map(LandedFile::display)
                .distinct()
                .forEachOrdered(gone::add);
        return gone.stream()
                .findFirst()
                .map(first -> gone.size() == 1
                        ? "the file %s, which it has read, is gone or was replaced".formatted(first)
                        : "%d files that it has read are gone or were replaced, such as %s"
                                .formatted(gone.size(), first));
    }

    /** A file that has only grown still has its rows. */
    private boolean isThere(LandedFile taken) {
        Configuration hadoop = FileFrames.hadoop(spark);
        Path path = new Path(taken.path());
        try {
            long size = path.getFileSystem(hadoop).getFileStatus(path).getLen();
            return new Checksums(hadoop).startsWith(new LandedFile(taken.path(), size, 0, null), taken);
        } catch (FileNotFoundException e) {
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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

    private Stream<FormerSource> formerSources(Signature stored) {
        return stored.sources().stream()
                .filter(source -> table.flows().stream()
                        .flatMap(flow -> flow.query().leaves().stream())
                        .noneMatch(input -> input.source().equals(source)))
                .map(FormerSource::new);
    }

    /** A full refresh is the way to change a source, so it is no loss while the former one still has the rows. */
    private Optional<String> ofFormerSources(Signature stored) {
        if (formerSources(stored).anyMatch(FormerSource::wasPushed)) {
            return Optional.of(PUSHED);
        } else if (formerSources(stored).anyMatch(FormerSource::isOnServer)) {
            return Optional.of(
                    "the flow %s has read a topic or a database in another way than it does now, so it is not known whether those rows are still there"
                            .formatted(stored.flow()));
        }
        return formerSources(stored)
                .flatMap(former ->
                        former.input(folders.writer(), table.definition().place()).stream())
                // Files are asked for one by one, since their folder may have moved.
                .filter(input -> !(input.origin() instanceof Input.DeltaFolder)
                        || folders.writer()
                                .files()
                                .list(folders.files(stored.flow()))
                                .isEmpty())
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
            return Optional.of(PUSHED);
        } else if (input.origin() instanceof Input.External && !input.streaming()) {
            return Optional.of("it has read %s once, and has no record of those rows".formatted(input.dataset()));
        } else if (input.origin() instanceof Input.FromFiles from) {
            return Optional.of("it would pass over the files that are there, as includeExistingFiles is false")
                    .filter(cause ->
                            input.streaming() && skipsExisting(from.read().options()));
        }
        return reads.locate(input)
                .flatMap(folder -> TableVersion.at(spark, folder)
                        .map(source -> ofTable(stored.flow(), input, source))
                        .orElseGet(() -> Optional.of(input.dataset() + ", which it has read, is gone")));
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
