package dev.millrace.cli.cluster;

import static java.util.stream.Collectors.joining;

import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.kubernetes.pod.PipelinePod;
import dev.millrace.protocol.DriverApi;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.ContainerResource;
import io.fabric8.kubernetes.client.dsl.PrettyLoggable;
import io.fabric8.kubernetes.client.dsl.TailPrettyLoggable;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The log of a driver pod that still exists. A development driver's holds several updates, which their times tell apart. */
public record DriverLog(ContainerResource container) {
    private static final int TIME_LENGTH = "2000-01-01T00:00:00".length();
    private static final Pattern TIMED = Pattern.compile("[0-9-]{10}T[0-9:]{8}\\.[0-9]{3}Z ");

    /** Empty if the pod is gone, or its container has yet to start. */
    public static Optional<DriverLog> of(Cluster cluster, String namespace, @Nullable String pod) {
        return cluster.find(Pod.class, namespace, pod)
                .filter(found -> state(found)
                        .filter(state -> state.getRunning() != null || state.getTerminated() != null)
                        .isPresent())
                .map(found -> new DriverLog(cluster.client()
                        .pods()
                        .inNamespace(namespace)
                        .withName(pod)
                        .inContainer(DriverApi.CONTAINER)));
    }

    /** The state of a pod's main container. */
    public static Optional<ContainerState> state(Pod pod) {
        return PipelinePod.mainContainer(pod).map(ContainerStatus::getState);
    }

    /** Without what was written after the update ended, so that a later update's row is not taken for its own. */
    public String during(PipelineUpdateStatus status, @Nullable Integer tail) {
        String log = since(status.startTime, tail).getLog();
        if (status.completionTime == null) {
            return log;
        }
        String end = status.completionTime.substring(0, TIME_LENGTH);
        return log.lines()
                .takeWhile(line -> !TIMED.matcher(line).lookingAt()
                        || line.substring(0, TIME_LENGTH).compareTo(end) <= 0)
                .map(line -> line + "\n")
                .collect(joining());
    }

    public PrettyLoggable since(@Nullable String time, @Nullable Integer tail) {
        TailPrettyLoggable from = time == null ? container : container.sinceTime(time);
        return tail == null ? from : from.tailingLines(tail);
    }
}
