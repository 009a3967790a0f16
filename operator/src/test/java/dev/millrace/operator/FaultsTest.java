package dev.millrace.operator;

import static dev.millrace.api.Condition.READY;
import static dev.millrace.api.Condition.RECONCILING;
import static dev.millrace.api.Condition.STALLED;
import static dev.millrace.operator.Reports.flow;
import static dev.millrace.operator.Reports.rule;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.api.Condition;
import dev.millrace.api.Pipeline;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.protocol.DriverApi;
import dev.millrace.protocol.DriverSettings;
import dev.millrace.protocol.Json;
import dev.millrace.report.FlowReport;
import dev.millrace.report.FlowState;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.EventListBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Faults of pods, nodes and quotas. */
@Tag("integration")
class FaultsTest extends OperatorCase {
    static final String NO_IMAGE =
            "{phase: Pending, containerStatuses: [{name: spark, image: 'no-such:tag', state: {waiting: {reason: ImagePullBackOff}}}]}";

    @Test
    void retriesByItselfOnceALingeringDriverIsGone() {
        apply("");
        kubelet.linger(pod(1));
        driver.onShutdown = () -> {};
        run(1).fail(Reason.StorageUnavailable);
        awaitState("shop-1", UpdateState.Queued);
        steadily(() -> assertThat(kubelet.created).hasSize(1));

        kubelet.exit(pod(1), 0, null);

        assertThat(run(2).request.attempt()).isEqualTo(2);
    }

    static Stream<Arguments> podsThatCannotStart() {
        return Stream.of(
                arguments(NO_IMAGE, "ImageUnavailable", "no-such:tag"),
                arguments(
                        "{phase: Pending, conditions: [{type: PodScheduled, status: 'False', message: persistentvolumeclaim lake not found}]}",
                        "Unschedulable",
                        "lake not found"),
                arguments(
                        "{phase: Pending, containerStatuses: [{name: spark, state: {waiting: {reason: CreateContainerConfigError, message: secret s3 not found}}}]}",
                        "PodNotStarted",
                        "secret s3"));
    }

    @ParameterizedTest
    @MethodSource("podsThatCannotStart")
    void namesWhyAPodCannotStartEndsAtTheDeadlineAndRecovers(String podStatus, String reason, String cause) {
        kubelet.startsPods = false;
        apply("retries: {update: 0}");
        kubelet.setStatus(pod(1), podStatus);
        assertThat(awaitCondition(RECONCILING, reason)).contains(cause);

        edit("compute", "{startTimeout: 1s}");
        awaitCondition(STALLED, reason);
        eventually(() -> assertThat(pods()).isEmpty());

        kubelet.startsPods = true;
        edit("compute", "{image: 'corrected:1'}");
        run(1).complete();
        awaitCondition(READY, "UpToDate");
    }

    @Test
    void namesAVolumeThatCannotBeMountedAndTakesACorrectionAtOnce() {
        var mount = new EventBuilder()
                .withReason("FailedMount")
                .withMessage("secret \"certs\" not found")
                .build();
        api.interceptor = call -> call.is("GET", "/events")
                ? ApiServer.answer(200, new EventListBuilder().withItems(mount).build())
                : null;
        kubelet.startsPods = false;
        apply("volumes: [{name: certs, secret: {secretName: certs}}]");
        kubelet.schedule(pod(1));
        assertThat(awaitCondition(RECONCILING, "PodNotStarted")).contains("secret \"certs\" not found");

        kubelet.startsPods = true;
        edit("volumes", "[]");
        run(1).complete();
        assertThat(awaitState("shop-1", UpdateState.Completed).failures).isZero();
    }

    @Test
    void namesEvictionsAndLackOfMemoryAndRetries() {
        apply("");
        run(1).run();
        kubelet.setStatus(pod(1), "{phase: Failed, reason: Evicted, message: The node was low on disk}");
        run(2).run();
        kubelet.setStatus(
                pod(2),
                "{phase: Failed, containerStatuses: [{name: spark, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}");
        run(3).run();
        kubelet.exit(pod(3), DriverApi.EXIT_OUT_OF_HEAP, null);
        run(4).complete();

        awaitCondition(READY, "UpToDate");
        assertThat(events("PipelineUpdate"))
                .anyMatch(event -> event.startsWith("Evicted") && event.contains("low on disk"));
        assertThat(events("PipelineUpdate"))
                .filteredOn(event -> event.startsWith("OutOfMemory"))
                .hasSize(2);
    }

    @Test
    void removesTheExecutorsOfAFailedDriverThatIsKept() {
        apply("retries: {update: 0}, compute: {executors: {min: 1}}");
        run(1).run();
        var executor = Manifests.read(
                        pod(1).getSpec().getContainers().get(0).getEnv().stream()
                                .filter(variable -> variable.getName().equals(DriverApi.SETTINGS))
                                .findFirst()
                                .orElseThrow()
                                .getValue(),
                        DriverSettings.class)
                .executors()
                .template();
        executor.getMetadata().setName("executor-1");
        create(executor);
        steadily(() -> assertThat(pods()).hasSize(2));

        kubelet.exit(pod(1), 1, null);

        awaitCondition(STALLED, "DriverLost");
        steadily(() -> assertThat(pods()).extracting(Names::of).containsExactly(Names.of(pod(1))));
    }

    @Test
    void startsNoSecondDriverWhileOneIsStuckOnALostNode() {
        apply("mode: Continuous");
        run(1).run();
        kubelet.linger(pod(1));
        driver.onShutdown = () -> {};
        client.resource(pod(1)).delete();

        assertThat(awaitCondition(STALLED, "DriverStuck"))
                .contains("kubectl delete pod --force -n sales " + Names.of(pod(1)));
        steadily(() -> assertThat(kubelet.created).hasSize(1));

        kubelet.release(pod(1));
        run(2).run();
        awaitCondition(READY, "Running");
    }

    @Test
    void replacesADriverThatStopsAnswering() {
        apply("");
        run(1).silent = true;
        assertThat(run(2).request.attempt()).isEqualTo(2);
        assertThat(events("PipelineUpdate")).anyMatch(event -> event.startsWith("DriverUnreachable"));
    }

    @Test
    void believesTheResultOfADriverThatIsKilledAfterFinishing() {
        apply("");
        var run = run(1);
        operator.close();
        ObjectNode lastWords =
                Json.MAPPER.valueToTree(Reports.of(UpdateState.Completed, flow("orders", FlowState.Completed, 3)));
        kubelet.exit(pod(1), 143, lastWords.put("id", run.request.id()));

        start(settings(IMAGE, 0, Set.of()));

        assertThat(awaitState("shop-1", UpdateState.Completed))
                .extracting("attempt", "outputRows")
                .containsExactly(1, 3L);
    }

    @Test
    void waitsForAQuotaWithoutADeadlineAndResumesWithNoEdit() throws InterruptedException {
        api.interceptor = call -> call.is("POST", "/pods")
                ? ApiServer.refusal(403, "pods \"p\" is forbidden: exceeded quota: team, requested: memory=2Gi")
                : null;
        apply("retries: {update: 0}, compute: {startTimeout: 1s}");
        assertThat(awaitCondition(RECONCILING, "QuotaExceeded")).contains("exceeded quota: team");
        Thread.sleep(1200);
        edit("compute/startTimeout", "10m");
        awaitCondition(RECONCILING, "QuotaExceeded");

        api.interceptor = call -> null;
        var executors =
                new Problem(Reason.ExecutorsUnavailable, "The quota team refuses executors.", "Raise it.", null);
        run(1).say(Reports.with(UpdateState.Running, List.of(), List.of(executors)));
        assertThat(awaitCondition(RECONCILING, "ExecutorsUnavailable")).contains("quota team");

        run(1).complete();
        assertThat(awaitState("shop-1", UpdateState.Completed).attempt).isEqualTo(1);
    }

    @Test
    void givesUpOnAPodThatIsRefused() {
        api.interceptor = call -> call.is("POST", "/pods")
                ? ApiServer.refusal(403, "serviceaccount \"millrace-driver\" not found")
                : null;
        apply("retries: {update: 0}, compute: {startTimeout: 1s, executors: {min: 1}}");
        assertThat(awaitCondition(STALLED, "PodRefused")).contains("pipelineNamespaces");

        api.interceptor =
                call -> call.is("POST", "/pods") ? ApiServer.refusal(422, "volumeMounts[0].name: Not found") : null;
        edit("volumeMounts", "[{name: missing, mountPath: /in}]");
        assertThat(awaitCondition(STALLED, "InvalidDefinition")).contains("volumeMounts[0].name");
    }

    @Test
    void keepsItsStatusSmallWhateverTheDriverSays() {
        apply("");
        var flows = IntStream.range(0, 500)
                .mapToObj(n -> flow(
                        "flow_" + n,
                        n == 499 ? FlowState.Failed : FlowState.Completed,
                        1,
                        rule("first", 1, 0),
                        rule("second", 1, 0)))
                .toArray(FlowReport[]::new);
        run(1).say(Reports.failed(new Problem(Reason.InvalidQuery, "é".repeat(1 << 20), "Mend it.", null), flows));

        var status = awaitState("shop-1", UpdateState.Failed);
        awaitCondition(STALLED, "InvalidQuery");
        assertThat(List.of(status, status()))
                .allSatisfy(written -> assertThat(Json.MAPPER.writeValueAsBytes(written).length)
                        .isLessThan(128 << 10));
        assertThat(status.flows.get(0).name()).isEqualTo("flow_499");
        assertThat(status.flows.size() + status.omittedFlows).isEqualTo(500);
        assertThat(status.outputRows).isEqualTo(500);
    }

    @Test
    void queuesPipelinesBeyondTheLimitAcrossARestart() {
        var limited = settings(IMAGE, 5, Set.of());
        restart(limited);
        IntStream.range(0, 40).forEach(n -> create(Manifests.pipeline("p" + n, "")));
        run(5);
        eventually(() -> assertThat(updates())
                .filteredOn(update -> update.getStatus().message.contains("maxConcurrentUpdates"))
                .hasSize(35)
                .as("no deadline runs in the queue")
                .allMatch(update -> update.getStatus().startTime == null && update.getStatus().attempt == 0));
        restart(limited);
        steadily(() -> assertThat(kubelet.created).hasSize(5));

        for (int n = 1; n <= 40; n++) {
            var run = run(n);
            assertThat(driver.runs).hasSizeLessThanOrEqualTo(n + 4);
            run.complete();
        }
        eventually(() -> assertThat(updates())
                .hasSize(40)
                .allMatch(update -> update.getStatus().holds(Condition.COMPLETE)));
    }

    @Test
    void writesNoSpecAndPassesOnNoTrackingMark() {
        var tracked = Manifests.pipeline("shop", "deletionPolicy: Delete");
        tracked.getMetadata().setLabels(Map.of("app.kubernetes.io/instance", "argo-app"));
        tracked.getMetadata().setAnnotations(Map.of("argocd.argoproj.io/tracking-id", "argo-app:shop"));
        create(tracked);
        run(1).complete();
        awaitCondition(READY, "UpToDate");

        var children = Stream.of(
                        kubelet.created,
                        updates(),
                        client.secrets().inNamespace(NAMESPACE).list().getItems(),
                        client.configMaps().inNamespace(NAMESPACE).list().getItems())
                .<HasMetadata>flatMap(List::stream);
        assertThat(children)
                .hasSize(4)
                .noneMatch(child -> child.getMetadata().toString().contains("argo-app"));
        assertThat(resource(Pipeline.class, "shop").require().getMetadata().getGeneration())
                .isEqualTo(1);
    }
}
