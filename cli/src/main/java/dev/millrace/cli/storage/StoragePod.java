package dev.millrace.cli.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.millrace.cli.cluster.ApiErrors;
import dev.millrace.cli.cluster.Cluster;
import dev.millrace.cli.cluster.DriverLog;
import dev.millrace.cli.terminal.Exit;
import dev.millrace.cli.terminal.Stopwatch;
import dev.millrace.cli.terminal.Terminal;
import dev.millrace.kubernetes.pod.PipelinePod;
import dev.millrace.protocol.DriverApi;
import dev.millrace.protocol.Json;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import io.fabric8.kubernetes.client.dsl.PodResource;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.commons.io.output.WriterOutputStream;
import org.slf4j.LoggerFactory;

/**
 * Runs a {@link StorageTask} in a short-lived pod. It goes through exec and not through the pod's log, which would mix results with
 * errors and hand rows to the cluster's log collector.
 */
record StoragePod(Cluster cluster, Terminal terminal) {
    private static final Duration START_LIMIT = Duration.ofMinutes(5);
    private static final Set<String> FATAL_REASONS =
            Set.of("ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "CreateContainerConfigError");

    int run(Pod wanted, StorageTask.Request request) {
        PodResource pod = create(wanted);
        Thread cleanUp = new Thread(() -> delete(pod));
        Runtime.getRuntime().addShutdownHook(cleanUp);
        try {
            removeEnded(wanted.getMetadata().getNamespace());
            awaitStart(pod);
            return exec(pod, request);
        } finally {
            delete(pod);
            try {
                Runtime.getRuntime().removeShutdownHook(cleanUp);
            } catch (IllegalStateException e) {
                // After Ctrl-C the hook still needs the client, which the caller would close.
                Uninterruptibles.joinUninterruptibly(cleanUp);
            }
        }
    }

    private PodResource create(Pod wanted) {
        var pods = cluster.client().pods().inNamespace(wanted.getMetadata().getNamespace());
        try {
            String name = pods.resource(wanted).create().getMetadata().getName();
            terminal.note("Reading the storage in pod " + name + ".");
            return pods.withName(name);
        } catch (KubernetesClientException e) {
            if (e.getCode() != 403 && e.getCode() != 422) {
                throw e;
            }
            throw new ProblemException(
                    Reason.PodRefused,
                    "The storage is read in a pod, which the cluster refuses: " + ApiErrors.answer(e),
                    "You need the rights to create, get, delete and exec into pods here, and room in the quota. Storage that this machine reaches can be read with --storage.");
        }
    }

    /** A command that was killed leaves its pod, which its deadline ends. */
    private void removeEnded(String namespace) {
        try {
            cluster.client().pods().inNamespace(namespace).withLabel(StoragePodSpec.LABEL).list().getItems().stream()
                    .filter(PipelinePod::isOver)
                    .forEach(ended -> cluster.client().resource(ended).delete());
        } catch (KubernetesClientException e) {
            LoggerFactory.getLogger(StoragePod.class).info("Earlier commands' pods stay.", e);
        }
    }

    private void awaitStart(PodResource resource) {
        Stopwatch watch = new Stopwatch();
        Set<String> told = new HashSet<>();
        cluster.poll(() -> {
            Pod pod = resource.require();
            Optional<ContainerState> state = DriverLog.state(pod);
            if (state.map(ContainerState::getRunning).isPresent()) {
                return state;
            }
            Optional<ContainerStateWaiting> waiting = state.map(ContainerState::getWaiting);
            Optional<String> why = waiting.map(ContainerStateWaiting::getMessage)
                    .or(() -> Stream.ofNullable(pod.getStatus())
                            .flatMap(status -> status.getConditions().stream())
                            .filter(condition -> "Unschedulable".equals(condition.getReason()))
                            .findFirst()
                            .map(PodCondition::getMessage));
            if (PipelinePod.isOver(pod)
                    || watch.hasPassed(START_LIMIT)
                    || waiting.map(ContainerStateWaiting::getReason)
                            .filter(FATAL_REASONS::contains)
                            .isPresent()) {
                throw new ProblemException(
                        Reason.PodNotStarted,
                        "The pod that reads the storage does not start"
                                + why.map(": "::concat).orElse("") + ".",
                        "It needs the Pipeline's image, Secrets and volumes. See: kubectl get events -n "
                                + pod.getMetadata().getNamespace());
            }
            why.filter(told::add).ifPresent(text -> terminal.note("The pod waits: " + text));
            return Optional.empty();
        });
    }

    private int exec(PodResource pod, StorageTask.Request request) {
        Integer code;
        try (OutputStream out = decoding(terminal.out());
                OutputStream err = decoding(terminal.err());
                ExecWatch exec = pod.inContainer(DriverApi.CONTAINER)
                        .redirectingInput()
                        .writingOutput(out)
                        .writingError(err)
                        .exec("millrace", StorageTaskCommand.NAME)) {
            exec.getInput().write((Json.MAPPER.writeValueAsString(request) + "\n").getBytes(UTF_8));
            exec.getInput().flush();
            code = exec.exitCode().join();
        } catch (KubernetesClientException e) {
            throw new ProblemException(
                    Reason.AccessDenied,
                    "The command cannot be run in its pod: " + ApiErrors.answer(e),
                    "You need the rights to get and create pods/exec in this namespace.");
        } catch (IOException | CompletionException e) {
            code = null;
        }
        if (code == null || code < Exit.DONE || code > Exit.MISTAKE) {
            throw new ProblemException(
                    Reason.DriverLost,
                    "The command in the pod was cut off%s, so its output may be incomplete."
                            .formatted(code == null ? "" : " with the code " + code),
                    "If it took long, raise --pod-timeout. If it ran out of memory, raise compute.driver.memory.");
        }
        return code;
    }

    private static OutputStream decoding(PrintWriter writer) throws IOException {
        return WriterOutputStream.builder()
                .setWriter(org.apache.commons.io.output.CloseShieldWriter.wrap(writer))
                .setCharset(UTF_8)
                .setWriteImmediately(true)
                .get();
    }

    private void delete(PodResource pod) {
        try {
            pod.delete();
        } catch (KubernetesClientException e) {
            terminal.note("The pod could not be deleted, and ends at its deadline: " + ApiErrors.answer(e));
        }
    }
}
