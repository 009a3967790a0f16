package dev.millrace.runner.driver;

import dev.millrace.protocol.Excerpt;
import dev.millrace.protocol.PipelineGraph;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Follows one run, and numbers the reports that differ, so that a caller can wait for the next. */
final class Attempt {
    /** What the executors are doing changes a report without any progress of the run. */
    private static final long LOOK_AGAIN_MILLIS = 500;

    record Version(long number, Report report) {}

    /** All that is kept of a run that has ended. The run itself holds its plans and its Python. */
    private record Ended(Report report, Optional<PipelineGraph> graph, List<Excerpt> excerpts) implements Run {
        @Override
        public Report await() {
            return report;
        }

        @Override
        public void cancel() {}

        @Override
        public void fail(Problem problem) {}
    }

    private final Semaphore progress = new Semaphore(0);
    private volatile Run run;
    private Version latest;

    Attempt(UpdateRequest request, Run.Starter starter) {
        run = starter.start(request, progress::release);
        // Even if the run has ended already, no caller may learn of it before follow's onEnd has.
        latest = new Version(0, Reports.initializing(request));
    }

    Run run() {
        return run;
    }

    /** Publishes reports until the run ends. The last one goes to {@code onEnd} before any caller sees it. */
    void follow(Consumer<Report> onEnd) throws InterruptedException {
        for (Report report = run.report(); !report.state().isFinal(); report = run.report()) {
            publish(report);
            if (progress.tryAcquire(LOOK_AGAIN_MILLIS, TimeUnit.MILLISECONDS)) {
                progress.drainPermits();
            }
        }
        Report last = run.await();
        run = new Ended(last, run.graph(), run.excerpts());
        onEnd.accept(last);
        publish(last);
    }

    synchronized Version latest() {
        return latest;
    }

    /** The first version that is not {@code number}, or that one when the time is up. */
    Version after(long number, Duration limit) throws InterruptedException {
        return await(version -> version.number() != number, limit);
    }

    Version awaitEnd(Duration limit) throws InterruptedException {
        return await(version -> version.report().state().isFinal(), limit);
    }

    private synchronized Version await(Predicate<Version> wanted, Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!wanted.test(latest) && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return latest;
    }

    private synchronized void publish(Report report) {
        if (!report.equals(latest.report())) {
            latest = new Version(latest.number() + 1, report);
            notifyAll();
        }
    }
}
