package dev.millrace.operator;

import dev.millrace.kubernetes.access.ServerNames;
import dev.millrace.operator.cluster.Serialization;
import dev.millrace.operator.settings.Settings;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfigurationBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.InstantSource;
import org.slf4j.LoggerFactory;

/** The operator's process. It has no shutdown steps: any moment is a safe one to be killed at. */
public final class Main {
    private static final int PORT = 8080;
    private static final int CONSOLE_PORT = 8090;

    private Main() {}

    public static void main(String[] args) {
        try {
            var client = new KubernetesClientBuilder()
                    .withKubernetesSerialization(Serialization.create())
                    .build();
            var operator = new MillraceOperator(
                    client, Settings.from(System.getenv()), LeaderElectionConfigurationBuilder::build);
            Endpoints.serve(new InetSocketAddress(PORT), operator);
            if (Boolean.parseBoolean(System.getenv("MILLRACE_CONSOLE"))) {
                operator.console(
                        new InetSocketAddress(CONSOLE_PORT),
                        Boolean.parseBoolean(System.getenv(ServerNames.ACCEPT_API_TOKENS)),
                        InstantSource.system());
            }
            operator.start();
        } catch (IOException | RuntimeException e) {
            LoggerFactory.getLogger(Main.class).error("The operator could not start", e);
            System.exit(1);
        }
    }
}
