package dev.millrace.cli.update;

import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.cli.cluster.ApiErrors;
import dev.millrace.cli.cluster.Cluster;
import dev.millrace.cli.cluster.DriverLog;
import dev.millrace.cli.terminal.ProblemDetail;
import dev.millrace.cli.terminal.Terminal;
import dev.millrace.protocol.Attachment;
import dev.millrace.protocol.ErrorLines;
import dev.millrace.protocol.Excerpt;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * An update's problems, each with its source lines and its row. Status holds neither: the lines are in an attachment,
 * and the row is in the log of the pod that failed.
 *
 * @param notes what could not be read, and where else to look
 */
record Diagnosis(String update, List<ProblemDetail> findings, List<String> notes) {
    private static final int LOG_LINES = 20_000;

    static Diagnosis of(Cluster cluster, PipelineUpdate update) {
        String name = update.getMetadata().getName();
        List<Problem> problems = update.getStatus().problems;
        List<String> notes = new ArrayList<>();
        if (problems.isEmpty()) {
            return new Diagnosis(name, List.of(), notes);
        }
        List<Excerpt> excerpts = attempt(
                        () -> cluster.attachment(Attachment.EXCERPTS, update), "The source lines", notes)
                .orElse(List.of());
        String log =
                attempt(() -> log(cluster, update), "The driver's log", notes).orElse("");
        List<ProblemDetail> findings = problems.stream()
                .map(problem -> ProblemDetail.of(
                        problem, excerpts, ErrorLines.detail(log, problem).orElse(null)))
                .toList();
        if (findings.stream().anyMatch(finding -> finding.detail() == null && mayHaveRow(finding.problem()))) {
            String events = cluster.command(
                    "events",
                    update.getMetadata().getNamespace(),
                    update.getSpec().pipelineRef().name());
            notes.add("The event log has the details, such as the row at fault: %s --update %s --level ERROR"
                    .formatted(events, name));
        }
        return new Diagnosis(name, findings, notes);
    }

    void print(PrintWriter out) {
        findings.forEach(finding -> finding.print("error", out));
        notes.forEach(note -> out.println(Terminal.printable(note)));
    }

    private static boolean mayHaveRow(Problem problem) {
        return Set.of(Reason.ExpectationFailed, Reason.InvalidEvent, Reason.FlowFailed, Reason.UnreadableFile)
                .contains(problem.reason());
    }

    /** The problems are those of the attempt that runs, or else of the last one that failed. */
    private static Optional<String> log(Cluster cluster, PipelineUpdate update) {
        PipelineUpdateStatus status = update.getStatus();
        String namespace = update.getMetadata().getNamespace();
        return Stream.of(status.failedPod, status.driverPod)
                .filter(Objects::nonNull)
                .distinct()
                .flatMap(pod -> DriverLog.of(cluster, namespace, pod).stream())
                .map(log -> log.during(status, LOG_LINES))
                .reduce(String::concat);
    }

    /** Someone who may read only the Pipeline still gets its problems. */
    private static <T> Optional<T> attempt(Supplier<Optional<T>> read, String what, List<String> notes) {
        try {
            return read.get();
        } catch (KubernetesClientException e) {
            notes.add(what + " cannot be read: " + ApiErrors.answer(e));
            return Optional.empty();
        } catch (UncheckedIOException e) {
            notes.add(what + " cannot be read: its ConfigMap has been altered.");
            return Optional.empty();
        }
    }
}
