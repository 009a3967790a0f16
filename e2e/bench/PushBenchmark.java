import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.Row;

/** Pushes rows over loopback, first at a steady rate and then as fast as they are committed. */
public final class PushBenchmark {
    private static final int SENDERS = 5;
    private static final int PACED_ROWS = 100;
    private static final int PACED_GAP_MS = 10;
    private static final int FLOOD_ROWS = 1000;

    /** The endpoint takes rows faster than they are committed, so senders stop at this backlog. */
    private static final long MOST_WAITING_ROWS = 600_000;

    private static final int FLOOR_SECONDS = 15;
    private static final int TIMEOUT_SECONDS = 180;

    private final Clicks clicks;
    private final PushProcess millrace;
    private final Commits commits;
    private final AtomicLong requests = new AtomicLong();
    private final AtomicLong sentRows = new AtomicLong();

    private PushBenchmark(Clicks clicks, PushProcess millrace, Commits commits) {
        this.clicks = clicks;
        this.millrace = millrace;
        this.commits = commits;
    }

    /** Takes a work folder, the distribution, the seconds of warm-up and of each measurement, and Millrace's heap. */
    public static void main(String[] arguments) {
        Benchmark.runAndExit(() -> run(Path.of(arguments[0]), Path.of(arguments[1]), Integer.parseInt(arguments[2]), Integer.parseInt(arguments[3]), arguments[4]));
    }

    private static void run(Path work, Path dist, int warmUp, int seconds, String heap) throws Exception {
        Clicks clicks = new Clicks();
        Path table = EmbeddedMillrace.table(work, "clicks");
        Commits commits = new Commits(table);
        Map<Long, Long> due;
        double throughput;
        double memory;
        long sent;
        try (PushProcess millrace = new PushProcess(dist, work, heap)) {
            PushBenchmark benchmark = new PushBenchmark(clicks, millrace, commits);
            benchmark.pace(1);
            due = benchmark.pace(warmUp + seconds);
            due.keySet().removeIf(request -> request < (1 + warmUp) * 1000L / PACED_GAP_MS);
            throughput = benchmark.flood(warmUp / 2, seconds);
            memory = millrace.peakMebibytes();
            sent = benchmark.sentRows.get();
        }
        KernelFloor kernel = new KernelFloor(clicks, work.resolve("floor"));
        kernel.megabytesPerSecond(1, FLOOR_SECONDS);
        double floor = kernel.megabytesPerSecond(1, FLOOR_SECONDS);
        double wideFloor = kernel.megabytesPerSecond(Runtime.getRuntime().availableProcessors(), FLOOR_SECONDS);

        requireEachOnce(table, sent);
        requireEachOnce(work.resolve("floor"), kernel.rows());
        Timings latencies = new Timings();
        Map<Long, Long> committed = commits.timesBy("request");
        due.forEach((request, time) -> latencies.add("at 10 MB/s", (committed.get(Clicks.FIRST + request) - time) / 1e3));

        System.out.printf("From send to commit, %d requests: median (range), in seconds%n", due.size());
        latencies.print();
        Aims.under("99th percentile", latencies.percentile("at 10 MB/s", 99), 5);
        Aims.atLeast("MB/s committed over %d s".formatted(seconds), throughput, 100);
        Aims.under("peak resident memory, MiB", memory, 1024);
        Aims.none("the floor, MB/s", floor);
        Aims.atLeast("Millrace's share of it", throughput / floor, 0.5);
        Aims.none("the floor with a thread for each core, MB/s", wideFloor);
    }

    /** Gives the time at which each request was due, so that a sender which has fallen behind counts against Millrace. */
    private Map<Long, Long> pace(int seconds) throws Exception {
        Map<Long, Long> due = new ConcurrentHashMap<>();
        long first = requests.get();
        long end = first + seconds * 1000L / PACED_GAP_MS;
        long start = System.currentTimeMillis();
        onEachSender(() -> {
            byte[] body = new byte[PACED_ROWS * Clicks.ROW_BYTES];
            for (long request; (request = requests.getAndUpdate(next -> Math.min(next + 1, end))) < end; ) {
                due.put(request, start + (request - first) * PACED_GAP_MS);
                Thread.sleep(Math.max(0, due.get(request) - System.currentTimeMillis()));
                send(body, request);
            }
            return null;
        });
        return due;
    }

    /** Gives the MB/s committed after the warm-up. */
    private double flood(int warmUp, int seconds) throws Exception {
        long start = System.currentTimeMillis() + warmUp * 1000L;
        long end = start + seconds * 1000L;
        onEachSender(() -> {
            byte[] body = new byte[FLOOD_ROWS * Clicks.ROW_BYTES];
            while (System.currentTimeMillis() < end) {
                if (waitingRows() < MOST_WAITING_ROWS) {
                    send(body, requests.getAndIncrement());
                } else {
                    Thread.sleep(20);
                }
            }
            return null;
        });
        return commits.rowsPerSecond(start, end) * Clicks.ROW_BYTES / 1e6;
    }

    private void send(byte[] body, long request) throws IOException {
        clicks.fill(body, request);
        sentRows.addAndGet(body.length / Clicks.ROW_BYTES);
        millrace.send(body, request);
    }

    /** Returns once all that they sent is committed. */
    private void onEachSender(Callable<Void> work) throws Exception {
        ExecutorService senders = Executors.newFixedThreadPool(SENDERS);
        for (Future<Void> sender : senders.invokeAll(Collections.nCopies(SENDERS, work))) {
            sender.get();
        }
        senders.shutdown();
        for (int waited = 0; waitingRows() > 0 && waited < TIMEOUT_SECONDS; waited++) {
            Thread.sleep(1000);
        }
        Tables.requireCount("committed rows", commits.rows(), sentRows.get());
    }

    private synchronized long waitingRows() throws IOException {
        millrace.requireAlive();
        return sentRows.get() - commits.rows();
    }

    private static void requireEachOnce(Path table, long rows) {
        Row counts = Tables.read(table).selectExpr("count(*)", "count(DISTINCT id)").first();
        Tables.requireCount("rows in " + table, counts.getLong(0), rows);
        Tables.requireCount("ids in " + table, counts.getLong(1), rows);
    }
}
