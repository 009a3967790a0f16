package dev.millrace.runner.driver;

import dev.millrace.api.Durations;
import dev.millrace.api.PipelineSpec;
import dev.millrace.engine.execution.Engine;
import dev.millrace.engine.execution.Update;
import dev.millrace.protocol.Excerpt;
import dev.millrace.protocol.PipelineGraph;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Problem;
import dev.millrace.runner.driver.internal.ObservedAllocator;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a driver's updates on the engine, with their events in the log and the log in storage. */
final class EngineRuns implements Run.Starter {
    private static final Logger LOG = LoggerFactory.getLogger("dev.millrace.Update");
    private static final Duration LOG_TIMEOUT = Duration.ofSeconds(10);

    private final Engine engine;

    EngineRuns(Engine engine) {
        this.engine = engine;
    }

    @Override
    public Run start(UpdateRequest request, Runnable onProgress) {
        PipelineSpec spec = request.pipeline().spec();
        // A validation writes nothing to storage, not even a log.
        LogCopy copy = request.validateOnly()
                ? null
                : new LogCopy(new LogFolder(request, Instant.now(), LogFolder.Limits.DEFAULT), LOG_TIMEOUT);
        LOG.info(
                "Attempt {} at {} {} of pipeline {}/{} starts.",
                request.attempt(),
                request.validateOnly() ? "validation" : "update",
                request.id(),
                request.pipeline().namespace(),
                request.pipeline().name());
        Update update = engine.start(request, event -> {
            LOG.info("{}", event.describe());
            onProgress.run();
        });
        var keys = new ArrayList<>(spec.configuration().keySet());
        keys.addAll(request.configuration().keySet());
        return new WatchedRun(
                new EngineRun(update, copy),
                PodSpark.ignored(keys),
                () -> ExecutorShortage.in(ObservedAllocator.latest()),
                Durations.parse(spec.compute().startTimeout()),
                InstantSource.system());
    }

    private record EngineRun(Update update, @Nullable LogCopy copy) implements Run {
        @Override
        public Report report() {
            return update.report();
        }

        @Override
        public Report await() {
            try (copy) {
                return update.await();
            }
        }

        @Override
        public Optional<PipelineGraph> graph() {
            return update.graph();
        }

        @Override
        public List<Excerpt> excerpts() {
            return update.excerpts();
        }

        @Override
        public void cancel() {
            update.cancel();
        }

        @Override
        public void fail(Problem problem) {
            update.fail(problem);
        }
    }
}
