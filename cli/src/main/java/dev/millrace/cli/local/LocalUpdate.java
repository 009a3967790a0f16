package dev.millrace.cli.local;

import dev.millrace.cli.terminal.ReportingCommand;
import dev.millrace.cli.terminal.Terminal;
import dev.millrace.engine.execution.Engine;
import dev.millrace.engine.execution.Sessions;
import dev.millrace.engine.execution.Update;
import dev.millrace.protocol.PipelineBundle;
import dev.millrace.protocol.PipelineGraph;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest;
import java.lang.ref.WeakReference;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** An update on embedded Spark, shown in the terminal. Ctrl-C stops it cleanly. */
public final class LocalUpdate {
    private static final Engine ENGINE = new Engine(Sessions::start);

    private final Update update;
    private final ProgressPrinter progress;

    public LocalUpdate(
            Terminal terminal,
            LocalOptions options,
            PipelineBundle pipeline,
            UpdateRequest.Selection selection,
            boolean validateOnly,
            ProgressPrinter progress) {
        this.progress = progress;
        UpdateRequest request = new UpdateRequest(
                UUID.randomUUID().toString(),
                1,
                ReportingCommand.CAUSE,
                "",
                options.storage(),
                pipeline,
                selection,
                validateOnly,
                options.settings());
        this.update = ENGINE.start(request, progress);
        progress.quoteFrom(update::excerpts);
        // The future outlives every update of a --watch, and must keep none that has ended.
        WeakReference<Update> weak = new WeakReference<>(update);
        CompletableFuture<?> unused = terminal.interrupted()
                .thenRun(() -> Optional.ofNullable(weak.get()).ifPresent(Update::cancel));
    }

    public Report await() {
        return update.await();
    }

    public Optional<PipelineGraph> graph() {
        return update.graph();
    }

    void cancel() {
        update.cancel();
    }

    boolean hasEnded() {
        return update.report().state().isFinal();
    }

    /** Waits for the end, prints the report and gives the exit code. */
    int finish() {
        return progress.finish(await());
    }
}
