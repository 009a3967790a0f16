package dev.millrace.operator;

import static dev.millrace.api.Condition.READY;
import static dev.millrace.api.Condition.STALLED;
import static dev.millrace.operator.Reports.flow;
import static dev.millrace.operator.Reports.rule;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.millrace.api.Flow;
import dev.millrace.api.Pipeline;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.report.FlowState;
import dev.millrace.report.UpdateState;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Faults of the operator itself, and of its connection. */
@Tag("integration")
class OperatorFaultsTest extends OperatorCase {
    /** Each operator gets one write through before it dies, so every gap between two writes sees a restart. */
    @Test
    void completesAnUpdateWhenItDiesAfterEveryWrite() {
        var spent = ConcurrentHashMap.<String>newKeySet();
        var created = ConcurrentHashMap.<String>newKeySet();
        var lives = new AtomicInteger();
        api.interceptor = call -> {
            if (spent.contains(call.caller())) {
                return ApiServer.refusal(503, "this operator is dead");
            }
            if (call.writes() && !call.path().contains("/events") && !isRepeat(call, created)) {
                spent.add(call.caller());
            }
            return null;
        };
        applyFlow("orders");
        apply("deletionPolicy: Delete");

        while (!status().holds(READY) || !pods().isEmpty()) {
            eventually(() -> {
                driver.runs.forEach(run -> run.complete(flow("orders", FlowState.Completed, 3)));
                assertThat(spent.size() > lives.get() || (status().holds(READY) && pods().isEmpty()))
                        .isTrue();
            });
            lives.set(spent.size());
            restart();
        }

        assertThat(lives).hasValueGreaterThan(10);
        assertThat(updates())
                .extracting(Names::of, update -> update.getStatus().attempt)
                .containsExactly(tuple("shop-1", 1));
        assertThat(kubelet.created).hasSize(1);
        assertThat(driver.runs).hasSize(1);
        assertThat(resource(Flow.class, "orders").require().getStatus().outputRows)
                .isEqualTo(3);
    }

    /** A create that an earlier life has made changes nothing, and the same ones begin every life. */
    private static boolean isRepeat(ApiServer.Call call, Set<String> created) {
        return call.method().equals("POST") && !created.add(call.path());
    }

    @Test
    void adoptsThePodThatItCreatedJustBeforeItDied() {
        var dead = new AtomicBoolean();
        api.interceptor = call -> dead.getAndSet(dead.get() || call.is("POST", "/pods"))
                ? ApiServer.refusal(503, "this operator is dead")
                : null;
        apply("");
        pod(1);
        operator.close();
        assertThat(update("shop-1").attempt).isZero();

        api.interceptor = call -> call.is("POST", "/pods") ? ApiServer.refusal(403, "exceeded quota: one-pod") : null;
        start(settings(IMAGE, 0, Set.of()));
        run(1).complete();

        assertThat(awaitState("shop-1", UpdateState.Completed).attempt).isEqualTo(1);
        assertThat(kubelet.created).hasSize(1);
    }

    @Test
    void forgetsAPipelineThatIsDeletedWhileItsReconciliationFails() {
        var written = new AtomicBoolean();
        api.interceptor = call -> call.is("PATCH", "/pipelines/shop/status") && !written.getAndSet(true)
                ? ApiServer.refusal(404, "Not Found").setBodyDelay(Duration.ofSeconds(2))
                : null;
        apply("");
        eventually(() -> assertThat(written).isTrue());

        resource(Pipeline.class, "shop").delete();
        steadily(() -> assertThat(metrics()).contains("millrace_"));
        applyFlow("orders");

        eventually(() -> assertThat(metrics()).doesNotContain("millrace_"));
    }

    @Test
    void neverHasTwoDriversThroughAnEditATriggerAndANewLeader() {
        api.interceptor = ApiServer::allowAll;
        operator.close();
        String leads = "leader_election_master_status{name=\"millrace\"} ";
        var leader = candidate("first");
        apply("mode: Continuous");
        run(1).run();
        operator = candidate("second");
        kubelet.linger(pod(1));
        editSql("v2");
        run(2).complete();
        request("refresh", "refresh: [orders]");
        awaitState("shop-1", UpdateState.Canceled);
        assertThat(api.calls)
                .filteredOn(
                        call -> call.caller().equals("second") && call.path().contains(NAMESPACE))
                .isEmpty();

        assertThat(metrics()).contains(leads + "0.0").doesNotContain("millrace_");

        leader.close();
        eventually(() -> assertThat(metrics()).contains("millrace_pipeline_ready", leads + "1.0"));
        steadily(() -> assertThat(kubelet.created).hasSize(1));

        kubelet.release(pod(1));
        assertThat(run(3).request.selection().refresh()).containsExactly("orders");
        run(3).complete();
        assertThat(run(4).sql()).isEqualTo("v2");
    }

    @Test
    void makesOneUpdateForTheTicksThatItMissed() {
        apply("schedule: {cron: '0 0 1 1 *'}");
        run(1).complete();
        awaitCondition(READY, "UpToDate");
        operator.close();
        Manifests.patchStatus(
                resource(Pipeline.class, "shop"),
                "[{op: add, path: /status/nextScheduleTime, value: '2001-01-01T00:00:00Z'}]");

        start(settings(IMAGE, 0, Set.of()));

        assertThat(run(2).request.cause()).isEqualTo("Schedule");
        run(2).complete();
        steadily(() -> assertThat(updates()).hasSize(2));

        edit("schedule", "{cron: '0 0 1 7 *', timeZone: Europe/Berlin}");
        eventually(() -> assertThat(status().nextScheduleTime).endsWith("-06-30T22:00:00Z"));
        edit("schedule", "{cron: '61 * * * *'}");
        awaitCondition(STALLED, "InvalidSchedule");
        assertThat(updates()).hasSize(2);
    }

    @Test
    void seesAnEditAfterAProxyHasClosedItsWatches() throws IOException {
        var threads = Executors.newCachedThreadPool();
        var sockets = new CopyOnWriteArrayList<Socket>();
        try (var proxy = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            var unused = threads.submit(() -> {
                while (true) {
                    var near = proxy.accept();
                    var far = new Socket(InetAddress.getLoopbackAddress(), api.port());
                    sockets.addAll(List.of(near, far));
                    var unusedUp = threads.submit(() -> near.getInputStream().transferTo(far.getOutputStream()));
                    var unusedDown = threads.submit(() -> far.getInputStream().transferTo(near.getOutputStream()));
                }
            });
            operator.close();
            operator = launch(api.client("proxied", proxy.getLocalPort()), settings(IMAGE, 0, Set.of()), null);
            apply("");
            run(1).complete();
            awaitCondition(READY, "UpToDate");

            api.calls.clear();
            for (var socket : sockets) {
                socket.close();
            }
            eventually(() -> assertThat(api.calls)
                    .filteredOn(call -> call.is("GET", "watch=true"))
                    .hasSize(9));
            editSql("v2");

            assertThat(run(2).sql()).isEqualTo("v2");
            assertThat(operator.isHealthy()).isTrue();
            operator.close();
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void keepsMetricsTrueThroughARestartAndADeletion() throws Exception {
        String rows =
                "millrace_flow_rows_total{flow=\"orders\",namespace=\"sales\",outcome=\"written\",pipeline=\"shop\"} ";
        apply("mode: Continuous");
        run(1).run(flow("orders", FlowState.Running, 10, rule("paid", 10, 2)));
        awaitCondition(READY, "Running");
        eventually(() -> assertThat(scrape("/metrics"))
                .contains(
                        rows + "10.0",
                        "millrace_expectation_rows_total{expectation=\"paid\",flow=\"orders\",namespace=\"sales\",pipeline=\"shop\",result=\"failed\"} 2.0",
                        "millrace_updates_total{namespace=\"sales\",pipeline=\"shop\",state=\"Failed\"} 0.0"));

        restart();
        eventually(() -> assertThat(scrape("/metrics"))
                .contains(rows + "0.0", "millrace_updates_active{namespace=\"sales\",pipeline=\"shop\"} 1.0"));
        run(1).run(flow("orders", FlowState.Running, 4));
        eventually(() -> assertThat(update("shop-1").outputRows).isEqualTo(4));
        run(1).run(flow("orders", FlowState.Running, 13));
        eventually(() -> assertThat(scrape("/metrics")).contains(rows + "3.0"));

        resource(Pipeline.class, "shop").delete();
        eventually(() -> assertThat(scrape("/metrics")).doesNotContain("millrace_"));
        assertThat(List.of(scrape("/healthz"), scrape("/readyz"))).containsOnly("ok\n");
    }

    private String scrape(String path) throws IOException {
        var server = Endpoints.serve(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), operator);
        try (var body =
                URI.create("http://127.0.0.1:" + server.port() + path).toURL().openStream()) {
            return new String(body.readAllBytes(), UTF_8);
        } finally {
            server.close();
        }
    }
}
