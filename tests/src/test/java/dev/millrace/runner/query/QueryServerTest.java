package dev.millrace.runner.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.execution.Sessions;
import dev.millrace.engine.policy.Identity;
import dev.millrace.http.SlowClients;
import dev.millrace.protocol.QueryApi;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueryServerTest {
    private static final String ROUTE = "POST " + QueryApi.PATH;

    @Test
    void answersAndRefusesBesideHalfSentRequests(@TempDir Path lake) throws IOException {
        // Other tests share this Spark, so it must not start with the service's limits.
        Sessions.start(Map.of());
        var settings = new QueryApi.Settings(lake.toString(), "main", "default", List.of(), Map.of(), 5, "2m", 1);
        var ann = Optional.of(new Caller(new Identity("ann", List.of()), pipeline -> true));
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

        try (var server = new QueryServer(address, settings, token -> ann.filter(caller -> token.equals("ann")));
                var slow = SlowClients.halfSent(server.port(), ROUTE, "ann")) {
            assertThat(slow.answerBeside(ROUTE, "ann", "{\"statement\": \"SELECT 1 AS n\"}"))
                    .contains("Cache-Control: no-store", "\"rows\":[{\"n\":1}]");
            assertThat(slow.answerBeside(ROUTE, "bob", "{}"))
                    .startsWith("HTTP/1.1 401")
                    .contains("WWW-Authenticate: Bearer", "\"reason\":\"AccessDenied\"");
            assertThat(slow.answerBeside(ROUTE, "ann", "{}"))
                    .startsWith("HTTP/1.1 400")
                    .contains("\"reason\":\"InvalidOption\"");
            assertThat(slow.answerBeside(ROUTE, "ann", " ".repeat((256 << 10) + 1)))
                    .startsWith("HTTP/1.1 400")
                    .contains("\"reason\":\"LimitExceeded\"", "256 KiB");
        }
    }
}
