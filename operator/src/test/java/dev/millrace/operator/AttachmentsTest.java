package dev.millrace.operator;

import static dev.millrace.api.Condition.READY;
import static dev.millrace.protocol.Attachment.EXCERPTS;
import static dev.millrace.protocol.Attachment.GRAPH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.naming.Labels;
import dev.millrace.protocol.Attachment;
import dev.millrace.protocol.Excerpt;
import dev.millrace.protocol.PipelineGraph;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class AttachmentsTest extends OperatorCase {
    private static final Place PLACE = new Place("a.sql", 2, null);
    private static final Problem PROBLEM = new Problem(Reason.InvalidQuery, "No column x.", "Use y.", PLACE);
    private static final List<Excerpt> LINES = List.of(new Excerpt(PLACE, 1, List.of("SELECT", "x")));

    @Test
    void keepsTheGraphWhileItRunsAndWritesItOnlyWhenItDiffers() {
        apply("");
        run(1).attach(GRAPH, graph("orders"));
        run(1).attach(EXCERPTS, LINES);
        run(1).run();
        eventually(() -> assertThat(kept(GRAPH, shop())).isEqualTo(graph("orders")));
        run(1).complete();
        awaitCondition(READY, "UpToDate");
        assertThat(configMap(EXCERPTS, owner("shop-1"))).isNull();

        api.calls.clear();
        complete(2, "same", graph("orders"));
        assertThat(api.calls).noneMatch(call -> call.is("PUT", "/configmaps"));

        complete(3, "other", graph("sales"));
        assertThat(kept(GRAPH, shop())).isEqualTo(graph("sales"));

        complete(4, "older-runner", null);
        assertThat(kept(GRAPH, shop())).isEqualTo(graph("sales"));
        assertThat(events("Pipeline")).noneMatch(event -> event.startsWith("AttachmentNotKept"));
        eventually(() -> assertThat(pods()).isEmpty());
        steadily(() -> {
            var calls = List.copyOf(api.calls);
            api.calls.clear();
            assertThat(calls).isEmpty();
        });
        assertThat(updates()).hasSize(4);
    }

    @Test
    void hasKeptBothWhenAnUpdateShowsAsFailed() {
        apply("");
        run(1).attach(GRAPH, graph("orders"));
        run(1).attach(EXCERPTS, LINES);
        run(1).say(Reports.failed(PROBLEM));
        awaitState("shop-1", UpdateState.Failed);

        assertThat(kept(EXCERPTS, owner("shop-1"))).isEqualTo(LINES);
        assertThat(kept(GRAPH, shop())).isEqualTo(graph("orders"));
    }

    @Test
    void keepsTheExcerptsOfAStreamThatGoesOnAndNotTheGraphOfOneThatStops() {
        apply("mode: Continuous");
        run(1).attach(GRAPH, graph("old"));
        run(1).attach(EXCERPTS, LINES);
        run(1).say(Reports.with(UpdateState.Running, List.of(PROBLEM), List.of()));
        eventually(() -> assertThat(kept(EXCERPTS, owner("shop-1"))).isEqualTo(LINES));

        editSql("v2");
        run(2).attach(GRAPH, graph("new"));
        run(2).complete();
        awaitState("shop-1", UpdateState.Canceled);

        assertThat(kept(GRAPH, shop())).isEqualTo(graph("new"));
    }

    @Test
    void completesUpdatesWhoseGraphCannotBeKept() {
        apply("");
        run(1).attach(GRAPH, graph("first"));
        run(1).complete();
        awaitCondition(READY, "UpToDate");

        complete(2, "long", graph("x".repeat(Attachment.MAX_BYTES)));
        var noise = new byte[1_200_000];
        new Random(1).nextBytes(noise);
        complete(3, "dense", graph(Base64.getEncoder().encodeToString(noise)));
        api.interceptor = call -> call.is("PUT", "/configmaps") ? ApiServer.refusal(403, "not here") : null;
        complete(4, "refused", graph("second"));

        eventually(() -> assertThat(events("Pipeline"))
                .filteredOn(event -> event.startsWith("AttachmentNotKept"))
                .satisfiesExactlyInAnyOrder(
                        event -> assertThat(event).contains("over 16 MiB"),
                        event -> assertThat(event).contains("over 1 MiB"),
                        event -> assertThat(event).contains("not here.")));
        assertThat(kept(GRAPH, shop())).isEqualTo(graph("first"));
    }

    @Test
    void goesOnWhenTheDriverNeverGivesItsGraph() {
        var never = new CompletableFuture<Object>();
        apply("");
        run(1).attachments.put(GRAPH.name(), never::join);
        run(1).run();
        awaitState("shop-1", UpdateState.Running);
        run(1).complete();

        assertThat(awaitState("shop-1", UpdateState.Completed).attempt).isEqualTo(1);
        never.complete(null);
    }

    private void complete(int run, String name, PipelineGraph graph) {
        request(name, "refresh: []");
        run(run).attach(GRAPH, graph);
        run(run).complete();
        assertThat(awaitState(name, UpdateState.Completed).attempt).isEqualTo(1);
    }

    private <T> T kept(Attachment<T> attachment, HasMetadata owner) {
        var configMap = configMap(attachment, owner);
        assertThat(configMap).isNotNull().matches(found -> Labels.isOwnedBy(found, owner));
        return attachment.fromBinaryData(configMap.getBinaryData());
    }

    private ConfigMap configMap(Attachment<?> attachment, HasMetadata owner) {
        return resource(ConfigMap.class, attachment.configMapName(owner)).get();
    }

    private Pipeline shop() {
        return resource(Pipeline.class, "shop").require();
    }

    private PipelineUpdate owner(String update) {
        return resource(PipelineUpdate.class, update).require();
    }

    private static PipelineGraph graph(String dataset) {
        return new PipelineGraph(List.of(new PipelineGraph.Dataset(
                dataset, PipelineGraph.Kind.StreamingTable, null, PLACE, List.of(), List.of(), List.of())));
    }
}
