package dev.millrace.operator.update;

import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.naming.Labels;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.reconciliation.Reconciliation;
import dev.millrace.operator.reconciliation.UpdateOutcomes;
import java.util.Comparator;
import java.util.List;

/** Which finished updates to delete. */
public final class History {
    private History() {}

    /** Never one that someone else made: Argo CD would make it again, and run its full refresh again. */
    public static List<PipelineUpdate> expired(Reconciliation reconciliation) {
        return reconciliation.queue().all().stream()
                .filter(update -> Updates.isFinal(update) && Labels.isManaged(update) && !update.isMarkedForDeletion())
                .sorted(Comparator.comparing(UpdateOutcomes::completionTime).reversed())
                .skip(reconciliation.spec().historyLimit())
                .filter(update -> update.getStatus().pendingNotifications.isEmpty())
                .toList();
    }
}
