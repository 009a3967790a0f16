package dev.millrace.operator.reconciliation;

import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineSpec;
import dev.millrace.api.PipelineStatus;
import dev.millrace.operator.cluster.ReconcileTimer;
import dev.millrace.operator.definition.Definition;
import dev.millrace.report.UpdateState;
import io.fabric8.kubernetes.api.model.Pod;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one reconciliation of a Pipeline works with.
 *
 * @param status the Pipeline's next status, which the steps edit
 * @param pods as cached when it began
 */
public record Reconciliation(
        Pipeline pipeline,
        PipelineStatus status,
        Definition definition,
        UpdateQueue queue,
        List<Pod> pods,
        ReconcileTimer timer) {
    public PipelineSpec spec() {
        return pipeline.getSpec();
    }

    public Instant now() {
        return timer.now();
    }

    public ResourceID id() {
        return ResourceID.fromResource(pipeline);
    }

    public boolean isCurrent(@Nullable String definitionHash) {
        return definition.hash().equals(definitionHash);
    }

    /** The last validation, if it was of the present definition. */
    public Optional<PipelineStatus.Outcome> validation() {
        return Optional.ofNullable(status.lastValidation).filter(outcome -> isCurrent(outcome.definitionHash()));
    }

    public boolean isValidated() {
        return validation()
                .filter(outcome -> outcome.state() == UpdateState.Completed && outcome.reason() == null)
                .isPresent();
    }
}
