package dev.millrace.cli;

import dev.millrace.protocol.PipelineBundle;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Report;
import dev.millrace.runner.spark.Sessions;
import dev.millrace.runner.update.Engine;
import dev.millrace.runner.update.Update;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** An update on embedded Spark, shown in the terminal. Ctrl-C stops it cleanly. */
final class LocalUpdate {
    static final String CAUSE = "Manual";

    private static final Engine ENGINE = new Engine(Sessions::start);

    private final Update update;
    private final Progress progress;
    private final CommonOptions options;

    LocalUpdate(
            Terminal terminal,
            CommonOptions options,
            PipelineBundle pipeline,
            UpdateRequest.Selection selection,
            boolean validateOnly) {
        this.options = options;
        this.progress = new Progress(terminal);
        UpdateRequest request = new UpdateRequest(
                UUID.randomUUID().toString(),
                1,
                CAUSE,
                "",
                options.storage,
                pipeline,
                selection,
                validateOnly,
                options.settings);
        this.update = ENGINE.start(request, progress);
        CompletableFuture<?> unused = terminal.interrupted().thenRun(update::cancel);
    }

    Report await() {
        return update.await();
    }

    void cancel() {
        update.cancel();
    }

    boolean hasEnded() {
        return update.report().state().isFinal();
    }

    /** Waits for the end, prints the report and gives the exit code. */
    int finish() {
        return progress.finish(await(), options.isJson());
    }
}
