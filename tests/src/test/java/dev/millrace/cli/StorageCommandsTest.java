package dev.millrace.cli;

import static dev.millrace.cli.FakeApi.PIPELINES;
import static dev.millrace.cli.FakeApi.PODS;
import static dev.millrace.cli.FakeApi.UPDATES;
import static dev.millrace.cli.FakeApi.list;
import static dev.millrace.cli.FakeApi.pipeline;
import static dev.millrace.cli.FakeApi.pod;
import static dev.millrace.cli.FakeApi.tree;
import static dev.millrace.cli.FakeApi.update;
import static dev.millrace.cli.Typed.millrace;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StorageCommandsTest extends ClusterCase {
    @Test
    void thePodIsThePipelinesButNoDriverAndGoesEvenIfItNeverStarts() {
        api.on("GET " + PIPELINES + "/shop", pipeline("shop", """
                serviceAccountName: shop, env: [{name: A, value: b}], volumes: [{name: v, emptyDir: {}}],
                compute: {podTemplate: {metadata: {labels: {millrace.dev/role: driver}}, spec: {nodeSelector: {pool: data}}}}""", ""));
        api.on("GET " + UPDATES, list(update("shop-1", "image: runner:7")));
        ObjectNode stuck =
                pod("reader", "{waiting: {reason: CreateContainerConfigError, message: secret s3 not found}}");
        ObjectNode left = pod("left", "{}");
        left.withObjectProperty("status").put("phase", "Failed");
        api.on("POST " + PODS, stuck);
        api.on("GET " + PODS, list(stuck, left, pod("busy", "{running: {}}")));
        api.on("GET " + PODS + "/reader", stuck);

        assertFails(api.millrace("sql SELECT_A_SECRET --pipeline shop --pod-timeout 2m"), 1, "secret s3 not found");

        JsonNode pod = api.sent("POST");
        assertThat(pod.toString()).doesNotContain("SELECT_A_SECRET");
        assertThat(pod.at("/metadata/labels"))
                .isEqualTo(tree("{app.kubernetes.io/managed-by: millrace, millrace.dev/command: 'true'}"));
        assertThat(Stream.of(
                                "serviceAccountName",
                                "nodeSelector/pool",
                                "activeDeadlineSeconds",
                                "securityContext/runAsNonRoot",
                                "volumes/0/name",
                                "volumes/1/persistentVolumeClaim/claimName",
                                "containers/0/image",
                                "containers/0/env/0/value")
                        .map(field -> pod.at("/spec/" + field).asText()))
                .containsExactly("shop", "data", "120", "true", "v", "lake", "runner:7", "b");
        assertThat(api.lines())
                .filteredOn(line -> line.startsWith("DELETE"))
                .containsExactly("DELETE " + PODS + "/left?", "DELETE " + PODS + "/reader?");
    }

    @Test
    void aPodThatCannotBeMadeIsExplained() {
        assertFails(api.millrace("events shop"), 2, "which image", "--validate-only");

        api.on("GET " + UPDATES, list(update("shop-1", "image: runner:7")));
        api.refuse("POST " + PODS, 403, "exceeded quota: small");
        assertFails(api.millrace("events shop"), 1, "PodRefused", "exceeded quota: small");
    }

    @Test
    void noPodIsMadeOfAPipelineThatIsRefusedOrMayBe() {
        String spec = "compute: {image: r}, volumes: [{name: node, hostPath: {path: /data}}]";
        api.on(
                "GET " + PIPELINES + "/shop",
                pipeline(
                        "shop",
                        spec,
                        "conditions: [{type: Stalled, status: 'True', reason: PipelineRefused, message: Remove it.}]"));
        assertFails(api.millrace("events shop"), 2, "PipelineRefused", "Remove it.");

        ObjectNode unjudged = pipeline("shop", spec, "");
        unjudged.withObjectProperty("metadata").put("generation", 2);
        api.on("GET " + PIPELINES + "/shop", unjudged);
        assertFails(api.millrace("events shop"), 2, "PipelineRefused", "hostPath");
        assertThat(api.lines()).noneMatch(line -> line.startsWith("POST"));

        api.on("GET " + PIPELINES + "/shop", pipeline("shop", spec, ""));
        api.refuse("POST " + PODS, 403, "exceeded quota: small");
        assertFails(api.millrace("events shop"), 1, "exceeded quota: small");
    }

    @Test
    void aFollowedLogGoesOnWithTheNextAttempt() {
        ObjectNode first = update("shop-1", "state: Initializing, attempt: 1, driverPod: one");
        api.on("GET " + UPDATES, list(first));
        api.on(
                "GET " + UPDATES + "/shop-1",
                first,
                first,
                update("shop-1", "state: Failed, attempt: 2, driverPod: two"));
        for (String name : List.of("one", "two")) {
            api.on("GET " + PODS + "/" + name, pod(name, "{terminated: {exitCode: 0}}"));
            api.on("GET " + PODS + "/" + name + "/log", "from " + name + "\n\tat \u0007there\n");
        }

        assertThat(api.millrace("logs shop -f").out().lines())
                .containsExactly("from one", "\tat \\u0007there", "from two", "\tat \\u0007there");
    }

    @Test
    void storedLogsAreChosenByUpdateAndAttempt() throws IOException {
        Workspace lake = new Workspace(folder.resolve("pipelines/sales/shop/logs"));
        lake.write("20260302T100000Z-a-b-1/00001.log", "first\n");
        lake.write("20260302T100100Z-a-b-2/00001.log", "one\ntwo\n");
        lake.write("20260302T100100Z-a-b-2/00002.log", "three\n");
        lake.write("20260303T100000Z-c-1/00001.log", "start\n");
        lake.write("20260303T100000Z-c-1/00009.log", "end\n");

        assertThat(logs("--list").out()).containsPattern("2026-03-02T10:01:00Z +- +a-b +2");
        assertThat(logs("--update a-b --tail 2").out().lines()).containsExactly("two", "three");
        assertThat(logs("--update a-b --attempt 1 -o json").json())
                .isEqualTo(tree("{id: a-b, attempt: 1, line: first}"));
        assertThat(logs("sales/shop").all()).contains("start\nend\n", "only its start and its end");
        assertFails(logs("--update d"), 2, "no such log");
        assertFails(logs("shop"), 2, "has not run", "sales/shop");
    }

    @Test
    void aPipelineWhoseNameIsEscapedInStorageIsFoundAndListedByThatName() throws IOException {
        new Workspace(folder).write("pipelines/default/~53hop/logs/20260302T100000Z-a-1/00001.log", "first\n");

        assertThat(logs("--update a").out().lines()).containsExactly("first");
        assertFails(logs("other"), 2, "has not run", "default/Shop");
    }

    private Workspace.Result logs(String words) {
        return millrace((Object[]) ("logs --storage " + folder + " " + words).split(" "));
    }
}
