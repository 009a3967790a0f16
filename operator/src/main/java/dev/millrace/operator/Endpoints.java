package dev.millrace.operator;

import dev.millrace.http.HttpException;
import dev.millrace.http.HttpService;
import dev.millrace.http.Response;
import dev.millrace.http.ServerSettings;
import dev.millrace.operator.metrics.MetricsPage;
import java.io.IOException;
import java.net.InetSocketAddress;

/** The operator's HTTP port: metrics and the two probes. */
final class Endpoints {
    private Endpoints() {}

    static HttpService serve(InetSocketAddress address, MillraceOperator operator) throws IOException {
        var metrics = new MetricsPage(operator.metrics());
        return new HttpService(new ServerSettings("operator", address, 8, 1024), request -> switch (request.uri()
                .getPath()) {
            case "/metrics" -> metrics.response();
            case "/healthz" -> probe(operator.isHealthy());
            case "/readyz" -> probe(operator.isReady());
            default -> throw new HttpException(404, "There is no such route.");
        });
    }

    private static Response probe(boolean passes) {
        return passes ? Response.text(200, "ok") : Response.text(503, "not watching the cluster");
    }
}
