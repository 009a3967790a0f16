package dev.millrace.connector.push;

import dev.millrace.connector.files.internal.JsonRanges;
import dev.millrace.engine.spark.stream.Batches;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * The one committer of an inbox. Endpoints know nothing of each other, so repeats are found here, by their keys and digests.
 *
 * <p>A segment is deleted only once the table has its batch. Every request has a key, if only a random one, so a segment
 * that is listed again, as after a crash before its deletion, is all repeats.
 */
final class InboxBatches implements Batches {
    private static final long BATCH_BYTES = 1L << 30;
    private static final int BATCH_SEGMENTS = 10_000;
    private static final long SMALLEST_TASK = 16L << 20;
    private static final long LARGEST_TASK = 128L << 20;
    private static final Duration LONGEST_WRITE = Duration.ofDays(1);

    private final Inbox inbox;
    private final InboxLog log;
    private final JsonRanges reader;
    private final Runnable fence;
    private final int cores;
    private NavigableMap<String, Long> waiting = new TreeMap<>();
    private boolean listsOnce;
    private boolean hasListed;
    private long released = -1;

    InboxBatches(SparkSession spark, StructType columns, Inbox inbox, InboxLog log, Runnable fence) {
        this.inbox = inbox;
        this.log = log;
        this.fence = fence;
        this.reader = new JsonRanges(spark, columns);
        this.cores = spark.sparkContext().defaultParallelism();
        inbox.files().deleteTempFiles(inbox.folder(), Instant.now().minus(LONGEST_WRITE));
    }

    @Override
    public void stopAtPresent() {
        listsOnce = true;
    }

    @Override
    public long next(long committed) {
        if (released < committed) {
            release(committed);
            if (log.has(committed + 1)) {
                return committed + 1;
            }
        }
        if (!listsOnce || !hasListed) {
            waiting = inbox.segments();
            hasListed = true;
        }
        while (!waiting.isEmpty()) {
            InboxLog.Batch batch = plan(take());
            fence.run();
            if (!batch.keys().isEmpty()) {
                log.plan(committed + 1, batch);
                return committed + 1;
            }
            inbox.delete(List.copyOf(batch.segments().keySet()));
        }
        return committed;
    }

    private void release(long committed) {
        fence.run();
        log.advanceTo(committed);
        if (committed > 0) {
            List<String> written = List.copyOf(log.batch(committed).segments().keySet());
            inbox.delete(written);
            written.forEach(waiting::remove);
        }
        released = committed;
    }

    private List<String> take() {
        List<String> segments = new ArrayList<>();
        for (long bytes = 0; !waiting.isEmpty() && bytes < BATCH_BYTES && segments.size() < BATCH_SEGMENTS; ) {
            Map.Entry<String, Long> oldest = waiting.pollFirstEntry();
            segments.add(oldest.getKey());
            bytes += oldest.getValue();
        }
        return segments;
    }

    private InboxLog.Batch plan(List<String> segments) {
        List<List<Inbox.Stored>> all =
                segments.parallelStream().map(inbox::requests).toList();
        DuplicateRequests duplicates = new DuplicateRequests(log, all.stream().flatMap(List::stream));
        Iterator<List<Inbox.Stored>> headers = all.iterator();
        InboxLog.Batch batch = new InboxLog.Batch(new LinkedHashMap<>(), duplicates.taken());
        for (String segment : segments) {
            Deque<List<Long>> ranges = new ArrayDeque<>();
            long end = -1;
            for (Inbox.Stored request : headers.next()) {
                if (duplicates.takes(request)) {
                    long start = request.start() == end ? ranges.removeLast().get(0) : request.start();
                    end = request.start() + request.length();
                    ranges.add(List.of(start, end - start));
                }
            }
            batch.segments().put(segment, List.copyOf(ranges));
        }
        return batch;
    }

    @Override
    public Dataset<Row> rows(long start, long end) {
        List<JsonRanges.Range> ranges = new ArrayList<>();
        if (start < end) {
            log.batch(end)
                    .segments()
                    .forEach((segment, parts) -> parts.forEach(part -> ranges.add(
                            new JsonRanges.Range(inbox.segment(segment).toString(), part.get(0), part.get(1)))));
        }
        return reader.batch(tasks(ranges));
    }

    /** Tasks of even size. Each writes a file, so a small batch has one. */
    private List<List<JsonRanges.Range>> tasks(List<JsonRanges.Range> ranges) {
        long total = ranges.stream().mapToLong(JsonRanges.Range::length).sum();
        long rounds = 1 + total / (LARGEST_TASK * cores);
        long count = Math.min(rounds * cores, 1 + total / SMALLEST_TASK);
        Map<Long, List<JsonRanges.Range>> tasks = new TreeMap<>();
        long before = 0;
        for (JsonRanges.Range range : ranges) {
            tasks.computeIfAbsent(before * count / total, task -> new ArrayList<>())
                    .add(range);
            before += range.length();
        }
        return List.copyOf(tasks.values());
    }

    @Override
    public Optional<LongSummaryStatistics> waiting() {
        return Optional.of(waiting.values().stream().mapToLong(Long::longValue).summaryStatistics());
    }
}
