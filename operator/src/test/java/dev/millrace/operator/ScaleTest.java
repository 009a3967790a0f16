package dev.millrace.operator;

import static dev.millrace.api.Condition.RECONCILING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Flow;
import dev.millrace.api.Pipeline;
import dev.millrace.kubernetes.naming.Labels;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.Serialization;
import dev.millrace.report.UpdateState;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodListBuilder;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.WebSocketListener;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What keeps a Pipeline cheap when there are thousands, and that the savings never let two drivers run. */
@Tag("integration")
class ScaleTest extends OperatorCase {
    private static final String POD_LIST = "/namespaces/" + NAMESPACE + "/pods?labelSelector";

    @BeforeEach
    void leavePodsUnscheduled() {
        kubelet.startsPods = false;
    }

    @Test
    void listsTheNamespacesPodsOnceForAllItsPipelines() {
        for (int i = 1; i <= 3; i++) {
            create(Manifests.pipeline("shop" + i, ""));
            pod(i);
        }

        assertThat(api.calls).filteredOn(call -> call.is("GET", POD_LIST)).hasSize(1);
    }

    @Test
    void waitsForAnEarlierLeadersDriverThatTheWatchHasNotDelivered() {
        restartWithSilentPodWatch();
        var earlier = create(driverPod("earlier"));
        apply("");
        awaitWaitingFor("shop-1", earlier);

        client.resource(earlier).delete();
        edit("historyLimit", "3");

        assertThat(Names.of(pod(2))).startsWith("shop-1-");
    }

    @Test
    void findsThatDriverOnALaterPageOfTheList() {
        restartWithSilentPodWatch();
        var earlier = create(driverPod("earlier"));
        var firstPage = new PodListBuilder()
                .withNewMetadata()
                .withContinue("second")
                .endMetadata()
                .build();
        api.interceptor = call -> call.is("GET", "/pods?") && !call.path().contains("continue=second")
                ? ApiServer.answer(200, firstPage)
                : null;

        apply("");

        awaitWaitingFor("shop-1", earlier);
    }

    @Test
    void waitsForADeletedNamesakesDriverThatTheWatchHasNotDelivered() {
        restartWithSilentPodWatch();
        apply("");
        pod(1);
        awaitState("shop-1", UpdateState.WaitingForResources);
        resource(Pipeline.class, "shop").delete();
        eventually(() -> assertThat(metrics()).doesNotContain("millrace_"));

        apply("");

        awaitWaitingFor("shop-2", pod(1));
    }

    @Test
    void asksNothingWhileAPodWaitsForANode() {
        apply("");
        awaitCondition(RECONCILING, "WaitingForResources");

        steadily(() -> assertThat(api.calls).noneMatch(call -> call.is("GET", "/events")));
    }

    @Test
    void writesANewPipelinesStatusFirstWhenItHasAnUpdate() {
        apply("");
        pod(1);

        assertThat(api.calls)
                .filteredOn(call -> call.is("POST", "/pipelineupdates") || call.is("PATCH", "/pipelines/shop/status"))
                .extracting(ApiServer.Call::method)
                .startsWith("POST", "PATCH");
    }

    @Test
    void keepsNoManagedFields() {
        var flow = Serialization.create().unmarshal("""
                {"apiVersion": "millrace.dev/v1alpha1", "kind": "Flow",
                 "metadata": {"name": "orders", "managedFields": [{"manager": "kubectl", "fieldsV1": {"f:spec": {}}}]}}
                """, Flow.class);

        assertThat(Names.of(flow)).isEqualTo("orders");
        assertThat(flow.getMetadata().getManagedFields()).isEmpty();
        assertThat(flow.getMetadata().getAdditionalProperties()).isEmpty();
    }

    private void restartWithSilentPodWatch() {
        operator.close();
        api.calls.clear();
        api.interceptor =
                call -> isPodWatch(call) ? new MockResponse().withWebSocketUpgrade(new WebSocketListener() {}) : null;
        start(settings(IMAGE, 0, Set.of()));
        assertThat(api.calls).anyMatch(ScaleTest::isPodWatch);
    }

    private static boolean isPodWatch(ApiServer.Call call) {
        return call.is("GET", "/pods?") && call.path().contains("watch=true");
    }

    private void awaitWaitingFor(String update, Pod pod) {
        eventually(() -> assertThat(updates()).extracting(Names::of).contains(update));
        eventually(() -> assertThat(update(update).message).isEqualTo("Waiting for pod " + Names.of(pod) + " to end."));
        steadily(() -> assertThat(kubelet.created).hasSize(1));
    }

    private static Pod driverPod(String name) {
        return new PodBuilder()
                .withNewMetadata()
                .withName(name)
                .addToLabels(Labels.PIPELINE, "shop")
                .addToLabels(Labels.ROLE, "driver")
                .addToAnnotations(Labels.PIPELINE, "shop")
                .endMetadata()
                .build();
    }
}
