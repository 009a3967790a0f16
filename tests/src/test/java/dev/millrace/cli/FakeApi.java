package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.millrace.protocol.Attachment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** An API server on loopback that gives the answers it was told, and remembers what it was asked. */
final class FakeApi implements AutoCloseable {
    static final String PIPELINES = "/apis/millrace.dev/v1alpha1/namespaces/sales/pipelines";
    static final String UPDATES = "/apis/millrace.dev/v1alpha1/namespaces/sales/pipelineupdates";
    static final String PODS = "/api/v1/namespaces/sales/pods";

    private static final YAMLMapper YAML = new YAMLMapper();

    record Request(String line, String body, String authorization) {}

    private record Answer(int code, String body) {}

    final List<Request> requests = new CopyOnWriteArrayList<>();
    final Path kubeconfig;

    private final HttpServer server;
    private final Map<String, Deque<Answer>> answers = new ConcurrentHashMap<>();

    FakeApi(Path folder) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::serve);
        server.start();
        kubeconfig = Files.writeString(
                folder.resolve("kubeconfig"), """
                apiVersion: v1
                kind: Config
                current-context: test
                clusters: [{name: fake, cluster: {server: "http://127.0.0.1:%d"}}]
                users: [{name: one, user: {token: first}}, {name: two, user: {token: second}}]
                contexts:
                  - {name: test, context: {cluster: fake, user: one, namespace: sales}}
                  - {name: other, context: {cluster: fake, user: two, namespace: hr}}
                """.formatted(server.getAddress().getPort()));
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    Workspace.Result millrace(String words) {
        return Typed.millrace((Object[]) (words + " --kubeconfig " + kubeconfig).split(" "));
    }

    /** Answers in turn, and the last one from then on. */
    void on(String request, Object... bodies) {
        answers.remove(request);
        Arrays.stream(bodies).forEach(body -> add(request, 200, body.toString()));
    }

    void add(String request, int code, String body) {
        answers.computeIfAbsent(request, key -> new ArrayDeque<>()).add(new Answer(code, body));
    }

    void refuse(String request, int code, String message) {
        answers.remove(request);
        add(
                request,
                code,
                tree("{apiVersion: v1, kind: Status, code: " + code + "}")
                        .put("message", message)
                        .toString());
    }

    JsonNode sent(String request) {
        return tree(requests.stream()
                .filter(one -> one.line().startsWith(request))
                .findFirst()
                .orElseThrow()
                .body());
    }

    List<String> lines() {
        return requests.stream().map(Request::line).toList();
    }

    static ObjectNode pipeline(String name, String spec, String status) {
        return resource(
                "millrace.dev/v1alpha1", "Pipeline", name, "{storage: {claimName: lake}, " + spec + "}", status);
    }

    static ObjectNode update(String name, String status) {
        return resource("millrace.dev/v1alpha1", "PipelineUpdate", name, "{pipelineRef: {name: shop}}", status);
    }

    static ObjectNode pod(String name, String state) {
        return resource(
                "v1",
                "Pod",
                name,
                "{containers: [{name: spark}]}",
                "containerStatuses: [{name: spark, state: " + state + "}]");
    }

    static <T> ObjectNode attachment(Attachment<T> attachment, T value) {
        return tree("{apiVersion: v1, kind: ConfigMap}")
                .set("binaryData", YAML.valueToTree(attachment.toBinaryData(value)));
    }

    static ObjectNode list(ObjectNode... items) {
        ObjectNode list = tree("{metadata: {}}");
        list.putArray("items").addAll(List.of(items));
        return list;
    }

    static ObjectNode tree(String yaml) {
        try {
            return (ObjectNode) YAML.readTree(yaml);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ObjectNode resource(String version, String kind, String name, String spec, String status) {
        return tree("""
                {apiVersion: %s, kind: %s, spec: %s, status: {observedGeneration: 1, %s},
                 metadata: {name: %s, namespace: sales, uid: uid-%5$s, generation: 1, creationTimestamp: '2026-03-02T10:00:00Z'}}
                """.formatted(version, kind, spec, status, name));
    }

    private void serve(HttpExchange exchange) throws IOException {
        String key =
                exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
        requests.add(new Request(
                key + "?" + Objects.toString(exchange.getRequestURI().getQuery(), ""),
                new String(exchange.getRequestBody().readAllBytes(), UTF_8),
                exchange.getRequestHeaders().getFirst("Authorization")));
        Deque<Answer> waiting =
                answers.getOrDefault(key, new ArrayDeque<>(List.of(new Answer(404, "404 page not found"))));
        Answer answer = waiting.size() > 1 ? waiting.remove() : waiting.element();
        try (exchange) {
            exchange.sendResponseHeaders(answer.code(), 0);
            exchange.getResponseBody().write(answer.body().getBytes(UTF_8));
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
