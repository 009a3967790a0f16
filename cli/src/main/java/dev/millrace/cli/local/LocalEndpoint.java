package dev.millrace.cli.local;

import com.google.common.net.HostAndPort;
import dev.millrace.cli.terminal.Terminal;
import dev.millrace.protocol.EndpointSettings;
import dev.millrace.protocol.PipelineBundle;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.push.PushServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The push endpoint of a continuous run, for all of the pipeline's Flows that have one. */
final class LocalEndpoint implements AutoCloseable {
    private final Terminal terminal;
    private @Nullable EndpointSettings served;
    private @Nullable PushServer server;

    LocalEndpoint(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Goes on serving without a gap if the edit has left the endpoint as it was. */
    void serve(PipelineBundle pipeline, LocalOptions options, String address) {
        Map<String, String> configuration = pipeline.spec().configurationWith(options.settings());
        EndpointSettings settings = EndpointSettings.of(
                pipeline.namespace(),
                pipeline.name(),
                options.storage(),
                pipeline.spec(),
                configuration,
                pipeline.flows());
        if (settings.equals(served)) {
            return;
        }
        close();
        if (!settings.tables().isEmpty()) {
            server = start(settings, address);
        }
        served = settings;
    }

    private PushServer start(EndpointSettings settings, String address) {
        try {
            HostAndPort wanted = HostAndPort.fromString(address);
            PushServer started = new PushServer(
                    new InetSocketAddress(wanted.getHost(), wanted.getPort()), settings, PushServer.Limits.ofHeap());
            HostAndPort bound = HostAndPort.fromParts(wanted.getHost(), started.port());
            started.paths().forEach(path -> terminal.err().println("Taking rows at http://" + bound + path));
            return started;
        } catch (IOException | IllegalArgumentException | IllegalStateException e) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "The push endpoint cannot listen on %s: %s.".formatted(address, e.getMessage()),
                    "Give --listen a free address, as HOST:PORT.");
        }
    }

    @Override
    public void close() {
        Optional.ofNullable(server).ifPresent(PushServer::close);
        server = null;
        served = null;
    }
}
