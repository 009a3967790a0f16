package dev.millrace.runner.update;

import dev.millrace.connector.RescuedCover;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.plan.FlowFolders;
import dev.millrace.runner.protection.MaskedCopies;
import dev.millrace.runner.storage.TableProperties;
import dev.millrace.runner.table.Writer;

/** Puts the declared policies over the copies of rescued values that flows have kept, whether or not those flows will run. */
final class EarlierCopies {
    private EarlierCopies() {}

    static void cover(UpdateContext context, UpdatePlan plan) {
        Writer writer = context.writer();
        MaskedCopies masks = writer.pending().copies();
        masks.expect(plan.graph().flows());
        for (FlowNode flow : plan.graph().flows()) {
            RescuedCover cover = masks.overRescued(flow);
            if (cover.hides() && !flow.query().sources().isEmpty()) {
                plan.target(flow.target().name())
                        .stored(context.spark())
                        .map(stored -> stored.property(TableProperties.GENERATION))
                        .filter(generation -> !generation.isEmpty())
                        .map(generation -> new FlowFolders(writer, generation).storage(flow.key())).ifPresent(storage -> flow.query().sources().forEach(source -> source.coverRescued(storage, cover)));
            }
        }
    }


}
