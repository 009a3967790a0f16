package dev.millrace.engine.observability.eventlog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.millrace.engine.storage.PipelineFolder;
import dev.millrace.engine.storage.StateFiles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The event log's write-ahead files: records that are safe from a kill, and wait for the next commit of any driver. A file
 * costs one request where a commit costs many. It never changes, and its name is never used again. This is a stored format.
 */
final class PendingEvents {
    private static final Logger LOG = LoggerFactory.getLogger(PendingEvents.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final int MOST_WAITING = 50_000;

    private record Content(List<ObjectNode> records) {}

    private final StateFiles files;
    private final Path folder;
    private final String prefix =
            String.format(Locale.ROOT, "%013d-%s-", System.currentTimeMillis(), UUID.randomUUID());
    private final BlockingQueue<ObjectNode> waiting = new LinkedBlockingQueue<>(MOST_WAITING);
    private final ExecutorService thread = new ThreadPoolExecutor(
            0,
            1,
            TIMEOUT.toSeconds(),
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new ThreadFactoryBuilder()
                    .setNameFormat("millrace-pending-events")
                    .setDaemon(true)
                    .build());
    private final List<ObjectNode> next = new ArrayList<>();
    private long number;
    private volatile boolean stalled;

    PendingEvents(StateFiles files, PipelineFolder pipeline) {
        this.files = files;
        this.folder = new Path(pipeline.events(), "_millrace_pending");
    }

    /** While nothing can be stored, the oldest records give way. */
    void add(ObjectNode record) {
        while (!waiting.offer(record)) {
            waiting.poll();
        }
    }

    /** As {@link #store}, but it never throws, and storage that hangs holds up one caller for a bounded time. */
    void storeInTime() {
        if (stalled) {
            return;
        }
        stalled = true;
        Future<?> stored = thread.submit(() -> {
            try {
                store();
            } finally {
                stalled = false;
            }
        });
        try {
            Uninterruptibles.getUninterruptibly(stored, TIMEOUT);
        } catch (ExecutionException | TimeoutException e) {
            LOG.debug("Events are not stored yet. The next commit of the log tries again, and warns.", e);
        }
    }

    /** Stores all that was added. A file that failed is tried again as it was, since it may have got through. */
    synchronized void store() {
        while (!next.isEmpty() || waiting.drainTo(next) > 0) {
            files.create(
                    new Path(folder, String.format(Locale.ROOT, "%s%010d.json", prefix, number)), new Content(next));
            number++;
            next.clear();
        }
    }

    /** The files of all drivers, each one's in the order in which it wrote them. */
    List<String> names() {
        return files.list(folder).stream().map(Path::getName).toList();
    }

    boolean isOurs(String name) {
        return name.startsWith(prefix);
    }

    /** A damaged file gives none, so that it cannot hold up the others. */
    List<ObjectNode> records(List<String> names) {
        return names.parallelStream()
                .flatMap(name -> files.readIfIntact(new Path(folder, name), Content.class).stream())
                .flatMap(content -> content.records().stream())
                .toList();
    }

    void delete(List<String> names) {
        names.parallelStream().forEach(name -> files.delete(new Path(folder, name)));
    }
}
