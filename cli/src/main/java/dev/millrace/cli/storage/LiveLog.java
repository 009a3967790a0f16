package dev.millrace.cli.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.cli.cluster.DriverLog;
import dev.millrace.cli.cluster.Updates;
import dev.millrace.report.UpdateState;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.LogWatch;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads an update's log from its driver pods. */
final class LiveLog {
    /** A development driver outlives its update, so its log has no end to wait for. */
    private static final Duration LAST_LINES = Duration.ofSeconds(2);

    private final Updates updates;
    private final LogLines lines;
    private final @Nullable Integer tail;
    private final Set<Integer> followed = new HashSet<>();
    private CompletableFuture<Void> copying = CompletableFuture.completedFuture(null);

    LiveLog(Updates updates, LogLines lines, @Nullable Integer tail) {
        this.updates = updates;
        this.lines = lines;
        this.tail = tail;
    }

    /** False if no pod has the log of the last attempt, apart from those of other updates. */
    boolean print(PipelineUpdate update) {
        PipelineUpdateStatus status = update.getStatus();
        if (updates.pipeline().getSpec().development()
                && status.state.isFinal()
                && !update.getSpec().validateOnly()) {
            return false;
        }
        try {
            Optional<String> log = logOf(update)
                    .map(found -> found.since(status.startTime, tail).getLog());
            log.ifPresent(text -> text.lines().forEach(line -> print(update, line)));
            return log.isPresent();
        } catch (KubernetesClientException e) {
            if (isGone(e)) {
                return false;
            }
            throw e;
        }
    }

    /** False if the update ended before any pod was seen. */
    boolean follow(PipelineUpdate first) {
        updates.cluster().poll(() -> {
            PipelineUpdate update = updates.require(first.getMetadata().getName());
            PipelineUpdateStatus status = update.getStatus();
            // Servers and proxies cut a connection that is quiet for long.
            if (!followed.contains(status.attempt) || (copying.isDone() && isRunning(update) && !lines.isUnread())) {
                try {
                    logOf(update).ifPresent(log -> copy(update, log));
                } catch (KubernetesClientException e) {
                    if (!isGone(e)) {
                        throw e;
                    }
                }
            }
            return Optional.of(update).filter(seen -> status.state.isFinal() || lines.isUnread());
        });
        copying.completeOnTimeout(null, LAST_LINES.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return !followed.isEmpty();
    }

    /** The pod goes as its update ends, which may be just now. */
    private static boolean isGone(KubernetesClientException error) {
        return error.getCode() == 404 || error.getCode() == 400;
    }

    private boolean isRunning(PipelineUpdate update) {
        return update.getStatus().state == UpdateState.Running
                && updates.cluster()
                        .find(Pod.class, update.getMetadata().getNamespace(), update.getStatus().driverPod)
                        .flatMap(DriverLog::state)
                        .map(ContainerState::getRunning)
                        .isPresent();
    }

    private void copy(PipelineUpdate update, DriverLog log) {
        PipelineUpdateStatus status = update.getStatus();
        // A stream would pass a refusal on as if it were the log.
        log.since(null, 1).getLog();
        boolean again = followed.contains(status.attempt);
        LogWatch watch = log.since(
                        again ? null : status.startTime, again ? Integer.valueOf(0) : followed.isEmpty() ? tail : null)
                .watchLog();
        if (again) {
            lines.terminal().note("The connection was cut, and is back. Lines may be missing here.");
        }
        followed.add(status.attempt);
        copying = CompletableFuture.runAsync(
                () -> {
                    try (watch;
                            BufferedReader reader =
                                    new BufferedReader(new InputStreamReader(watch.getOutput(), UTF_8))) {
                        reader.lines().forEach(line -> print(update, line));
                    } catch (IOException | UncheckedIOException e) {
                        LoggerFactory.getLogger(LiveLog.class).info("The log ends early.", e);
                    }
                },
                work -> new Thread(work, "log").start());
    }

    private Optional<DriverLog> logOf(PipelineUpdate update) {
        return DriverLog.of(updates.cluster(), update.getMetadata().getNamespace(), update.getStatus().driverPod);
    }

    private void print(PipelineUpdate update, String line) {
        lines.print(update.getMetadata().getUid(), update.getStatus().attempt, line);
    }
}
