package dev.millrace.operator;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.millrace.protocol.Attachment;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.FlowReport;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Speaks the driver's protocol on loopback, for all pods at once. A test tells each run how it goes. */
final class FakeDriver implements AutoCloseable {
    final List<Run> runs = new CopyOnWriteArrayList<>();
    volatile Consumer<Run> onSubmit = run -> {};
    volatile Runnable onShutdown = () -> {};

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    /** One attempt, as its driver got it. */
    static final class Run {
        final UpdateRequest request;
        final String authorization;
        volatile boolean ignoresStop;
        volatile boolean askedToStop;
        volatile boolean silent;

        /** By name. Each gives the value to answer with, or null for 404. */
        final Map<String, Supplier<Object>> attachments = new ConcurrentHashMap<>();

        private Report report;
        private int version;

        Run(UpdateRequest request, String authorization) {
            this.request = request;
            this.authorization = authorization;
            this.report = Reports.of(UpdateState.Initializing);
        }

        synchronized void say(Report next) {
            report = next;
            version++;
            notifyAll();
        }

        <T> void attach(Attachment<T> attachment, T value) {
            attachments.put(attachment.name(), () -> value);
        }

        void run(FlowReport... flows) {
            say(Reports.of(UpdateState.Running, flows));
        }

        void complete(FlowReport... flows) {
            say(Reports.of(UpdateState.Completed, flows));
        }

        void fail(Reason reason) {
            say(Reports.failed(new Problem(reason, "It went wrong.", "Mend it.", null)));
        }

        String sql() {
            return request.pipeline().spec().sources().get(0).sql();
        }

        private synchronized Report after(String query, HttpExchange exchange) throws InterruptedException {
            long deadline = System.currentTimeMillis() + 1000;
            while (("after=" + version).equals(query) && System.currentTimeMillis() < deadline) {
                wait(1000);
            }
            exchange.getResponseHeaders().set("ETag", "\"" + version + "\"");
            return report;
        }
    }

    FakeDriver() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/v1/updates/", exchange -> {
            try (exchange) {
                serve(exchange);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        server.createContext("/v1/shutdown", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(202, -1);
                onShutdown.run();
            }
        });
        server.setExecutor(threads);
        server.start();
    }

    int port() {
        return server.getAddress().getPort();
    }

    private void serve(HttpExchange exchange) throws IOException, InterruptedException {
        String[] path = exchange.getRequestURI().getPath().split("/", -1);
        String id = path[3];
        var run = runs.stream()
                .filter(known -> known.request.id().equals(id))
                .reduce((earlier, later) -> later)
                .orElse(null);
        if (exchange.getRequestMethod().equals("PUT")) {
            var request = Json.MAPPER.readValue(exchange.getRequestBody(), UpdateRequest.class);
            if (run == null || run.request.attempt() != request.attempt()) {
                var started = new Run(request, exchange.getRequestHeaders().getFirst("Authorization"));
                onSubmit.accept(started);
                runs.add(started);
            }
            exchange.sendResponseHeaders(202, -1);
        } else if (run == null || run.silent) {
            exchange.sendResponseHeaders(run == null ? 404 : 500, -1);
        } else if (exchange.getRequestMethod().equals("DELETE")) {
            run.askedToStop = true;
            if (!run.ignoresStop) {
                run.say(Reports.of(UpdateState.Canceled));
            }
            exchange.sendResponseHeaders(202, -1);
        } else {
            Object answer = path.length > 4
                    ? run.attachments.getOrDefault(path[4], () -> null).get()
                    : run.after(exchange.getRequestURI().getQuery(), exchange);
            byte[] body = Json.MAPPER.writeValueAsBytes(answer);
            exchange.sendResponseHeaders(answer == null ? 404 : 200, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
