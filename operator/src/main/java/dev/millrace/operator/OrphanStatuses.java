package dev.millrace.operator;

import dev.millrace.api.Expectation;
import dev.millrace.api.ExpectationStatus;
import dev.millrace.api.Flow;
import dev.millrace.api.FlowStatus;
import dev.millrace.api.MemberStatus;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.StopCause;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.definition.ResourceHealth;
import dev.millrace.operator.reconciliation.Transitions;
import dev.millrace.operator.settings.Timing;
import dev.millrace.operator.status.SharedRuleStatuses;
import dev.millrace.operator.status.UpdateConditions;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.CustomResource;
import java.time.Instant;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a status to what no one reconciliation covers: Flows, Expectations and updates whose Pipeline does not exist, and
 * Expectations that select Pipelines. It reads the caches only, and writes only what differs.
 */
final class OrphanStatuses implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OrphanStatuses.class);

    private final Cluster cluster;
    private final SharedRuleStatuses shared;
    private final Timing timing;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    OrphanStatuses(Cluster cluster, SharedRuleStatuses shared, Timing timing) {
        this.shared = shared;
        this.cluster = cluster;
        this.timing = timing;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failures, and close() ends it.
    void start() {
        timer.scheduleWithFixedDelay(this::visit, 0, timing.poll().toMillis() / 2, TimeUnit.MILLISECONDS);
    }

    /** An exception would end the timer for good. */
    private void visit() {
        try {
            visit(Instant.now());
        } catch (RuntimeException e) {
            LOG.warn("The resources without a Pipeline were not visited", e);
        }
    }

    private void visit(Instant now) {
        cluster.wakeUnobserved();
        orphans(Flow.class, flow -> showWaiting(flow, new FlowStatus(), now));
        orphans(Expectation.class, expectation -> {
            if (expectation.getSpec().pipelineSelector() == null) {
                showWaiting(expectation, new ExpectationStatus(), now);
            } else {
                shared.show(expectation, now);
            }
        });
        shared.keepOnly(cluster.all(Expectation.class).toList());
        orphans(PipelineUpdate.class, update -> holdOrCancel(update, now));
    }

    private <T extends HasMetadata> void orphans(Class<T> type, Consumer<T> action) {
        cluster.all(type)
                .filter(member -> cluster.pipeline(Cluster.pipelineOf(member)).isEmpty())
                .forEach(member -> {
                    try {
                        action.accept(member);
                    } catch (RuntimeException e) {
                        LOG.info(
                                "The status of {} {} is left for the next visit: {}",
                                member.getKind(),
                                Names.of(member),
                                e.toString());
                    }
                });
    }

    /** They are Ready, so that a sync wave that comes before the Pipeline's does not block. */
    private <S extends MemberStatus> void showWaiting(CustomResource<?, S> member, S blank, Instant now) {
        blank.conditions = member.getStatus().conditions;
        ResourceHealth.ready("WaitingForPipeline", absence(member)).applyTo(blank, member, now);
        cluster.writeStatus(member, blank);
    }

    private void holdOrCancel(PipelineUpdate update, Instant now) {
        if (Updates.isFinal(update)) {
            return;
        }
        var status = Cluster.copy(update.getStatus());
        if (update.getSpec().cancel()) {
            Transitions.stopped(status, StopCause.Canceled, now);
        } else if (status.pipelineUID != null) {
            Transitions.stopped(status, StopCause.PipelineDeleted, now);
        } else {
            status.message = absence(update);
        }
        UpdateConditions.set(status, update, now);
        cluster.writeStatus(update, status);
    }

    private static String absence(HasMetadata member) {
        return "Pipeline " + Cluster.pipelineOf(member).getName() + " does not exist yet.";
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
