import dev.millrace.protocol.Report;
import dev.millrace.report.UpdateState;
import dev.millrace.engine.execution.Update;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;

/** Lands files for one engine's running streams, and notes when. The engines take turns, and never run together. */
public final class ContinuousBenchmark {
    private static final String INTERVAL = "1 second";
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final String name;
    private final Orders orders;
    private final Commits commits;
    private final Callable<AutoCloseable> starter;
    private final Random gaps = new Random(1);
    private final Map<Long, Long> arrivals = new HashMap<>();

    private ContinuousBenchmark(String name, Orders orders, Path secondTable, Callable<AutoCloseable> starter) {
        this.name = name;
        this.orders = orders;
        this.commits = new Commits(secondTable);
        this.starter = starter;
    }

    /** Takes a work folder, the numbers of warm-ups, rounds, files in a round and rows in a file, and the mean gap in ms. */
    public static void main(String[] arguments) {
        Benchmark.runAndExit(() -> run(
                Path.of(arguments[0]),
                Integer.parseInt(arguments[1]),
                Integer.parseInt(arguments[2]),
                Integer.parseInt(arguments[3]),
                Integer.parseInt(arguments[4]),
                Integer.parseInt(arguments[5])));
    }

    private static void run(Path work, int warmUps, int rounds, int files, int rows, int gap) throws Exception {
        Orders ours = new Orders(work.resolve("millrace-landing"), rows);
        Orders theirs = new Orders(work.resolve("peer-landing"), rows);
        EmbeddedMillrace millrace = new EmbeddedMillrace(work.resolve("millrace"), "layers", Layers.millraceStreams(ours));
        HandWrittenStreams peer = new HandWrittenStreams(work.resolve("peer"), theirs);
        List<ContinuousBenchmark> engines = List.of(
                new ContinuousBenchmark("Millrace", ours, millrace.table("orders"), () -> start(millrace)),
                new ContinuousBenchmark("hand-written", theirs, peer.table("orders"), () -> peer.start(INTERVAL)));
        for (int round = 0; round < rounds; round++) {
            for (ContinuousBenchmark engine : engines) {
                engine.turn(warmUps, files, gap);
            }
        }
        Layers.checkStreams(ours, millrace::table, peer::table);
        Timings timings = new Timings();
        for (ContinuousBenchmark engine : engines) {
            engine.addLatencies(timings);
        }

        System.out.printf("From a file to the second table, %d files: median (range), in seconds%n", rounds * files);
        timings.print();
        Aims.under("Millrace, median", timings.median("Millrace"), 5);
        Aims.under("Millrace, 99th percentile", timings.percentile("Millrace", 99), 10);
        Aims.none("hand-written, 99th percentile", timings.percentile("hand-written", 99));
        Aims.none("Millrace's median to the hand-written one", timings.ratio("Millrace", "hand-written"));
    }

    private static AutoCloseable start(EmbeddedMillrace millrace) {
        Update update = millrace.startContinuous(INTERVAL);
        return () -> {
            update.cancel();
            Report report = update.await();
            if (report.state() != UpdateState.Canceled || !report.problems().isEmpty()) {
                throw new IllegalStateException("The update ended as " + report.state() + ": " + report.problems());
            }
        };
    }

    private void turn(int warmUps, int files, int gap) throws Exception {
        orders.land();
        try (AutoCloseable running = starter.call()) {
            awaitRows();
            for (int done = 0; done < warmUps; done++) {
                orders.land();
                awaitRows();
            }
            // Files do not wait for the engine, and random gaps keep them out of step with its trigger.
            for (int done = 0; done < files; done++) {
                Thread.sleep(gaps.nextInt(2 * gap + 1));
                long file = orders.land();
                arrivals.put(file, System.currentTimeMillis());
            }
            awaitRows();
        }
    }

    private void awaitRows() throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(TIMEOUT);
        while (commits.rows() < orders.validRows() && Instant.now().isBefore(deadline)) {
            Thread.sleep(100);
        }
        Tables.requireCount("rows in the second table of " + name, commits.rows(), orders.validRows());
    }

    private void addLatencies(Timings timings) {
        Map<Long, Long> committed = commits.timesBy("file");
        arrivals.forEach((file, arrival) -> {
            if (!committed.containsKey(file)) {
                throw new IllegalStateException("File " + file + " has no valid order to time. Raise ROWS.");
            }
            timings.add(name, (committed.get(file) - arrival) / 1e3);
        });
    }
}
