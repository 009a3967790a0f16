package dev.millrace.engine.maintenance;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.engine.model.TableProperties;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.storage.DeltaLogFiles;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/** What the streams that read a table still need of its old files and of its log. */
public final class UnreadHistory {
    /** Delta reads the clock later than these checks do. */
    static final Duration MARGIN = Duration.ofHours(1);

    /** @param version the first that has rows for it */
    private record LaggingReader(StreamReader reader, long version) {}

    private final StateFiles files;
    private final Path table;
    private final TableVersion latest;
    private final List<StreamReader> readers;
    private final List<LaggingReader> behind;

    public UnreadHistory(Path table, TableVersion latest, StreamReaders all) {
        this.files = new StateFiles(latest.hadoop());
        this.table = table;
        this.latest = latest;
        this.readers = all.of(table, latest.id(), latest.property(TableProperties.PIPELINE));
        this.behind = readers.stream()
                .flatMap(reader ->
                        firstUnread(reader.position()).map(version -> new LaggingReader(reader, version)).stream())
                .toList();
    }

    /** A warning for each stream that would miss a file if those were deleted which left the table before this time. */
    public List<Problem> needingFiles(Instant removedBefore) {
        return warnings(
                "%s was not vacuumed",
                it -> latest.mayHaveRemoved(
                        it.reader().position().snapshot() ? it.version() : it.version() - 1,
                        removedBefore.plus(MARGIN)));
    }

    /** A warning for each stream that has yet to read a commit from before this time. */
    List<Problem> needingCommits(Instant before) {
        return warnings(
                "The log of %s was not cleaned",
                it -> timeFrom(it.version()).filter(before::isAfter).isPresent());
    }

    /** When the oldest commit was written that a stream needs, even one that has caught up. */
    Optional<Instant> oldestCommitNeeded() {
        return readers.stream()
                .map(reader -> reader.position().logFrom())
                .min(Comparator.naturalOrder())
                .flatMap(this::timeFrom);
    }

    private Optional<Instant> timeFrom(long version) {
        return DeltaLogFiles.versions(files, table).stream()
                .filter(kept -> kept >= version)
                .findFirst()
                .map(kept -> files.modified(DeltaLogFiles.file(table, kept)));
    }

    /** A stream is not run for a commit that only compacts, so one that has caught up may stay before such for good. */
    private Optional<Long> firstUnread(ReadPosition position) {
        return position.snapshot()
                ? Optional.of(position.next())
                : LongStream.rangeClosed(position.next(), latest.version())
                        .boxed()
                        .filter(version -> DeltaLogFiles.commit(files, table, version)
                                .map(commit ->
                                        DeltaLogFiles.actions(commit).stream().anyMatch(UnreadHistory::hasRows))
                                .orElse(true))
                        .findFirst();
    }

    private static boolean hasRows(JsonNode action) {
        return action.has("cdc")
                || Stream.of("/add/dataChange", "/remove/dataChange")
                        .anyMatch(flag -> action.at(flag).asBoolean());
    }

    private List<Problem> warnings(String what, Predicate<LaggingReader> holds) {
        return behind.stream()
                .filter(holds)
                .map(it -> warning(what.formatted(table), it.reader(), it.version()))
                .distinct()
                .toList();
    }

    private static Problem warning(String what, StreamReader reader, long version) {
        return new Problem(
                Reason.MaintenanceFailed,
                "%s, because the flow %s of %s has yet to read version %d. It is in the pipeline %s, in %s."
                        .formatted(what, reader.flow(), reader.dataset(), version, reader.pipeline(), reader.root()),
                "Run that pipeline, with the flow or without it. If the pipeline is gone for good, delete %s."
                        .formatted(reader.knownFrom()),
                null);
    }
}
