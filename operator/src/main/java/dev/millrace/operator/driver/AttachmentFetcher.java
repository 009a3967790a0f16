package dev.millrace.operator.driver;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.operator.attachment.AttachmentStore;
import dev.millrace.protocol.Attachment;
import dev.millrace.protocol.Report;
import dev.millrace.report.Problem;
import dev.millrace.report.UpdateState;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings one attempt's attachments from its driver to the store, one at a time and beside the link's own thread. */
final class AttachmentFetcher {
    private static final Logger LOG = LoggerFactory.getLogger(AttachmentFetcher.class);

    /** The most by which attachments delay the report that an update has ended. */
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private final DriverClient driver;
    private final AttachmentStore store;
    private final Pipeline pipeline;
    private final PipelineUpdate update;
    private final Executor threads;
    private CompletableFuture<Void> work = CompletableFuture.completedFuture(null);
    private boolean hasRun;
    private List<Problem> excerpted = List.of();

    AttachmentFetcher(
            DriverClient driver, AttachmentStore store, Pipeline pipeline, PipelineUpdate update, Executor threads) {
        this.driver = driver;
        this.store = store;
        this.pipeline = pipeline;
        this.update = update;
        this.threads = threads;
    }

    /** Waits only on a final report: once that is shown the driver goes, and its readers look for the attachments. */
    void follow(Report report) throws InterruptedException {
        boolean ended = report.state().isFinal();
        if (!report.problems().isEmpty() && !report.problems().equals(excerpted) && (ended || work.isDone())) {
            excerpted = report.problems();
            enqueue(() -> fetch(Attachment.EXCERPTS, update)
                    .filter(excerpts -> !excerpts.isEmpty())
                    .ifPresent(excerpts -> store.keep(Attachment.EXCERPTS, pipeline, update, excerpts)));
        }
        // A completed update may know more columns. A stopped stream must not undo the graph of its successor's
        // validation.
        if (report.state() == UpdateState.Completed || (!hasRun && (ended || report.state() == UpdateState.Running))) {
            hasRun = true;
            enqueue(() -> fetch(Attachment.GRAPH, pipeline)
                    .ifPresent(graph -> store.keep(Attachment.GRAPH, pipeline, pipeline, graph)));
        }
        if (ended) {
            try {
                work.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
            } catch (ExecutionException | TimeoutException e) {
                LOG.info("The update in pod {} ends without its attachments: {}", driver.pod(), e.toString());
            }
        }
    }

    private void enqueue(Runnable step) {
        work = work.exceptionally(failure -> null).thenRunAsync(step, threads);
    }

    private <T> Optional<T> fetch(Attachment<T> attachment, HasMetadata owner) {
        try {
            return driver.attachment(update.getMetadata().getUid(), attachment);
        } catch (JsonProcessingException e) {
            store.reportLoss(
                    attachment,
                    owner,
                    "The answer of pod %s is malformed or over %d MiB. Use a runner image of this release, or split the Pipeline."
                            .formatted(driver.pod(), Attachment.MAX_BYTES >> 20));
        } catch (IOException e) {
            LOG.info("Pod {} did not give its {}: {}", driver.pod(), attachment.name(), e.toString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return Optional.empty();
    }
}
