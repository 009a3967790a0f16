package dev.millrace.runner.driver;

import dev.millrace.protocol.Excerpt;
import dev.millrace.protocol.PipelineGraph;
import dev.millrace.protocol.Report;
import dev.millrace.report.Problem;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A run whose report also tells what only the driver knows: settings that it passed over, and missing executors. */
final class WatchedRun implements Run {
    private final Run run;
    private final List<Problem> notes;
    private final Supplier<Optional<ExecutorShortage>> shortages;
    private final Duration startTimeout;
    private final InstantSource clock;
    private @Nullable Instant stuckSince;

    WatchedRun(
            Run run,
            List<Problem> notes,
            Supplier<Optional<ExecutorShortage>> shortages,
            Duration startTimeout,
            InstantSource clock) {
        this.run = run;
        this.notes = notes;
        this.shortages = shortages;
        this.startTimeout = startTimeout;
        this.clock = clock;
    }

    /** Also fails the run once no executor has been able to start for {@code startTimeout}. */
    @Override
    public synchronized Report report() {
        Report report = withNotes(run.report());
        Optional<ExecutorShortage> current = report.state().isFinal() ? Optional.empty() : shortages.get();
        if (current.filter(shortage -> shortage.total() && !shortage.quota()).isEmpty()) {
            stuckSince = null;
        } else if (stuckSince == null) {
            stuckSince = clock.instant();
        } else if (clock.instant().isAfter(stuckSince.plus(startTimeout))) {
            stuckSince = null;
            run.fail(current.orElseThrow().problem());
        }
        return current.map(shortage -> Reports.warned(
                        report,
                        List.of(shortage.problem()),
                        shortage.total() ? shortage.problem().toString() : report.message()))
                .orElse(report);
    }

    @Override
    public Report await() {
        return withNotes(run.await());
    }

    @Override
    public Optional<PipelineGraph> graph() {
        return run.graph();
    }

    @Override
    public List<Excerpt> excerpts() {
        return run.excerpts();
    }

    @Override
    public void cancel() {
        run.cancel();
    }

    @Override
    public void fail(Problem problem) {
        run.fail(problem);
    }

    private Report withNotes(Report report) {
        return Reports.warned(report, notes, report.message());
    }
}
