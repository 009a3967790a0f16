package dev.millrace.runner.driver;

import dev.millrace.api.PipelineSpec;
import dev.millrace.protocol.Excerpt;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.PipelineBundle;
import dev.millrace.protocol.PipelineGraph;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.FlowReport;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.UpdateState;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A run that does only what a test tells it to. */
final class FakeRun implements Run {
    final UpdateRequest request;
    private final Runnable onProgress;
    private volatile Report report;

    /** Whether it ignores being canceled or failed, as a run that is stuck in storage would. */
    volatile boolean stuck;

    FakeRun(UpdateRequest request, Runnable onProgress) {
        this.request = request;
        this.onProgress = onProgress;
        this.report = Reports.initializing(request);
    }

    static UpdateRequest request(String id, boolean validateOnly, String storage) {
        PipelineSpec spec =
                Json.MAPPER.convertValue(Map.of("storage", Map.of("claimName", "lake")), PipelineSpec.class);
        var bundle = new PipelineBundle("shop", "orders", spec, Map.of(), Map.of(), Map.of(), List.of());
        return new UpdateRequest(
                id, 1, "Manual", "uid", storage, bundle, UpdateRequest.Selection.ALL, validateOnly, Map.of());
    }

    static Report report(UpdateState state, String message, List<FlowReport> flows, List<Problem> problems) {
        return new Report(state, "Manual", 1, null, message, null, null, flows, problems, List.of());
    }

    void enter(UpdateState state) {
        show(report(state, "", List.of(), List.of()));
    }

    private void show(Report next) {
        report = next;
        onProgress.run();
    }

    @Override
    public Report report() {
        return report;
    }

    @Override
    public Report await() {
        return report;
    }

    @Override
    public Optional<PipelineGraph> graph() {
        return Optional.of(new PipelineGraph(List.of())).filter(graph -> report.state() != UpdateState.Initializing);
    }

    @Override
    public List<Excerpt> excerpts() {
        return List.of(new Excerpt(Place.of("p.sql").atLine(1), 1, List.of("SELECT")));
    }

    @Override
    public void cancel() {
        if (!stuck && !report.state().isFinal()) {
            enter(UpdateState.Canceled);
        }
    }

    @Override
    public void fail(Problem problem) {
        if (!stuck && !report.state().isFinal()) {
            show(Reports.failed(report, problem));
        }
    }
}
