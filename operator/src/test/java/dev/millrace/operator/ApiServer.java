package dev.millrace.operator;

import dev.millrace.operator.cluster.Serialization;
import dev.millrace.protocol.Json;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import io.fabric8.mockwebserver.http.Response;
import io.fabric8.mockwebserver.http.WebSocket;
import io.fabric8.mockwebserver.http.WebSocketListener;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.logging.Level;

/** Fabric8's mock API server with the chart's CRDs. It records the operators' calls, and can answer them otherwise. */
final class ApiServer implements AutoCloseable {
    static final String USER = "user";

    /** @param review the body, if the call is a review of a token or a right */
    record Call(String caller, String method, String path, String review) {
        boolean writes() {
            return !method.equals("GET");
        }

        boolean is(String wantedMethod, String pathPart) {
            return method.equals(wantedMethod) && path.contains(pathPart);
        }
    }

    final List<Call> calls = new CopyOnWriteArrayList<>();

    /** Gives an answer in place of the server's, or null. */
    volatile Function<Call, MockResponse> interceptor = call -> null;

    private final KubernetesMockServer server;

    ApiServer() {
        var dispatcher = new KubernetesCrudDispatcher() {
            @Override
            public MockResponse dispatch(RecordedRequest request) {
                var call = new Call(
                        request.getHeader("Authorization").substring("Bearer ".length()),
                        request.getMethod(),
                        request.getPath(),
                        request.getPath().contains("reviews") ? request.getUtf8Body() : "");
                MockResponse answer = null;
                if (!call.caller().equals(USER)) {
                    calls.add(call);
                    answer = interceptor.apply(call);
                }
                return answer == null ? closingOffTheEventLoop(super.dispatch(request), watchesOf(this)) : answer;
            }
        };
        server = new KubernetesMockServer(new Context(), new MockWebServer(), new HashMap<>(), dispatcher, false);
        java.util.logging.Logger.getLogger("").setLevel(Level.WARNING);
        server.init(InetAddress.getLoopbackAddress(), 0);
        try (var client = client(USER)) {
            CrdTest.kinds()
                    .forEach(kind -> client.apiextensions()
                            .v1()
                            .customResourceDefinitions()
                            .load(CrdTest.file(kind).toFile())
                            .create());
        }
    }

    private static Set<?> watchesOf(KubernetesCrudDispatcher dispatcher) {
        try {
            var field = KubernetesCrudDispatcher.class.getDeclaredField("watchEventListeners");
            field.setAccessible(true);
            return (Set<?>) field.get(dispatcher);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The mock keeps its watches elsewhere.", e);
        }
    }

    /**
     * When a watch closes, the mock waits on its event loop for unsent events, which need that loop to be sent. It would
     * also offer the watch events until then, and never answer the write that caused one.
     */
    private static MockResponse closingOffTheEventLoop(MockResponse response, Set<?> watches) {
        var watch = response.getWebSocketListener();
        if (watch == null) {
            return response;
        }
        return response.withWebSocketUpgrade(new WebSocketListener() {
            @Override
            public void onOpen(WebSocket socket, Response opening) {
                watch.onOpen(socket, opening);
            }

            @Override
            public void onClosing(WebSocket socket, int code, String reason) {
                watch.onClosing(socket, code, reason);
            }

            @Override
            public void onClosed(WebSocket socket, int code, String reason) {
                watches.remove(watch);
                new Thread(() -> watch.onClosed(socket, code, reason)).start();
            }

            @Override
            public void onFailure(WebSocket socket, Throwable failure, Response opening) {
                watches.remove(watch);
                new Thread(() -> watch.onFailure(socket, failure, opening)).start();
            }
        });
    }

    int port() {
        return server.getPort();
    }

    KubernetesClient client(String caller) {
        return client(caller, port());
    }

    KubernetesClient client(String caller, int port) {
        return new KubernetesClientBuilder()
                .withKubernetesSerialization(Serialization.create())
                .withConfig(new ConfigBuilder(io.fabric8.kubernetes.client.Config.empty())
                        .withMasterUrl("http://127.0.0.1:" + port)
                        .withOauthToken(caller)
                        .withHttp2Disable(true)
                        .withRequestRetryBackoffLimit(0)
                        .build())
                .build();
    }

    static MockResponse answer(int code, Object body) {
        return new MockResponse()
                .setResponseCode(code)
                .setBody(Json.MAPPER.valueToTree(body).toString());
    }

    /** Answers the SDK's question whether it may use a lease. */
    static MockResponse allowAll(Call call) {
        var all = List.of("*");
        var rules = Map.of("resourceRules", List.of(Map.of("apiGroups", all, "resources", all, "verbs", all)));
        var review = Map.of("apiVersion", "authorization.k8s.io/v1", "kind", "SelfSubjectRulesReview", "status", rules);
        return call.is("POST", "selfsubjectrulesreviews") ? answer(201, review) : null;
    }

    static MockResponse refusal(int code, String message) {
        return answer(code, Map.of("kind", "Status", "apiVersion", "v1", "code", code, "message", message));
    }

    @Override
    public void close() {
        server.destroy();
    }
}
