package dev.millrace.engine.maintenance;

import dev.millrace.engine.model.TableName;
import dev.millrace.engine.model.text.Digest;
import dev.millrace.engine.storage.PipelineFolder;
import dev.millrace.engine.storage.Storage;
import dev.millrace.engine.storage.StoredTable;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a pipeline's streams known to those who maintain the tables that they read. Its methods need the lease.
 *
 * <p>Within one root the owner reads the checkpoints, and only has to be told which flows still exist. It cannot see those
 * of another root, so such a reader keeps a note of its positions in the table's own folder.
 */
public record StreamRegistry(Storage main, PipelineFolder pipeline, Runnable fence) {
    private static final Logger LOG = LoggerFactory.getLogger(StreamRegistry.class);

    /** This is a stored format. */
    public record Flow(TableName table, String key) {
        StreamReader reader(Storage root, PipelineFolder pipeline, ReadPosition position) {
            return new StreamReader(root.root().toString(), pipeline.id(), table.toString(), key, position, "");
        }
    }

    /** A stream of a table. Its flow follows the table if it is to run, and to go on in later updates. */
    public record Read(Flow flow, Path source, boolean follows) {}

    /** The pipeline's own file, with the path of each note that is seen to. This is a stored format. */
    private record Listing(List<Flow> flows, List<String> notes) {}

    /** This is a stored format. */
    record Note(List<StreamReader> readers) {}

    static Optional<List<Flow>> flows(Storage root, PipelineFolder pipeline) {
        return root.files().readIfIntact(pipeline.streams(), Listing.class).map(Listing::flows);
    }

    /** Call it before any flow runs. While the definition's streams stay the same, it costs one read. */
    public List<Problem> declare(List<Read> reads) {
        Optional<Listing> stored = stored();
        return stored.equals(Optional.of(listing(reads, outside(reads)))) ? List.of() : note(reads, stored, true);
    }

    /** Call it when the flows have moved on. */
    public List<Problem> advance(List<Read> reads) {
        return outside(reads).isEmpty() ? List.of() : note(reads, stored(), false);
    }

    /** For a pipeline that is deleted with its data. */
    void withdraw() {
        stored().ifPresent(listing -> listing.notes().forEach(this::delete));
    }

    private List<Problem> note(List<Read> reads, Optional<Listing> stored, boolean starting) {
        List<Problem> warnings = new ArrayList<>();
        List<Path> noted = new ArrayList<>();
        if (!outside(reads).isEmpty()) {
            CheckpointedStreams checkpoints = new CheckpointedStreams(main, pipeline, () -> Optional.of(flows(reads)));
            for (Path source : outside(reads)) {
                fence.run();
                try {
                    note(source, checkpoints, starting ? reads : List.of());
                    noted.add(source);
                } catch (ProblemException e) {
                    warnings.add(unknownToOwner(source, e));
                }
            }
        }
        List<String> wanted = listing(reads, outside(reads)).notes();
        Listing next = listing(reads, noted);
        if (!stored.equals(Optional.of(next))) {
            fence.run();
            stored.stream()
                    .flatMap(old -> old.notes().stream())
                    .filter(note -> !wanted.contains(note))
                    .forEach(this::delete);
            main.files().write(pipeline.streams(), next);
        }
        return warnings;
    }

    /** Nothing is written to a table that no pipeline maintains. */
    private void note(Path source, CheckpointedStreams checkpoints, List<Read> starting) {
        Optional<StoredTable> table =
                StoredTable.at(main, source).filter(it -> it.owner().isPresent() || isLog(source));
        if (table.isEmpty()) {
            return;
        }
        List<StreamReader> readers =
                new ArrayList<>(checkpoints.readersOf(table.get().id()));
        for (Read read : starting) {
            StreamReader fresh = read.flow()
                    .reader(main, pipeline, ReadPosition.start(table.get().id()));
            if (read.follows()
                    && read.source().equals(source)
                    && readers.stream()
                            .noneMatch(it -> it.dataset().equals(fresh.dataset())
                                    && it.flow().equals(fresh.flow()))) {
                readers.add(fresh);
            }
        }
        Note note = new Note(readers);
        if (!main.files().readIfIntact(file(source), Note.class).equals(Optional.of(note))) {
            main.files().write(file(source), note);
        }
    }

    private boolean isLog(Path source) {
        return source.getName().equals(pipeline.events().getName())
                && main.files()
                        .exists(new Path(
                                source.getParent(), pipeline.inventory().getName()));
    }

    private void delete(String note) {
        try {
            main.files().delete(new Path(note));
        } catch (ProblemException e) {
            LOG.warn("The note {} stays. The table's owner warns of it once it holds up a VACUUM.", note, e);
        }
    }

    private Optional<Listing> stored() {
        return main.files().readIfIntact(pipeline.streams(), Listing.class);
    }

    private Listing listing(List<Read> reads, List<Path> noted) {
        return new Listing(
                flows(reads),
                noted.stream().map(source -> file(source).toString()).toList());
    }

    private static List<Flow> flows(List<Read> reads) {
        return reads.stream().map(Read::flow).distinct().toList();
    }

    private List<Path> outside(List<Read> reads) {
        return reads.stream()
                .map(Read::source)
                .filter(source -> !main.contains(source))
                .distinct()
                .toList();
    }

    private Path file(Path source) {
        return new Path(
                new Path(source, StoredTable.READERS), Digest.of(pipeline.root().toString()) + ".json");
    }

    private static Problem unknownToOwner(Path source, ProblemException cause) {
        return new Problem(
                Reason.MaintenanceFailed,
                "The owner of %s cannot be told how far this pipeline has read it, so its VACUUM does not wait. %s"
                        .formatted(source, cause.problem().message()),
                "Let this pipeline write to %s, or never stop it for as long as that table's retention."
                        .formatted(new Path(source, StoredTable.READERS)),
                null);
    }
}
