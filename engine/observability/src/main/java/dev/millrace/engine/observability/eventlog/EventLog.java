package dev.millrace.engine.observability.eventlog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.millrace.engine.storage.FullDisk;
import dev.millrace.engine.storage.PipelineFolder;
import dev.millrace.engine.storage.Storage;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.delta.kernel.exceptions.ConcurrentWriteException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes an update's records to the event log: at once to {@link PendingEvents}, and every few seconds to the table, on a
 * thread that no flow waits for.
 *
 * <p>A commit takes the pending files of all drivers, and its {@link EventLogPosition} names them until they are deleted. Row counts
 * are not handed in, but read from the commits of the tables, from the position on. Say a driver commits versions 7 and 8 of
 * a table, logs 7 and is killed. The position says 7, so the next driver logs 8, under the update that wrote it. Two writers
 * that start from one position conflict, and the loser starts from the new one.
 */
public final class EventLog {
    private static final Logger LOG = LoggerFactory.getLogger(EventLog.class);
    private static final Duration INTERVAL = Duration.ofSeconds(10);
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final int MOST_FILES = 2000;
    private static final int MOST_UPDATES = 20;
    private static final int TRIES = 3;

    /** It is the first field of a sequence, and the same for every writer, so that ORDER BY sequence goes by the number. */
    private static final String INSTANCE = "execution";

    /** A table whose commits are logged, with the record that each gives, if any. */
    public record Followed(String name, Path folder, Function<TableCommit, Optional<ObjectNode>> record) {}

    private final Storage storage;
    private final EventTable table;
    private final PendingEvents pending;
    private final Consumer<Problem> warnings;
    private final Map<String, Followed> followed = new ConcurrentHashMap<>();
    private final Set<Followed> changed = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
                    .setNameFormat("millrace-event-log")
                    .setDaemon(true)
                    .build());
    private final Set<Followed> unread = new HashSet<>();
    private volatile boolean writable;

    public EventLog(Storage storage, PipelineFolder pipeline, Consumer<Problem> warnings) {
        this.storage = storage;
        this.table = new EventTable(storage, pipeline);
        this.pending = new PendingEvents(storage.files(), pipeline);
        this.warnings = warnings;
        try {
            writable = table.exists();
        } catch (ProblemException e) {
            LOG.debug("The event log is written only if the update comes to run", e);
        }
    }

    /** Call it once the update may write. One that never does is logged only if its pipeline has a log already. */
    public void start() {
        writable = true;
        Future<?> unused = thread.scheduleWithFixedDelay(
                this::flush, INTERVAL.toSeconds(), INTERVAL.toSeconds(), TimeUnit.SECONDS);
    }

    public void add(ObjectNode record) {
        pending.add(record);
    }

    /** Makes all that was added safe from a kill, which takes one write. One thread may call it at a time. */
    public void store() {
        if (writable) {
            pending.storeInTime();
        }
    }

    /** Its commits are logged after {@link #lookAt}, or when another driver turns out to have left events behind. */
    public void follow(Followed dataset) {
        followed.putIfAbsent(dataset.name(), dataset);
    }

    /** The table may have new commits. */
    public void lookAt(String name) {
        Optional.ofNullable(followed.get(name)).ifPresent(changed::add);
    }

    /** Writes what is left, within a bounded time. */
    public void close() {
        thread.execute(this::flush);
        thread.shutdown();
        if (!Uninterruptibles.awaitTerminationUninterruptibly(thread, TIMEOUT)) {
            thread.shutdownNow();
            warn("the storage did not answer in %d s".formatted(TIMEOUT.toSeconds()));
        }
    }

    private void flush() {
        try {
            if (writable) {
                pending.store();
                unread.addAll(changed);
                changed.removeAll(unread);
                if (!unread.isEmpty() || !pending.names().isEmpty()) {
                    pending.delete(commit().pending());
                    unread.clear();
                }
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn("The event log was not written", e);
            warn(
                    FullDisk.explain(e).isPresent()
                            ? "its disk is full"
                            : e.getClass().getSimpleName());
        }
    }

    private EventLogPosition commit() throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return table.append(this::after);
            } catch (ConcurrentWriteException e) {
                if (attempt == TRIES) {
                    throw e;
                }
            }
        }
    }

    /** The files are listed after the position was read. So one that it has forgotten is gone, or the commit conflicts. */
    private EventTable.Addition after(EventLogPosition position) {
        Set<String> logged = Set.copyOf(position.pending());
        List<String> listed = pending.names();
        List<String> taken = listed.stream()
                .filter(name -> !logged.contains(name))
                .limit(MOST_FILES)
                .toList();
        if (!listed.stream().allMatch(pending::isOurs)) {
            unread.addAll(followed.values());
        }
        // Each attempt hands its update's creation in, since an earlier one may have died before it stored anything.
        Set<String> created = new LinkedHashSet<>(position.earlier());
        created.add(position.update());
        List<ObjectNode> records = new ArrayList<>();
        for (ObjectNode record : pending.records(taken)) {
            if (!record.get("event_type").asText().equals("create_update")
                    || created.add(record.at("/origin/update_id").asText())) {
                records.add(record);
            }
        }
        Map<String, TableCommit.Position> tables = new TreeMap<>(position.tables());
        for (Followed dataset : unread) {
            for (TableCommit commit :
                    TableCommit.after(storage.files(), dataset.folder(), tables.get(dataset.name()))) {
                dataset.record().apply(commit).ifPresent(records::add);
                tables.put(dataset.name(), commit.position());
            }
        }
        List<String> updates = List.copyOf(created);
        int last = updates.size() - 1;
        return new EventTable.Addition(
                numbered(records, position.sequence()),
                new EventLogPosition(
                        position.sequence() + records.size(),
                        updates.get(last),
                        updates.subList(Math.max(0, last - MOST_UPDATES), last),
                        tables,
                        Stream.concat(listed.stream().filter(logged::contains), taken.stream())
                                .toList()));
    }

    private static List<ObjectNode> numbered(List<ObjectNode> records, long after) {
        records.sort(Comparator.comparing(
                record -> Instant.parse(record.get("timestamp").asText())));
        long sequence = after;
        for (ObjectNode record : records) {
            record.putObject("sequence")
                    .putObject("data_plane_id")
                    .put("instance", INSTANCE)
                    .put("seq_no", ++sequence);
        }
        return records;
    }

    private void warn(String cause) {
        warnings.accept(new Problem(
                Reason.EventLogFailed,
                "The event log was not written (%s); the tables are unharmed.".formatted(cause),
                "The driver's log has the cause. Row counts and stored events are made up for once it can be written again.",
                null));
    }
}
