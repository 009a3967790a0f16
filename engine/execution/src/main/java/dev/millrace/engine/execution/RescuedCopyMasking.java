package dev.millrace.engine.execution;

import dev.millrace.connector.api.RescuedCover;
import dev.millrace.engine.flows.UpdateContext;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.model.TableProperties;
import dev.millrace.engine.planning.FlowFolders;
import dev.millrace.engine.table.UpdateStorage;
import dev.millrace.engine.table.masking.MaskedCopies;

/** Puts the declared policies over the copies of rescued values that flows have kept, whether or not those flows will run. */
final class RescuedCopyMasking {
    private RescuedCopyMasking() {}

    static void cover(UpdateContext context, UpdatePlan plan) {
        UpdateStorage storage = context.storage();
        MaskedCopies masks = storage.pending().copies();
        masks.expect(plan.graph().flows());
        for (FlowNode flow : plan.graph().flows()) {
            RescuedCover cover = masks.overRescued(flow);
            if (cover.hides() && !flow.query().sources().isEmpty()) {
                plan.target(flow.target().name())
                        .stored(context.spark())
                        .map(stored -> stored.property(TableProperties.GENERATION))
                        .filter(generation -> !generation.isEmpty())
                        .map(generation -> new FlowFolders(storage, generation).storage(flow.key()))
                        .ifPresent(flowStorage ->
                                flow.query().sources().forEach(source -> source.coverRescued(flowStorage, cover)));
            }
        }
    }
}
