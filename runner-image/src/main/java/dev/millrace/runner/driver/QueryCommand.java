package dev.millrace.runner.driver;

import dev.millrace.kubernetes.access.AccessReviews;
import dev.millrace.kubernetes.access.ServerNames;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.QueryApi;
import dev.millrace.runner.query.Caller;
import dev.millrace.runner.query.QueryServer;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The life of the query service's pod. */
final class QueryCommand {
    private static final Logger LOG = LoggerFactory.getLogger(QueryCommand.class);

    private QueryCommand() {}

    static void run() throws IOException, InterruptedException {
        QueryApi.Settings settings = Json.MAPPER.readValue(Main.variable(QueryApi.SETTINGS), QueryApi.Settings.class);
        AccessReviews reviews = new AccessReviews(
                new KubernetesClientBuilder().build(),
                ServerNames.QUERY,
                Boolean.parseBoolean(System.getenv(ServerNames.ACCEPT_API_TOKENS)),
                InstantSource.system());
        try (QueryServer server =
                new QueryServer(new InetSocketAddress(QueryApi.PORT), settings, token -> Caller.of(reviews, token))) {
            LOG.info("The service takes queries on port {}.", server.port());
            Thread.currentThread().join();
        }
    }
}
