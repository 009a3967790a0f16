package dev.millrace.engine.storage;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.Path;

/**
 * A lease as it is stored: one file for each epoch, of which the highest counts. An epoch is won by creating its file,
 * and only its winner writes to it again. So no write, however late, can undo a takeover.
 */
record LeaseFiles(StateFiles files, Path folder) {
    private static final int READ_ATTEMPTS = 5;
    private static final Duration READ_PAUSE = Duration.ofMillis(200);

    /**
     * @param token tells this holder from every other, and names its {@link LivenessLock}
     * @param owner who may take over from it at once; empty for no one
     * @param process where it runs, for people to read
     */
    record Holder(long epoch, UUID token, String owner, String process, long renewals, boolean released) {
        Holder renewed() {
            return new Holder(epoch, token, owner, process, renewals + 1, false);
        }

        Holder afterRelease() {
            return new Holder(epoch, token, owner, process, renewals, true);
        }
    }

    Optional<Holder> current() {
        for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
            List<Long> epochs = epochs();
            if (epochs.isEmpty()) {
                return Optional.empty();
            }
            // A successor may delete the file between the listing and the read.
            Optional<Holder> holder = files.read(file(epochs.get(epochs.size() - 1)), Holder.class);
            if (holder.isPresent()) {
                return holder;
            }
        }
        throw new ProblemException(
                Reason.StorageUnavailable,
                "The newest file listed in %s cannot be opened.".formatted(folder),
                "Check that the storage shows every client the same files.");
    }

    /**
     * As {@link #current}, for one who wants the lease. A file that stays damaged counts as released: its holder cannot
     * read it either, and so commits nothing more.
     */
    Optional<Holder> previous() {
        for (int attempt = 1; ; attempt++) {
            long epoch = epochs().stream().reduce(0L, Long::max);
            if (epoch == 0) {
                return Optional.empty();
            }
            Optional<Holder> holder =
                    files.readIfIntact(file(epoch), Holder.class).filter(it -> it.epoch() == epoch);
            if (holder.isPresent()) {
                return holder;
            } else if (attempt == READ_ATTEMPTS) {
                return Optional.of(new Holder(epoch, UUID.randomUUID(), "", "unknown", 0, true));
            }
            // A successor may have deleted it, or a release that overwrote it in place may be filling it.
            Uninterruptibles.sleepUninterruptibly(READ_PAUSE);
        }
    }

    /** Whether the holder won its epoch, and that epoch is the highest. */
    boolean claim(Holder holder) {
        if (!files.create(file(holder.epoch()), holder)) {
            return false;
        }
        // A slow claimant can create a file that a later holder has already cleared away.
        List<Long> epochs = epochs();
        if (epochs.stream().anyMatch(epoch -> epoch > holder.epoch())) {
            return false;
        }
        epochs.stream().filter(epoch -> epoch < holder.epoch()).forEach(epoch -> {
            files.delete(file(epoch));
            files.delete(releaseMark(epoch));
        });
        return true;
    }

    void update(Holder holder) {
        files.write(file(holder.epoch()), holder);
    }

    /** Where the file cannot be written again, as on a full disk, an empty one beside it says the same. */
    void release(Holder holder) {
        try {
            update(holder.afterRelease());
        } catch (ProblemException e) {
            files.touch(releaseMark(holder.epoch()));
        }
    }

    boolean isReleased(Holder holder) {
        return holder.released() || files.exists(releaseMark(holder.epoch()));
    }

    /** The time since the holder's last write. Both ends are read from the storage's clock, and neither from ours. */
    Duration silence(Holder holder) {
        var probe = new Path(folder, "clock-" + UUID.randomUUID());
        files.write(probe, "");
        try {
            return Duration.between(files.modified(file(holder.epoch())), files.modified(probe));
        } finally {
            files.delete(probe);
        }
    }

    private List<Long> epochs() {
        return files.list(folder).stream()
                .map(Path::getName)
                .filter(name -> name.matches("[0-9]{1,18}\\.json"))
                .map(name -> Long.valueOf(name.substring(0, name.indexOf('.'))))
                .sorted()
                .toList();
    }

    private Path releaseMark(long epoch) {
        return new Path(folder, epoch + ".released");
    }

    private Path file(long epoch) {
        return new Path(folder, epoch + ".json");
    }
}
