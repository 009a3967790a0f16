package dev.millrace.operator.task;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.api.Durations;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineStatus;
import dev.millrace.api.PipelineStatus.Git;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.Events;
import dev.millrace.operator.cluster.ReconcileTimer;
import dev.millrace.operator.definition.GitRevisions;
import dev.millrace.operator.pod.PodSpecs;
import dev.millrace.operator.settings.Timing;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps {@code status.git} current. While Git cannot be reached, the last commits stay in use. */
public final class GitPolling {
    private static final int POLLS_BEFORE_RETRY = 12;

    private final Tasks tasks;
    private final Events events;
    private final Timing timing;

    public GitPolling(Tasks tasks, Events events, Timing timing) {
        this.tasks = tasks;
        this.events = events;
        this.timing = timing;
    }

    /** Each look has a pod of its own, and an edit of the pod's settings starts a new one. */
    public static String podName(Pipeline pipeline, @Nullable Git last) {
        return Names.child(
                pipeline, pipeline.getMetadata().getGeneration() + (last == null ? "" : last.checkTime()), "-git");
    }

    public void poll(Pipeline pipeline, PipelineStatus status, List<PipelineUpdate> updates, ReconcileTimer timer) {
        var spec = pipeline.getSpec();
        if (!GitRevisions.needPolling(spec)) {
            status.git = null;
            return;
        }
        if (status.git == null || !GitRevisions.isAbout(status.git, spec)) {
            status.git = new Git(GitRevisions.key(spec), List.of(), Instant.EPOCH.toString(), null);
        }
        var last = status.git;
        if (!isDue(pipeline, last, updates, timer)) {
            return;
        }
        var progress = tasks.run(
                pipeline,
                podName(pipeline, last),
                PodSpecs::gitTask,
                Durations.parse(spec.compute().startTimeout()),
                timer);
        var result = progress.result();
        var problem = result == null ? progress.problem() : result.problem();
        if (result != null) {
            var commits = problem == null ? requireNonNullElse(result.gitCommits(), List.<String>of()) : last.commits();
            status.git = new Git(last.sources(), commits, timer.now().toString(), problem);
            timer.again();
        } else if (problem != null) {
            status.git = new Git(last.sources(), last.commits(), last.checkTime(), problem);
        }
        if (problem != null && (last.problem() == null || last.problem().reason() != problem.reason())) {
            events.warning(pipeline, problem.reason().name(), problem.toString());
        }
    }

    private boolean isDue(Pipeline pipeline, Git last, List<PipelineUpdate> updates, ReconcileTimer timer) {
        if (updates.stream().anyMatch(update -> GitRevisions.isAwaitedBy(update, last))) {
            return true;
        }
        if (pipeline.getSpec().suspend() && !last.commits().isEmpty()) {
            return false;
        }
        var intervals =
                GitRevisions.sources(pipeline.getSpec()).stream().map(source -> Durations.parse(source.interval()));
        var retry = Stream.of(timing.poll().multipliedBy(POLLS_BEFORE_RETRY)).filter(soon -> last.problem() != null);
        return timer.passed(
                last.checkTime(),
                Stream.concat(intervals, retry).min(Comparator.naturalOrder()).orElseThrow());
    }
}
