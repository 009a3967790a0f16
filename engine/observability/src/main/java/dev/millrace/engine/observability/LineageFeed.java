package dev.millrace.engine.observability;

import com.google.common.base.Throwables;
import dev.millrace.engine.graph.FlowId;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.observability.lineage.ColumnLineage;
import dev.millrace.engine.observability.lineage.RunEvents;
import dev.millrace.engine.table.UpdateStorage;
import dev.millrace.engine.table.quality.Counts;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import io.openlineage.client.OpenLineage.RunEvent;
import io.openlineage.client.OpenLineage.RunEvent.EventType;
import io.openlineage.client.OpenLineageClient;
import io.openlineage.client.transports.ApiKeyTokenProvider;
import io.openlineage.client.transports.HttpConfig;
import io.openlineage.client.transports.HttpTransport;
import io.openlineage.client.transports.HttpTransportResponseException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends an update's events to an OpenLineage server. The update neither waits for it nor fails with it. */
public final class LineageFeed implements Consumer<UpdateEvent> {
    public static final String URL = "pipelines.openLineage.url";
    public static final String NAMESPACE = "pipelines.openLineage.namespace";

    private static final Logger LOG = LoggerFactory.getLogger(LineageFeed.class);
    private static final String API_KEY = "OPENLINEAGE_API_KEY";
    private static final int TIMEOUT_MILLIS = 5000;

    private final RunEvents events;
    private final HttpTransport transport;
    private final BackgroundQueue<Supplier<RunEvent>> queue = new BackgroundQueue<>();
    private final Map<FlowId, FlowNode> flows = new HashMap<>();
    private final Map<FlowId, Counts> running = new HashMap<>();
    private ColumnLineage columns = ColumnLineage.NONE;
    private boolean begun;
    private @Nullable String error;

    private LineageFeed(RunEvents events, URI url, Consumer<Problem> warnings) {
        this.events = events;
        HttpConfig config = new HttpConfig();
        config.setUrl(url);
        config.setTimeoutInMillis(TIMEOUT_MILLIS);
        Optional.ofNullable(System.getenv(API_KEY)).ifPresent(key -> {
            ApiKeyTokenProvider token = new ApiKeyTokenProvider();
            token.setApiKey(key.strip());
            config.setAuth(token);
        });
        this.transport = new HttpTransport(config);
        OpenLineageClient client = new OpenLineageClient(transport);
        queue.start("lineage", event -> {
            try {
                client.emit(event.get());
            } catch (RuntimeException e) {
                // The server's answer may repeat the key.
                String cause = e instanceof HttpTransportResponseException refusal
                        ? "HTTP " + refusal.getStatusCode()
                        : Throwables.getRootCause(e).getClass().getSimpleName();
                warnings.accept(new Problem(
                        Reason.LineageNotSent,
                        "The OpenLineage server at %s did not take an event (%s).".formatted(url.getHost(), cause),
                        "The update goes on. Check %s, and %s in the environment.".formatted(URL, API_KEY),
                        null));
            }
        });
    }

    /** Empty if no server is set, or the update only validates. */
    static Optional<LineageFeed> of(
            UpdateRequest request, UpdateStorage storage, Map<String, String> settings, Consumer<Problem> warnings) {
        return Optional.ofNullable(settings.get(URL))
                .filter(text -> !text.isBlank())
                .map(LineageFeed::parse)
                .filter(url -> !request.validateOnly())
                .map(url -> new LineageFeed(
                        new RunEvents(
                                settings.getOrDefault(NAMESPACE, "millrace"),
                                request.id() + "/" + request.attempt(),
                                storage),
                        url,
                        warnings));
    }

    private static URI parse(String text) {
        try {
            URI url = new URI(text.strip());
            if (String.valueOf(url.getScheme()).matches("https?")
                    && url.getHost() != null
                    && url.getUserInfo() == null) {
                return url;
            }
        } catch (URISyntaxException e) {
            LOG.debug("{} is no URL: {}", URL, e.getReason());
        }
        throw new ProblemException(
                Reason.InvalidOption,
                "The setting %s is not an http or https URL without credentials.".formatted(URL),
                "Write it as http://marquez:5000, and put a key into %s.".formatted(API_KEY));
    }

    @Override
    public void accept(UpdateEvent event) {
        if (event instanceof UpdateEvent.Planned planned) {
            planned.graph().flows().forEach(flow -> flows.put(flow.id(), flow));
            columns = planned.columns();
        } else if (event instanceof UpdateEvent.Failed failed && error == null) {
            error = failed.problem().toString();
        } else if (event instanceof UpdateEvent.FlowProgressed progressed) {
            running.replace(progressed.flow(), progressed.total());
        } else if (event instanceof UpdateEvent.FlowChanged changed) {
            flow(changed);
        } else if (event instanceof UpdateEvent.StateChanged changed) {
            update(changed.state());
        }
    }

    private void update(UpdateState state) {
        if (!begun) {
            begun = true;
            post(EventType.START, null, events::ofUpdate);
        }
        switch (state) {
            case Completed -> post(EventType.COMPLETE, null, events::ofUpdate);
            case Failed -> post(EventType.FAIL, error, events::ofUpdate);
            case Canceled -> post(EventType.ABORT, null, events::ofUpdate);
            default -> {}
        }
    }

    private void flow(UpdateEvent.FlowChanged changed) {
        FlowId id = changed.flow();
        EventType type = switch (changed.state()) {
            case Running -> running.putIfAbsent(id, Counts.NONE) == null ? EventType.START : null;
            case Completed -> EventType.COMPLETE;
            case Failed -> EventType.FAIL;
            case Stopped -> EventType.ABORT;
            default -> null;
        };
        Counts counts = running.get(id);
        if (type != null && counts != null) {
            FlowNode flow = Objects.requireNonNull(flows.get(id));
            ColumnLineage known = columns;
            post(
                    type,
                    type == EventType.FAIL ? changed.message() : null,
                    step -> events.ofFlow(step, flow, known, counts));
        }
    }

    private void post(EventType type, @Nullable String why, Function<RunEvents.Step, RunEvent> event) {
        RunEvents.Step step = new RunEvents.Step(type, ZonedDateTime.now(ZoneOffset.UTC), why);
        queue.post(() -> event.apply(step));
    }

    void close() {
        queue.close();
        IOUtils.closeQuietly(transport::close);
    }
}
