package dev.millrace.operator.driver;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.millrace.operator.cluster.ReconcileTimer;
import dev.millrace.operator.settings.Timing;
import dev.millrace.protocol.DriverApi;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands one attempt to its driver and follows it, on a thread of its own so that no reconciliation waits for a pod. */
public final class DriverLink {
    private static final Logger LOG = LoggerFactory.getLogger(DriverLink.class);

    private static final long PAUSE_MILLIS = 100;
    private static final long RETRY_MILLIS = 500;

    private final DriverClient driver;
    private final String path;
    private final Timing timing;
    private final Runnable wake;
    private final ReportThrottle reports;
    private final AttachmentFetcher attachments;
    private @Nullable Future<?> task;
    private volatile @Nullable Problem problem;
    private volatile boolean stopping;

    DriverLink(DriverClient driver, String id, AttachmentFetcher attachments, Timing timing, Runnable wake) {
        this.driver = driver;
        this.path = "/v1/updates/" + id;
        this.attachments = attachments;
        this.timing = timing;
        this.wake = wake;
        this.reports = new ReportThrottle(timing.progress());
    }

    void start(ExecutorService threads, @Nullable UpdateRequest request) {
        task = threads.submit(() -> {
            try {
                follow(request);
            } catch (ProblemException e) {
                problem = e.problem();
            } catch (RuntimeException e) {
                LOG.warn("The link to pod {} failed", driver.pod(), e);
                problem = notAReport().problem();
            }
            wake.run();
            return null;
        });
    }

    /** The report to show now. */
    public Optional<Report> report(ReconcileTimer timer) {
        return reports.current(timer);
    }

    /** Why the link has given up. */
    public Optional<Problem> problem() {
        return Optional.ofNullable(problem);
    }

    public void stopUpdate() {
        stopping = true;
        driver.sendAsync("DELETE", path);
    }

    void close() {
        requireNonNull(task).cancel(true);
    }

    private void follow(@Nullable UpdateRequest request) throws InterruptedException {
        var lastContact = Instant.now();
        boolean submitted = request == null;
        String version = "";
        while (true) {
            try {
                if (!submitted && !stopping) {
                    expect(202, driver.put(path, requireNonNull(request)));
                    submitted = true;
                }
                var answer = driver.get(version.isEmpty() ? path : path + "?after=" + version);
                expect(200, answer.code());
                var report = requireNonNull(answer.report());
                lastContact = Instant.now();
                version = answer.version();
                attachments.follow(report);
                if (reports.offer(report)) {
                    wake.run();
                }
                if (report.state().isFinal()) {
                    return;
                }
                Thread.sleep(PAUSE_MILLIS);
            } catch (JsonProcessingException e) {
                throw notAReport();
            } catch (IOException e) {
                if (lastContact.plus(timing.silence()).isBefore(Instant.now())) {
                    throw failure(
                            Reason.DriverUnreachable,
                            "has stopped answering the operator.",
                            "Check its memory, and that no NetworkPolicy blocks port " + DriverApi.PORT + ".");
                }
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }

    private void expect(int wanted, int code) throws IOException {
        if (code == wanted) {
            return;
        }
        throw switch (code) {
            case 400 ->
                failure(
                        Reason.Unsupported,
                        "cannot read the update.",
                        "Use a runner image of this release or the last.");
            case 401, 403 ->
                failure(
                        Reason.DriverUnreachable,
                        "refuses the operator's token.",
                        "A new driver gets the present token.");
            case 404 -> failure(Reason.DriverLost, "does not know the update.", "What it had committed is kept.");
            case 413 ->
                failure(
                        Reason.LimitExceeded,
                        "refuses a definition this large.",
                        "Keep the code in Git or in the image.");
            case 503 -> failure(Reason.DriverLost, "was stopping when it got the update.", "Nothing was run.");
            default -> throw new IOException("HTTP " + code);
        };
    }

    private ProblemException notAReport() {
        return failure(
                Reason.InternalError,
                "gave an answer that is not a report.",
                "Use a runner image of this release or the last.");
    }

    private ProblemException failure(Reason reason, String what, String remedy) {
        return new ProblemException(reason, "Pod " + driver.pod() + " " + what, remedy);
    }
}
