package dev.millrace.engine.observability;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.engine.graph.FlowId;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.observability.eventlog.EventLog;
import dev.millrace.engine.table.UpdateStorage;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.FlowState;
import dev.millrace.report.Problem;
import dev.millrace.report.Technique;
import dev.millrace.report.UpdateState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Feeds an update's events to its pipeline's event log. An event is stored before anyone else is told of it. */
final class EventLogFeed implements Consumer<UpdateEvent> {
    private final EventRecords records;
    private final List<ObjectNode> early = new ArrayList<>();
    private final Set<FlowId> idle = new HashSet<>();
    private Graph graph = new Graph(List.of(), List.of());
    private boolean runsFlows;
    private @Nullable UpdateStorage storage;
    private @Nullable EventLog log;

    EventLogFeed(UpdateRequest request) {
        this.records = new EventRecords(request, true);
    }

    /** Call it once the storage is known to be of our format. Without this nothing is written. */
    synchronized void open(UpdateStorage storage, Consumer<Problem> warnings) {
        this.storage = storage;
        log = new EventLog(storage.catalogs().main(), storage.folder(), warnings);
        early.forEach(log::add);
        early.clear();
        log.store();
    }

    /** Logs the commits of the tables, those of a killed update included. An update in which no flow runs does not call it. */
    synchronized void follow(Graph planned, UpdateStorage storage) {
        know(planned, storage);
        runsFlows = true;
        planned.tables().forEach(table -> lookAt(table.name().dotted()));
    }

    @Override
    public synchronized void accept(UpdateEvent event) {
        List<ObjectNode> added = records.of(event);
        if (log == null) {
            early.addAll(added);
            return;
        }
        added.forEach(log::add);
        boolean mayWait = false;
        if (event instanceof UpdateEvent.Planned planned) {
            graph = planned.graph();
        } else if (event instanceof UpdateEvent.StateChanged changed && changed.state() == UpdateState.Running) {
            know(graph, Objects.requireNonNull(storage));
            log.start();
        } else if (event instanceof UpdateEvent.FlowProgressed progressed) {
            lookAt(progressed.flow().dataset());
            mayWait = progressed.technique() == Technique.NoOp;
            if (mayWait) {
                idle.add(progressed.flow());
            }
        } else if (event instanceof UpdateEvent.FlowChanged changed) {
            lookAt(changed.flow().dataset());
            mayWait = !runsFlows || (idle.remove(changed.flow()) && changed.state() == FlowState.Completed);
        }
        // That a flow had nothing to do goes with the next write, or an update would cost requests for what has not
        // changed.
        if (!added.isEmpty() && !mayWait) {
            log.store();
        }
    }

    private void know(Graph planned, UpdateStorage storage) {
        for (TableNode table : planned.tables()) {
            Objects.requireNonNull(log)
                    .follow(new EventLog.Followed(
                            table.name().dotted(),
                            storage.locate(table.definition()),
                            commit -> records.batch(table, commit)));
        }
    }

    private void lookAt(String dataset) {
        if (runsFlows) {
            Objects.requireNonNull(log).lookAt(dataset);
        }
    }

    /** It takes no lock, since a failure to write comes back as an event. */
    void close() {
        if (log != null) {
            log.close();
        }
    }
}
