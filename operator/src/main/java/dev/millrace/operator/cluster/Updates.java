package dev.millrace.operator.cluster;

import dev.millrace.api.PipelineSpec;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.naming.Labels;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.UpdateState;

/** Questions about one PipelineUpdate. */
public final class Updates {
    private static final String MANUAL = "Manual";

    private Updates() {}

    public static String cause(PipelineUpdate update) {
        String cause = Labels.annotation(update, Labels.CAUSE);
        return cause.matches("[A-Za-z]{1,32}") ? cause : MANUAL;
    }

    public static boolean isManual(PipelineUpdate update) {
        return cause(update).equals(MANUAL);
    }

    public static boolean isFinal(PipelineUpdate update) {
        return update.getStatus().state.isFinal();
    }

    public static boolean isQueued(PipelineUpdate update) {
        return update.getStatus().state == UpdateState.Queued;
    }

    /** Whether a driver has been given its present attempt, or is about to be. */
    public static boolean isOnDriver(PipelineUpdate update) {
        return !isFinal(update) && !isQueued(update) && update.getStatus().state != UpdateState.WaitingForResources;
    }

    public static boolean isPinned(PipelineUpdate update) {
        return update.getStatus().definitionHash != null;
    }

    public static boolean isCanceled(PipelineUpdate update) {
        return update.getSpec().cancel() || update.isMarkedForDeletion();
    }

    public static boolean validates(PipelineUpdate update) {
        return update.getSpec().validateOnly();
    }

    public static boolean refreshesFully(PipelineUpdate update) {
        return update.getSpec().fullRefreshAll()
                || !update.getSpec().fullRefresh().isEmpty();
    }

    /** Whether it takes the definition as it stands: all datasets, and no configuration of its own. */
    public static boolean isWhole(PipelineUpdate update) {
        var spec = update.getSpec();
        return spec.refresh().isEmpty()
                && spec.fullRefresh().isEmpty()
                && spec.backfill().isEmpty()
                && spec.configuration().isEmpty();
    }

    /** Whether it is whole and asks for nothing more, so that another update could stand in for it. */
    public static boolean isRoutine(PipelineUpdate update) {
        return isWhole(update) && UpdateRequest.Selection.of(update.getSpec()).equals(UpdateRequest.Selection.ALL);
    }

    /** Whether it brings everything up to date, and so does the work of any update that the operator would make. */
    public static boolean runsWhole(PipelineUpdate update) {
        return isWhole(update) && !validates(update);
    }

    public static boolean runsContinuously(PipelineUpdate update, PipelineSpec pipeline) {
        return pipeline.mode() == PipelineSpec.Mode.Continuous
                && !validates(update)
                && UpdateRequest.Selection.of(update.getSpec()).equals(UpdateRequest.Selection.ALL);
    }

    /** A continuous update that has taken its definition. It is one between attempts too. */
    public static boolean isStream(PipelineUpdate update) {
        return update.getStatus().continuous && isPinned(update) && !isFinal(update);
    }

    public static String nextPod(PipelineUpdate update) {
        return Names.driver(update, update.getStatus().attempt + 1);
    }
}
