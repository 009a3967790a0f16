package dev.millrace.engine.execution;

import dev.millrace.api.CheckpointReset;
import dev.millrace.connector.api.Source;
import dev.millrace.engine.execution.repair.FlowNames;
import dev.millrace.engine.execution.repair.StartResolver;
import dev.millrace.engine.flows.UpdateContext;
import dev.millrace.engine.graph.FlowId;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.model.Findings;
import dev.millrace.engine.model.FlowDefinition;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.observability.UpdateEvent;
import dev.millrace.engine.planning.FlowFolders;
import dev.millrace.engine.table.StreamStart;
import dev.millrace.engine.table.Target;
import dev.millrace.report.Place;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The update's resetCheckpoints. */
final class CheckpointResets {
    private static final Place PLACE = Place.of("the checkpoints to reset");

    private final UpdateContext context;
    private final Map<TableName, Target> targets;
    private final Map<FlowId, Reset> resets = new LinkedHashMap<>();

    private record Reset(FlowNode flow, String from) {}

    /** Checks them, and has the validation plan these flows without their checkpoints. */
    CheckpointResets(UpdateContext context, Graph graph, Map<TableName, Target> targets, Findings findings) {
        this.context = context;
        this.targets = targets;
        for (CheckpointReset reset : context.request().selection().repairs().resetCheckpoints()) {
            findings.check(PLACE, () -> add(graph, reset));
        }
    }

    private void add(Graph graph, CheckpointReset reset) {
        List<FlowNode> streams = graph.flows().stream()
                .filter(flow -> flow.query().streams() && !flow.isOnce())
                .toList();
        List<FlowDefinition> definitions =
                streams.stream().map(FlowNode::definition).toList();
        FlowNode flow =
                streams.get(definitions.indexOf(FlowNames.find(definitions, reset.flow(), any -> true, "stream")));
        if (target(flow).stored(context.spark()).isEmpty()) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "The flow " + flow.key() + " has no checkpoint, since its table has not been made.",
                    "Say where it starts in the options of its source.");
        } else if (resets.put(flow.id(), new Reset(flow, reset.from())) != null) {
            throw new ProblemException(
                    Reason.DuplicateName, "The flow " + flow.key() + " is reset twice.", "Give it one start.");
        } else if (!isDone(flow)) {
            FlowFolders folders = new FlowFolders(
                    context.storage(), target(flow).state(context.spark()).generation());
            if (flow.query().sources().stream().anyMatch(Source::leavesNoCopy) && folders.hasStarted(flow.key())) {
                throw flow.definition()
                        .invalid(
                                "has in its checkpoint the only record of what it was sent, so a reset could repeat rows",
                                "If it is damaged, delete " + folders.checkpoint(flow.key()) + " first.");
            }
            start(flow, reset.from());
            context.storage().pending().restarts().add(flow.id());
        }
    }

    /** The checkpoint goes before the commit that numbers the batches anew. In between, the flow refuses to run. */
    void run() {
        resets.values().forEach(reset -> {
            FlowNode flow = reset.flow();
            if (!isDone(flow)) {
                StreamStart start = start(flow, reset.from());
                target(flow).settle(context.spark());
                new FlowFolders(
                                context.storage(),
                                target(flow).state(context.spark()).generation())
                        .forget(flow);
                target(flow).restart(context.spark(), flow, start);
            }
            context.events()
                    .accept(new UpdateEvent.Acted(
                            UpdateEvent.Acted.Action.RESET_CHECKPOINT,
                            flow.target().name(),
                            "The flow %s starts again, from %s."
                                    .formatted(flow.id().name(), reset.from())));
        });
        context.storage().pending().restarts().clear();
    }

    private boolean isDone(FlowNode flow) {
        return target(flow)
                .state(context.spark())
                .ledger()
                .wasRestartedBy(flow.key(), context.storage().update());
    }

    private StreamStart start(FlowNode flow, String from) {
        return new StartResolver(context.spark(), context.reads(), flow).all(from);
    }

    private Target target(FlowNode flow) {
        return Objects.requireNonNull(targets.get(flow.target().name()));
    }
}
