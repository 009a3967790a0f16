package dev.millrace.operator;

import static dev.millrace.operator.Reports.flow;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.api.Condition;
import dev.millrace.http.HttpService;
import dev.millrace.kubernetes.access.ServerNames;
import dev.millrace.protocol.Attachment;
import dev.millrace.protocol.ErrorLines;
import dev.millrace.protocol.Excerpt;
import dev.millrace.report.FlowState;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import io.fabric8.mockwebserver.http.MockResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;

/** The console of the real operator. The API server also answers reviews and gives a pod's log. */
abstract class ConsoleCase extends OperatorCase {
    static final String ROW = "The row: {\"id\": 7, \"amount\": -1}";
    static final String LINE = "  CONSTRAINT paid EXPECT (amount > 0) ON VIOLATION FAIL UPDATE";
    static final Problem VIOLATION = new Problem(
            Reason.ExpectationFailed,
            "A row violates the expectation paid of main.shop.orders, so nothing of its batch was written.",
            "Correct the data or the rule, or let the rule drop or quarantine such rows.",
            Graphs.RULE);

    /** The user who has every right. */
    static final String ROOT = "root";

    /** By user, whose token is "token-" and their name, or "api-" for the API server. A right is written as "get sales pods/log". */
    final Map<String, Set<String>> rights = new ConcurrentHashMap<>();

    final List<String> log = new CopyOnWriteArrayList<>();
    volatile Instant now = Instant.EPOCH;
    HttpService console;

    void serve() throws IOException {
        api.interceptor = this::answer;
        listen(false);
    }

    void listen(boolean acceptsApiTokens) throws IOException {
        console = operator.console(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), acceptsApiTokens, () -> now);
    }

    @AfterEach
    void stopConsole() {
        console.close();
    }

    String url(String path) {
        return "http://127.0.0.1:" + console.port() + path;
    }

    /** Lets the n-th attempt fail on a row that breaks a rule. */
    void violate(int attempt, String row) {
        log.addAll(List.of("INFO before", ErrorLines.of(VIOLATION, row), "INFO after"));
        var lines = List.of("", "CREATE OR REFRESH STREAMING TABLE orders (", LINE, ") AS SELECT * FROM STREAM raw;");
        run(attempt).attach(Attachment.GRAPH, Graphs.shop());
        run(attempt).attach(Attachment.EXCERPTS, List.of(new Excerpt(Graphs.RULE, 2, lines)));
        run(attempt)
                .say(Reports.failed(
                        VIOLATION,
                        flow(Graphs.RAW, FlowState.Completed, 1200),
                        flow(Graphs.ORDERS, FlowState.Failed, 0),
                        flow(Graphs.REVENUE, FlowState.Skipped, 0)));
        awaitCondition(Condition.STALLED, "ExpectationFailed");
    }

    MockResponse answer(ApiServer.Call call) {
        if (call.is("POST", "/tokenreviews")) {
            var spec = Manifests.tree(call.review()).path("spec");
            String[] token = spec.path("token").asText().split("-", 2);
            String audience = token[0].equals("token") ? ServerNames.CONSOLE : token[0];
            String user = token[token.length - 1];
            boolean known = (user.equals(ROOT) || rights.containsKey(user))
                    && audience.equals(spec.at("/audiences/0").asText("api"));
            return reviewed(
                    "authentication",
                    "TokenReview",
                    Map.of("authenticated", known, "audiences", List.of(audience), "user", Map.of("username", user)));
        } else if (call.is("POST", "/subjectaccessreviews")) {
            var spec = Manifests.tree(call.review()).path("spec");
            String user = spec.path("user").asText();
            boolean allowed = user.equals(ROOT) || rights.get(user).contains(right(spec.path("resourceAttributes")));
            return reviewed("authorization", "SubjectAccessReview", Map.of("allowed", allowed));
        }
        return call.is("GET", "/log?") ? new MockResponse().setResponseCode(200).setBody(String.join("\n", log)) : null;
    }

    private static String right(JsonNode wanted) {
        return "%s %s %s/%s"
                .formatted(
                        wanted.path("verb").asText(),
                        wanted.path("namespace").asText(),
                        wanted.path("resource").asText(),
                        wanted.path("subresource").asText())
                .replaceFirst("/$", "");
    }

    private static MockResponse reviewed(String group, String kind, Object status) {
        return ApiServer.answer(201, Map.of("apiVersion", group + ".k8s.io/v1", "kind", kind, "status", status));
    }
}
