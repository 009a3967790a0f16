package dev.millrace.operator.status;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.api.Expectation;
import dev.millrace.api.Flow;
import dev.millrace.api.FlowStatus;
import dev.millrace.api.MemberStatus;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.operator.cluster.TextLimits;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.definition.ResourceHealth;
import dev.millrace.operator.reconciliation.Reconciliation;
import dev.millrace.operator.reconciliation.Transitions;
import dev.millrace.protocol.Report;
import dev.millrace.report.ExpectationReport;
import dev.millrace.report.FlowReport;
import dev.millrace.report.FlowState;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.CustomResource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** The status of Flows and Expectations, from the reports of their Pipeline's updates. */
public final class MemberStatuses {
    private final Cluster cluster;
    private final SharedRuleStatuses shared;

    public MemberStatuses(Cluster cluster, SharedRuleStatuses shared) {
        this.shared = shared;
        this.cluster = cluster;
    }

    /** Takes the whole report, since the update's own status may list only some flows. */
    public void record(Reconciliation reconciliation, PipelineUpdate update, Report report) {
        var flows = Updates.validates(update) ? List.<FlowReport>of() : report.flows();
        var byFlow = flows.stream().collect(Collectors.groupingBy(flow -> String.valueOf(flow.resource())));
        var byRule = flows.stream()
                .filter(flow -> flow.state() != FlowState.Excluded)
                .flatMap(flow -> flow.expectations().stream())
                .collect(Collectors.groupingBy(rule -> String.valueOf(rule.resource())));
        // A stream that still runs an earlier definition knows nothing of the errors in the present one.
        boolean applies = reconciliation.isCurrent(update.getStatus().definitionHash)
                && (report.state() == UpdateState.Running
                        || report.state() == UpdateState.Completed
                        || !report.problems().isEmpty());
        if (applies) {
            shared.record(
                    reconciliation.pipeline(),
                    byRule,
                    resource -> problemOf(resource, report).map(TextLimits::clip));
        }
        edit(reconciliation, Flow.class, (flow, status) -> {
            var own = byFlow.getOrDefault(key(flow), List.of()).stream().findFirst();
            own.ifPresent(counts -> {
                status.update = Names.of(update);
                status.state = counts.state();
                status.technique = counts.technique();
                status.outputRows = counts.outputRows();
                status.droppedRows = counts.droppedRows();
                status.quarantinedRows = counts.quarantinedRows();
                status.tiedEvents = counts.tiedEvents();
                status.rescuedRows = counts.rescuedRows();
                status.lateRows = counts.lateRows();
                status.filteredRows = counts.filteredRows();
            });
            if (applies) {
                status.problem = problemOf(key(flow), report)
                        .or(() -> own.flatMap(counts -> failure(counts, report)))
                        .map(TextLimits::clip)
                        .orElse(null);
            }
        });
        edit(reconciliation, Expectation.class, (expectation, status) -> {
            var rules = byRule.get(key(expectation));
            if (rules != null) {
                status.update = Names.of(update);
                status.passed =
                        rules.stream().mapToLong(ExpectationReport::passed).sum();
                status.failed =
                        rules.stream().mapToLong(ExpectationReport::failed).sum();
            }
            if (applies) {
                status.problem = problemOf(key(expectation), report)
                        .map(TextLimits::clip)
                        .orElse(null);
            }
        });
    }

    /** What holds without a report: new and edited members get a status, and no flow runs once its driver is gone. */
    public void show(Reconciliation reconciliation, Map<String, FlowStatus.Endpoint> endpoints) {
        var running = reconciliation.queue().open().stream()
                .filter(Updates::isOnDriver)
                .map(Names::of)
                .collect(Collectors.toSet());
        for (var flow : cluster.membersOf(Flow.class, reconciliation.pipeline())) {
            var endpoint = endpoints.get(Names.of(flow));
            boolean stopped =
                    Transitions.isUnfinished(flow.getStatus().state) && !running.contains(flow.getStatus().update);
            if (stopped || !Objects.equals(endpoint, flow.getStatus().endpoint)) {
                edit(reconciliation, flow, (same, status) -> {
                    status.state = stopped ? FlowState.Stopped : status.state;
                    status.endpoint = endpoint;
                });
            } else {
                showHealth(reconciliation, flow);
            }
        }
        cluster.membersOf(Expectation.class, reconciliation.pipeline())
                .forEach(expectation -> showHealth(reconciliation, expectation));
    }

    /** Every reconciliation comes here for every member, and nearly always finds nothing to do, so it looks before it copies. */
    private <S extends MemberStatus> void showHealth(Reconciliation reconciliation, CustomResource<?, S> member) {
        if (!health(member.getStatus()).isShownBy(member.getStatus(), member, reconciliation.now())) {
            edit(reconciliation, member, (same, status) -> {});
        }
    }

    private <S extends MemberStatus, T extends CustomResource<?, S>> void edit(
            Reconciliation reconciliation, Class<T> type, BiConsumer<T, S> change) {
        cluster.membersOf(type, reconciliation.pipeline()).forEach(member -> edit(reconciliation, member, change));
    }

    private <S extends MemberStatus, T extends CustomResource<?, S>> void edit(
            Reconciliation reconciliation, T member, BiConsumer<T, S> change) {
        S status = Cluster.copy(member.getStatus());
        if (status.observedGeneration != member.getMetadata().getGeneration()) {
            status.problem = null;
        }
        change.accept(member, status);
        health(status).applyTo(status, member, reconciliation.now());
        cluster.writeStatus(member, status);
        if (status.problem != null && !status.problem.equals(member.getStatus().problem)) {
            cluster.events().warning(member, status.problem.reason().name(), status.problem.toString());
        }
    }

    private static ResourceHealth health(MemberStatus status) {
        return Optional.ofNullable(status.problem)
                .or(() -> Optional.ofNullable(status instanceof FlowStatus flow ? flow.endpoint : null)
                        .map(FlowStatus.Endpoint::problem))
                .map(ResourceHealth::of)
                .orElseGet(() -> ResourceHealth.ready("Accepted", "No update has found an error in it."));
    }

    private static Optional<Problem> problemOf(String resource, Report report) {
        return report.problems().stream()
                .filter(problem -> problem.place() != null
                        && resource.equals(problem.place().resource()))
                .findFirst();
    }

    /** The error of a flow that failed may be placed elsewhere, as in the rule that it broke. */
    private static Optional<Problem> failure(FlowReport flow, Report report) {
        return flow.state() == FlowState.Failed
                ? Optional.of(new Problem(
                        report.problems().stream()
                                .map(Problem::reason)
                                .findFirst()
                                .orElse(Reason.FlowFailed),
                        requireNonNullElse(flow.message(), "The flow failed."),
                        "The update's status has more.",
                        null))
                : Optional.empty();
    }

    private static String key(HasMetadata member) {
        return member.getKind() + "/" + Names.of(member);
    }
}
