package dev.millrace.runner.update;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.FlowState;
import dev.millrace.report.Problem;
import dev.millrace.report.Technique;
import dev.millrace.report.UpdateState;
import dev.millrace.runner.graph.FlowId;
import dev.millrace.runner.graph.FlowNode;
import dev.millrace.runner.graph.Rule;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.quality.Counts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An update's events in the shape of Lakeflow's event log. They hold no row values. */
final class EventRecords {
    private final UpdateRequest request;
    private final Map<FlowId, List<Rule>> rules = new HashMap<>();
    private final Map<FlowId, Counts> told = new HashMap<>();
    private final Set<FlowId> merging = new HashSet<>();
    private final List<Problem> problems = new ArrayList<>();

    EventRecords(UpdateRequest request) {
        this.request = request;
    }

    List<ObjectNode> of(Event event) {
        if (event instanceof Event.StateChanged changed) {
            ObjectNode record =
                    record("update_progress", null, event.describe(), object().put("state", upper(changed.state())));
            return List.of(
                    changed.state() == UpdateState.Failed
                            ? failed(
                                    record,
                                    problems.stream().map(Problem::toString).toList())
                            : record);
        } else if (event instanceof Event.Planned planned) {
            return planned.graph().tables().stream()
                    .flatMap(table -> table.flows().stream().map(flow -> definition(table, flow)))
                    .toList();
        } else if (event instanceof Event.FlowChanged changed) {
            ObjectNode record = record(
                    "flow_progress", changed.flow(), event.describe(), object().put("status", upper(changed.state())));
            return List.of(
                    changed.state() == FlowState.Failed
                            ? failed(record, List.of(String.valueOf(changed.message())))
                            : record);
        } else if (event instanceof Event.FlowProgressed progressed) {
            return List.of(progress(progressed));
        } else if (event instanceof Event.Failed failed) {
            problems.add(failed.problem());
        }
        return List.of();
    }

    private ObjectNode definition(TableNode table, FlowNode flow) {
        rules.put(flow.id(), table.rulesOf(flow));
        table.cdc().ifPresent(cdc -> merging.add(flow.id()));
        ObjectNode details = object().put(
                        table.definition().isSink() ? "output_sink" : "output_dataset",
                        flow.id().dataset())
                .put(
                        "flow_type",
                        table.cdc()
                                .map(cdc -> cdc.snapshots() ? "SNAPSHOT_CHANGE" : "CHANGE")
                                .orElse(table.isStreamingTable() ? "APPEND" : "MATERIALIZED_VIEW"))
                .put("once", flow.isOnce());
        ArrayNode inputs = details.putArray("input_datasets");
        flow.upstream().forEach(name -> inputs.addObject().put("name", name.dotted()));
        return record("flow_definition", flow.id(), flow.id().name() + " is defined.", details);
    }

    /** Readers add these up, so each has only what is new since the last. */
    private ObjectNode progress(Event.FlowProgressed event) {
        Counts last = Objects.requireNonNullElse(told.put(event.flow(), event.total()), Counts.NONE);
        Counts before = event.technique() == Technique.Recompute ? Counts.NONE : last;
        Function<String, Long> added = key -> event.total().get(key) - before.get(key);
        ObjectNode details = object().put("status", "RUNNING");
        if (merging.contains(event.flow())) {
            details.putObject("metrics")
                    .put("num_upserted_rows", added.apply(Counts.UPSERTED))
                    .put("num_deleted_rows", added.apply(Counts.DELETED));
        } else {
            details.putObject("metrics").put("num_output_rows", added.apply(Counts.OUTPUT));
        }
        ArrayNode expectations = details.putObject("data_quality")
                .put("dropped_records", added.apply(Counts.DROPPED))
                .putArray("expectations");
        for (Rule rule : rules.getOrDefault(event.flow(), List.of())) {
            expectations
                    .addObject()
                    .put("name", rule.name())
                    .put("dataset", rule.dataset().dotted())
                    .put("passed_records", added.apply(Counts.passed(rule)))
                    .put("failed_records", added.apply(Counts.failed(rule)));
        }
        return record("flow_progress", event.flow(), event.describe(), details).put("level", "METRICS");
    }

    private ObjectNode record(String type, @Nullable FlowId flow, String message, ObjectNode details) {
        ObjectNode record = object().put("id", UUID.randomUUID().toString())
                .put("timestamp", Reporter.now())
                .put("event_type", type)
                .put("message", message)
                .put("level", "INFO")
                .put("maturity_level", "STABLE");
        ObjectNode origin = record.putObject("origin")
                .put(
                        "pipeline_id",
                        request.pipeline().namespace() + "/"
                                + request.pipeline().name())
                .put("pipeline_name", request.pipeline().name())
                .put("update_id", request.id());
        if (flow != null) {
            origin.put("flow_name", flow.name()).put("dataset_name", flow.dataset());
        }
        record.putObject("details").set(type, details);
        return record;
    }

    private static ObjectNode failed(ObjectNode record, List<String> messages) {
        ArrayNode exceptions = record.put("level", "ERROR").putObject("error").putArray("exceptions");
        messages.forEach(message -> exceptions.addObject().put("message", message));
        return record;
    }

    private static ObjectNode object() {
        return Json.MAPPER.createObjectNode();
    }

    private static String upper(Enum<?> state) {
        return state.name().toUpperCase(Locale.ROOT);
    }
}
